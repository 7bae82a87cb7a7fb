package dev.tailrace.diff;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/// Where a file's header is, and what separates its values.
///
/// @param row its number among the rows that are not empty lines, from 1
/// @param names empty for a column that has none
record CsvHeader(char delimiter, long row, List<String> names) {
  private static final String DELIMITERS = ",;\t|";
  private static final int SAMPLE_ROWS = 50;

  /// A title has fewer cells, unless it fills most of the table's width.
  private static final int MOST_IN_A_TITLE = 2;

  /// @param known how many of its names were expected
  /// @param typical whether it has several cells, and as many as most rows
  private record Guess(CsvHeader header, long known, boolean typical) {}

  private static final Comparator<Guess> LIKELIHOOD =
      Comparator.comparingLong(Guess::known)
          .thenComparing(Guess::typical)
          .thenComparing(guess -> guess.header().names().size() > 1)
          .thenComparingLong(guess -> -guess.header().row())
          .thenComparingInt(guess -> guess.header().names().size());

  /// As in PostgreSQL's `COPY`, nothing is null and `""` is the empty text.
  static CSVFormat format(char delimiter) {
    return CSVFormat.DEFAULT
        .builder()
        .setDelimiter(delimiter)
        .setQuoteMode(QuoteMode.ALL_NON_NULL)
        .get();
  }

  static boolean isEmpty(@Nullable String cell) {
    return cell == null || cell.isBlank();
  }

  /// The first row with the most expected names, or else the first that is no title.
  static Optional<CsvHeader> find(String start, Collection<String> expected) {
    var known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    expected.forEach(name -> known.add(name.strip()));
    return DELIMITERS
        .chars()
        .boxed()
        .flatMap(delimiter -> guesses(sample(start, (char) delimiter.intValue()), known))
        .reduce(BinaryOperator.maxBy(LIKELIHOOD))
        .map(Guess::header);
  }

  private static Stream<Guess> guesses(List<CsvHeader> rows, Set<String> known) {
    int width =
        rows.stream()
            .collect(Collectors.groupingBy(row -> row.names().size(), Collectors.counting()))
            .entrySet()
            .stream()
            .max(
                Map.Entry.<Integer, Long>comparingByValue()
                    .thenComparing(Map.Entry.comparingByKey()))
            .map(Map.Entry::getKey)
            .orElse(0);
    long used = Math.min(width, rows.stream().mapToLong(CsvHeader::filled).max().orElse(0));
    Optional<CsvHeader> first =
        rows.stream()
            .filter(row -> row.filled() > MOST_IN_A_TITLE || 2 * row.filled() > used)
            .findFirst();
    return rows.stream()
        .map(row ->
            new Guess(
                row,
                row.names().stream().filter(known::contains).distinct().count(),
                width > 1 && row.names().size() == width && first.filter(row::equals).isPresent()))
        .filter(guess -> guess.known() > 0 || first.filter(guess.header()::equals).isPresent());
  }

  private static List<CsvHeader> sample(String start, char delimiter) {
    var rows = new ArrayList<CsvHeader>();
    try (CSVParser parser = CSVParser.parse(start, format(delimiter))) {
      parser.stream()
          .map(row ->
              new CsvHeader(
                  delimiter,
                  row.getRecordNumber(),
                  row.stream().map(cell -> requireNonNullElse(cell, "").strip()).toList()))
          .filter(row -> row.filled() > 0)
          .limit(SAMPLE_ROWS)
          .forEach(rows::add);
    } catch (IOException | UncheckedIOException _) {
      // The sample ends inside quotes, or the delimiter is another. The rows before that still
      // tell.
    }
    return rows;
  }

  private long filled() {
    return names.stream().filter(name -> !name.isEmpty()).count();
  }
}
