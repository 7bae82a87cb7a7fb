package dev.tailrace.diff;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.source.Tables;
import dev.tailrace.source.ValueParser;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A file as a side. Beside a table, that table's database reads the compared columns as its own
/// types. Otherwise they are text, in which empty and null are one, since spreadsheets do not keep
/// them apart.
final class CsvInput implements Input {
  private static final ValueCodec TEXT = (bytes, start, end, out) -> out.text(bytes, start, end);
  private static final int BATCH_ROWS = 2000;
  private static final int BATCH_CHARACTERS = 1 << 19;

  /// A database would read 01/02/2027 by its own custom, and `today` by its clock.
  private static final Pattern YEAR_FIRST =
      Pattern.compile("\\s*(?:\\d{4}|-?infinity|\\{|\\[)", Pattern.CASE_INSENSITIVE);

  private static final Pattern STRING_TYPE =
      Pattern.compile("(?i)(?:\\w*text|\\w*char(?:acter)?|[^\\[]*\\.citext)(?:[ (][^\\[]*)?");

  private final CsvFile file;
  private final @Nullable TableInput beside;
  private final TableSchema schema;

  /// The columns that have the table's types.
  private final List<Field> typed = new ArrayList<>();

  private final BitSet takesEmpty = new BitSet();
  private final BitSet temporal = new BitSet();

  CsvInput(Path path, @Nullable TableInput beside, DiffOptions options) {
    List<Column> known = beside == null ? List.of() : beside.schema().columns();
    this.file =
        new CsvFile(
            path,
            Stream.of(known.stream().map(Column::name).toList(), options.key(), options.ignore())
                .flatMap(List::stream)
                .toList());
    this.beside = beside;
    var columns = new ArrayList<Column>();
    for (String name : file.names()) {
      Column own = Field.named(name, known).map(Field::column).orElse(null);
      boolean ignored =
          own != null
              && options.ignore().stream()
                  .flatMap(each -> Field.named(each, known).stream())
                  .map(Field::column)
                  .anyMatch(own::equals);
      takesEmpty.set(columns.size(), own != null && STRING_TYPE.matcher(own.type()).matches());
      if (own != null && !ignored && beside != null && beside.tables() instanceof ValueParser) {
        temporal.set(columns.size(), Kind.of(own) == Kind.TIME);
        typed.add(new Field(columns.size(), own));
        columns.add(own);
      } else {
        columns.add(new Column(own == null ? name : own.name(), "text", TEXT));
      }
    }
    if (columns.stream().map(Column::name).distinct().count() < columns.size()) {
      throw Failure.invalid(
          "The header of %s has a column twice, in different letter case: %s.\nRemove one."
              .formatted(path, String.join(", ", file.names())));
    }
    this.schema =
        new TableSchema(
            0, new TableName("file", String.valueOf(path.getFileName())), columns, List.of());
  }

  @Override
  public TableSchema schema() {
    return schema;
  }

  @Override
  public String label() {
    return file.path().toString();
  }

  @Override
  public @Nullable Class<? extends Tables> dialect() {
    return null;
  }

  @Override
  public void read(Consumer<List<Row>> sink) {
    var batch = new ArrayList<CsvFile.Line>();
    var characters = new AtomicLong();
    file.read(line -> {
      batch.add(line);
      if (characters.addAndGet(tidy(line)) > BATCH_CHARACTERS || batch.size() == BATCH_ROWS) {
        sink.accept(rows(batch));
        batch.clear();
        characters.set(0);
      }
    });
    sink.accept(rows(batch));
  }

  /// Turns empty into null wherever it is no value, and returns the line's size.
  private long tidy(CsvFile.Line line) {
    long characters = 0;
    for (int at = 0; at < line.values().size(); at++) {
      if (line.values().get(at) instanceof String text) {
        characters += text.length();
        if (!takesEmpty.get(at) && (beside == null ? text.isEmpty() : text.isBlank())) {
          line.values().set(at, null);
        } else if (temporal.get(at) && !YEAR_FIRST.matcher(text).lookingAt()) {
          throw badValue(
              line,
              schema.columns().get(at),
              "\"" + text + "\" does not start with its year, as 2027-01-31 does");
        }
      }
    }
    return characters;
  }

  private List<Row> rows(List<CsvFile.Line> lines) {
    List<CsvFile.Line> filled =
        lines.stream().filter(line -> line.values().stream().anyMatch(Objects::nonNull)).toList();
    if (filled.isEmpty() || typed.isEmpty()) {
      return filled.stream().map(line -> Row.of(line.values())).toList();
    }
    List<Row> parsed = parseOrBlame(filled, typed);
    if (typed.size() == schema.columns().size()) {
      return parsed;
    }
    int[] all = IntStream.range(0, schema.columns().size()).toArray();
    return IntStream.range(0, filled.size())
        .mapToObj(row -> {
          byte[] @Nullable [] values = new byte[all.length][];
          for (int at = 0; at < typed.size(); at++) {
            if (parsed.get(row).hasValue(at)) {
              values[typed.get(at).index()] = parsed.get(row).bytesOf(at);
            }
          }
          return Row.of(filled.get(row).values()).copy(all, values);
        })
        .toList();
  }

  /// On a failure, halves the lines and then the columns until one value is left.
  private List<Row> parseOrBlame(List<CsvFile.Line> lines, List<Field> fields) {
    var texts = new ArrayList<List<@Nullable String>>();
    for (CsvFile.Line line : lines) {
      var values = new ArrayList<@Nullable String>();
      fields.forEach(field -> values.add(line.values().get(field.index())));
      texts.add(values);
    }
    try {
      return ((ValueParser) requireNonNull(beside).tables())
          .parse(fields.stream().map(Field::column).toList(), texts);
    } catch (Failure failure) {
      if (failure.kind() != Failure.Kind.INVALID) {
        throw failure;
      }
      if (lines.size() > 1) {
        halves(lines).forEach(half -> parseOrBlame(half, fields));
      } else if (fields.size() > 1) {
        halves(fields).forEach(half -> parseOrBlame(lines, half));
      }
      throw badValue(lines.getFirst(), fields.getFirst().column(), Failure.causeOf(failure));
    }
  }

  private static <T> List<List<T>> halves(List<T> all) {
    return List.of(all.subList(0, all.size() / 2), all.subList(all.size() / 2, all.size()));
  }

  private Failure badValue(CsvFile.Line line, Column column, String cause) {
    return Failure.invalid(
        "Line %d of %s has no %s in its column %s: %s.\nCorrect the value, or ignore the column."
            .formatted(line.number(), label(), column.type(), column.name(), cause));
  }
}
