package dev.tailrace.diff;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/// A CSV file in UTF-8, as people save it: with any usual delimiter, and perhaps a title, blank
/// rows and empty columns.
final class CsvFile {
  /// Without a limit, a quote that is never closed would take in the whole file.
  private static final int MAX_ROW_CHARACTERS = 8 << 20;

  private static final int SAMPLE_CHARACTERS = 1 << 18;
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  /// @param number of the line on which the row ends
  /// @param values one for each name, and null where there is nothing, not even quotes
  record Line(long number, List<@Nullable String> values) {}

  private final Path path;
  private final CsvHeader header;

  /// @param expected names that the header is likely to have
  CsvFile(Path path, Collection<String> expected) {
    this.path = path;
    if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
      throw Failure.invalid(
          "Cannot read the file "
              + path
              + ".\nCheck its name. It is read more than once, so it cannot be a pipe.");
    }
    try (Reader in = open()) {
      var sample = CharBuffer.allocate(SAMPLE_CHARACTERS);
      for (int read = 0; read >= 0 && sample.hasRemaining(); ) {
        read = in.read(sample);
      }
      String start = sample.flip().toString();
      if (start.indexOf(0) >= 0) {
        throw new CharacterCodingException();
      }
      this.header =
          CsvHeader.find(start, expected)
              .orElseThrow(() ->
                  Failure.invalid(path + " has no header.\nName its columns in its first line."));
    } catch (IOException e) {
      throw explain(e);
    }
    var seen = new HashSet<String>();
    for (String name : names()) {
      if (!seen.add(name)) {
        throw Failure.invalid(
            "The header of %s has the column %s twice.\nRename one.".formatted(path, name));
      }
    }
  }

  Path path() {
    return path;
  }

  List<String> names() {
    return header.names().stream().filter(name -> !name.isEmpty()).toList();
  }

  void read(Consumer<Line> sink) {
    try (var in = new Bounded(open());
        CSVParser rows = CsvHeader.format(header.delimiter()).parse(in)) {
      for (CSVRecord row : rows) {
        in.taken = 0;
        if (row.getRecordNumber() > header.row() && !isBlank(row)) {
          sink.accept(line(row, rows.getCurrentLineNumber()));
        }
      }
    } catch (UncheckedIOException e) {
      throw explain(requireNonNull(e.getCause()));
    } catch (IOException e) {
      throw explain(e);
    }
  }

  private boolean isBlank(CSVRecord row) {
    return (row.size() == 1 && header.names().size() > 1 && CsvHeader.isEmpty(row.get(0)))
        || row.stream().allMatch(Objects::isNull);
  }

  private Line line(CSVRecord row, long number) {
    List<String> names = header.names();
    var values = new ArrayList<@Nullable String>();
    for (int at = 0; at < Math.max(row.size(), names.size()); at++) {
      boolean named = at < names.size() && !names.get(at).isEmpty();
      if (named && at >= row.size()) {
        throw Failure.invalid(
            "Line %d of %s ends before its column %s.\nGive each line a value for each column, between '%c'."
                .formatted(number, path, names.get(at), header.delimiter()));
      } else if (named) {
        values.add(row.get(at));
      } else if (at < row.size() && !CsvHeader.isEmpty(row.get(at))) {
        throw Failure.invalid(
            "Line %d of %s has a value in column %d, which the header does not name.\nName that column, or quote the values that hold '%c'."
                .formatted(number, path, at + 1, header.delimiter()));
      }
    }
    return new Line(number, values);
  }

  private Reader open() throws IOException {
    BufferedReader in = Files.newBufferedReader(path);
    try {
      in.mark(1);
      if (in.read() != BYTE_ORDER_MARK) {
        in.reset();
      }
      return in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  private Failure explain(IOException error) {
    return Failure.invalid(
        switch (error) {
          case CharacterCodingException _ -> path + " is not UTF-8.\nSave it as CSV in UTF-8.";
          case CSVException _ ->
              "%s is not CSV: %s.\nPut such a value in double quotes, and double those inside it."
                  .formatted(path, Failure.causeOf(error));
          default -> "Cannot read %s: %s.".formatted(path, Failure.causeOf(error));
        });
  }

  private static final class Bounded extends FilterReader {
    long taken;

    Bounded(Reader in) {
      super(in);
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
      if (taken > MAX_ROW_CHARACTERS) {
        throw new CSVException(
            "a row has over %d M characters, or a quote that is never closed",
            MAX_ROW_CHARACTERS >> 20);
      }
      int read = super.read(into, offset, length);
      taken += read;
      return read;
    }
  }
}
