package dev.tailrace.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tailrace.change.Column;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.change.ValueWriter;
import dev.tailrace.source.postgres.PostgresCodecs;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The codec of a database other than PostgreSQL. Its source spells each value as PostgreSQL spells
/// one of this type, so events, streams and repairs need to know no other spelling.
public final class PortableType implements ValueCodec {
  private static final Map<String, PortableType> BY_NAME = new ConcurrentHashMap<>();

  /// A whole number that may be too large for `bigint`.
  public static final PortableType UNSIGNED =
      new PortableType("numeric(20,0)", PostgresCodecs.named("bigint"));

  public static final PortableType TEXT = named("text");

  /// Spelled as `\x` and hex digits.
  public static final PortableType BYTES = named("bytea");

  private static final byte[] NO_DATE = "-infinity".getBytes(US_ASCII);

  private final String name;
  private final ValueCodec codec;
  private final boolean dated;

  private PortableType(String name, ValueCodec codec) {
    this.name = name;
    this.codec = codec;
    this.dated = name.equals("date") || name.startsWith("timestamp");
  }

  /// @param name as `format_type` gives it, such as `timestamp with time zone`
  public static PortableType named(String name) {
    return BY_NAME.computeIfAbsent(name, _ -> new PortableType(name, PostgresCodecs.named(name)));
  }

  /// A row as PostgreSQL can hold it, with `-infinity` for a zero date. A value that it cannot
  /// hold, such as U+0000 or the 31st of February, is unavailable.
  public static Row atHome(Row row, TableSchema table) {
    List<Column> columns = table.columns();
    if (columns.isEmpty() || !(columns.getFirst().codec() instanceof PortableType)) {
      return row;
    }
    byte[] @Nullable [] replaced = new byte[columns.size()][];
    for (int at = 0; at < columns.size(); at++) {
      if (row.hasValue(at) && columns.get(at).codec() instanceof PortableType type) {
        String text = new String(row.bytesOf(at), ISO_8859_1);
        if (type.dated && text.startsWith("0000-00-00")) {
          replaced[at] = NO_DATE;
        } else if (text.indexOf(0) >= 0 || (type.dated && !isDate(text))) {
          int[] none = new int[2 * columns.size()];
          Arrays.fill(none, Row.UNAVAILABLE);
          return new Row(new byte[0], none);
        }
      }
    }
    return row.copy(IntStream.range(0, columns.size()).toArray(), replaced);
  }

  @Override
  public String postgresType() {
    return name;
  }

  @Override
  public void write(byte[] bytes, int start, int end, ValueWriter out) {
    codec.write(bytes, start, end, out);
  }

  private static boolean isDate(String text) {
    try {
      return LocalDate.of(
                  Integer.parseInt(text, 0, 4, 10),
                  Integer.parseInt(text, 5, 7, 10),
                  Integer.parseInt(text, 8, 10, 10))
              .getYear()
          > 0;
    } catch (java.time.DateTimeException _) {
      return false;
    }
  }
}
