package dev.tailrace.source.postgres;

import static dev.tailrace.source.postgres.SampleLog.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.Change;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.change.ValueWriter;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Frames;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.testing.Fuzzer;
import io.vertx.mutiny.core.Vertx;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LogFuzzTest {

  private final Vertx vertx = Vertx.vertx();
  private final Database database =
      new Database(vertx, PostgresUrl.parse("postgresql://unused@127.0.0.1/unused"), "Cannot read");

  @AfterEach
  void close() {
    database.close();
    vertx.closeAndAwait();
  }

  @Test
  void pgoutputIsDecodedOrRefused() {
    byte[] row = bytes((short) 2, 't', 1, '7', 't', 3, 'a', 'b', 'c');
    byte[] begin = bytes('B', 90L, 5L, 700);
    byte[] relation =
        bytes('R', 1, "public", "orders", 'f', (short) 2, '\1', "id", 23, -1, '\0', "note", 25, -1);
    List<byte[]> messages =
        List.of(
            begin,
            relation,
            bytes('I', 1, 'N', row),
            bytes('U', 1, 'O', row, 'N', (short) 2, 'n', 'u'),
            bytes('D', 1, 'K', row),
            bytes('T', 1, '\0', 1),
            bytes('M', '\1', 80L, "prefix", 2, '{', '}'),
            bytes('C', '\0', 90L, 99L, 5L));

    new Fuzzer(Failure.class, message -> decode(begin, relation, message, begin, messages.get(2)))
        .run(messages);
  }

  @Test
  void anArrayIsWellFormedOrRefused() {
    ValueCodec codec = PostgresCodecs.named("text[]");
    new Fuzzer(
            Failure.class,
            text -> {
              var depth = new AtomicInteger();
              var out =
                  (ValueWriter)
                      Proxy.newProxyInstance(
                          getClass().getClassLoader(),
                          new Class<?>[] {ValueWriter.class},
                          (_, method, _) -> {
                            depth.addAndGet(
                                method.getName().equals("startArray")
                                    ? 1
                                    : method.getName().equals("endArray") ? -1 : 0);
                            assertThat(depth.get() >= 0 && depth.get() <= 6).isTrue();
                            return null;
                          });
              codec.write(text, 0, text.length, out);
              assertThat(depth).hasValue(0);
            })
        .run("{}", "{{a,NULL},{\"b,\\\"}\",\"\"}}", "{{{{{{x}}}}}}", "[0:1]={1,2}");
  }

  /// Every value has to lie within what was read.
  private void decode(byte[]... messages) {
    Frames frames = SampleLog.framed(List.of(messages));
    var schemas =
        PgOutputDecoder.relationsIn(frames).stream()
            .collect(Collectors.toMap(relation -> relation, LogFuzzTest::describe));
    var decoder =
        new PgOutputDecoder(new Checkpoint(new Position(0, 0, 0), 0), false, database.errors());
    for (Change change : decoder.decode(frames, schemas).changes()) {
      Stream.of(change.before(), change.after())
          .filter(Objects::nonNull)
          .forEach(row ->
              IntStream.range(0, change.table().columns().size())
                  .forEach(column ->
                      assertThat(row.bytesOf(column).length).isLessThan(frames.length())));
    }
  }

  private static SchemaLookup.Description describe(Relation relation) {
    List<Column> columns =
        relation.attributes().stream()
            .map(each -> new Column(each.name(), "text", PostgresCodecs.TEXT))
            .toList();
    return new SchemaLookup.Description(
        new TableSchema(relation.id(), relation.name(), columns, List.of()), null, null);
  }
}
