package dev.tailrace.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Column;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.Frames;
import dev.tailrace.postgres.PostgresErrors;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Made-up changes in pgoutput's messages, for the training run of the AOT cache. They have the
/// common types, and take the decoder's common branches.
public final class SampleLog {
  private record Field(String name, String type, LongFunction<@Nullable String> value) {}

  private static final List<Field> FIELDS =
      List.of(
          new Field("id", "bigint", Long::toString),
          new Field("quantity", "integer", n -> Long.toString(n % 1000 - 10)),
          new Field("price", "numeric(12,2)", n -> n % 9973 + ".25"),
          new Field("name", "text", n -> (n % 50 == 0 ? "Käse \"" : "Item ") + n),
          new Field("remark", "text", n -> n % 5 == 0 ? null : "and so on ".repeat((int) (n % 11))),
          new Field("active", "boolean", n -> n % 3 == 0 ? "f" : "t"),
          new Field("token", "uuid", n -> new UUID(n * 0x9E3779B97F4A7C15L, n).toString()),
          new Field(
              "made",
              "timestamp with time zone",
              n -> "2020-02-03 04:05:06" + (n % 9 == 0 ? "" : "." + n % 999_983) + "+00"),
          new Field("due", "date", n -> n % 4 == 0 ? "2020-03-04" : null),
          new Field("weight", "double precision", n -> n % 4 == 1 ? n % 100 + ".5" : null),
          new Field("details", "jsonb", n -> n % 4 == 2 ? "{\"size\": " + n + "}" : null),
          new Field("tags", "text[]", n -> n % 4 == 3 ? "{new,\"on sale\"}" : null));

  private static final int TABLE = 1;
  private static final TableName NAME = new TableName("public", "sample");
  private static final int TRANSACTIONS = 12;

  private final TableSchema schema =
      new TableSchema(
          TABLE,
          NAME,
          FIELDS.stream()
              .map(field ->
                  new Column(field.name(), field.type(), PostgresCodecs.named(field.type())))
              .toList(),
          List.of(0));
  private final PgOutputDecoder decoder;
  private final Frames read;

  public SampleLog(PostgresErrors errors) {
    this.decoder = new PgOutputDecoder(new Checkpoint(new Position(0, 0, 0), 0), false, errors);
    var messages = new ArrayList<byte[]>();
    messages.add(
        bytes(
            'R',
            TABLE,
            NAME.schema(),
            NAME.table(),
            'f',
            (short) FIELDS.size(),
            bytes(FIELDS.stream().map(field -> bytes('\1', field.name(), 0, 0)).toArray())));
    for (int transaction = 1; transaction <= TRANSACTIONS; transaction++) {
      long commit = transaction * 1000L;
      messages.add(bytes('B', commit, commit, transaction));
      IntStream.range(0, transaction * transaction)
          .forEach(n -> messages.add(change(100 * commit + n)));
      messages.add(bytes('C', '\0', commit, commit + 1, commit));
    }
    this.read = framed(messages);
  }

  /// Decodes the same read of about 650 changes once more.
  public ChangeBatch next() {
    var description = new SchemaLookup.Description(schema, null, null);
    return decoder.decode(
        read,
        PgOutputDecoder.relationsIn(read).stream()
            .collect(Collectors.toMap(each -> each, _ -> description)));
  }

  /// As the server sends them, each a second after the start of its clock.
  static Frames framed(List<byte[]> messages) {
    byte[] all =
        bytes(
            messages.stream()
                .map(message -> bytes('w', 0L, 0L, 1_000_000L, message))
                .map(data -> bytes('d', Integer.BYTES + data.length, data))
                .toArray());
    return new Frames(all, all.length, 0);
  }

  /// Lays out fields as the protocol does: a character as one byte, and a string with a zero after
  /// it.
  static byte[] bytes(Object... parts) {
    Buffer out = Buffer.buffer();
    for (Object part : parts) {
      switch (part) {
        case Character letter -> out.appendByte((byte) letter.charValue());
        case Short number -> out.appendShort(number);
        case Integer number -> out.appendInt(number);
        case Long number -> out.appendLong(number);
        case String text -> out.appendString(text + "\0");
        default -> out.appendBytes((byte[]) part);
      }
    }
    return out.getBytes();
  }

  private static byte[] change(long id) {
    return switch ((int) (id % 7)) {
      case 0 -> bytes('D', TABLE, 'O', row(id));
      case 1, 2 -> bytes('U', TABLE, 'O', row(id), 'N', row(id));
      default -> bytes('I', TABLE, 'N', row(id));
    };
  }

  private static byte[] row(long id) {
    return bytes(
        (short) FIELDS.size(),
        bytes(FIELDS.stream().map(field -> cell(field.value().apply(id))).toArray()));
  }

  private static byte[] cell(@Nullable String value) {
    if (value == null) {
      return bytes('n');
    }
    byte[] text = value.getBytes(UTF_8);
    return bytes('t', text.length, text);
  }
}
