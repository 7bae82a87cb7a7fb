package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Operation;
import dev.tailrace.change.TableName;
import dev.tailrace.change.Transaction;
import dev.tailrace.event.FieldType.Member;
import jakarta.ws.rs.DELETE;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/// Debezium's `source`, `op` and times. All of it comes from the change, so a redelivery repeats
/// it.
final class DebeziumEnvelope implements Envelope {
  /// The release whose layout this is.
  private static final String VERSION = "3.7.1.Final";

  private static final FieldType BLOCK =
      FieldType.struct(
          "event.block",
          List.of(
              FieldType.STRING.required("id"),
              FieldType.INT64.required("total_order"),
              FieldType.INT64.required("data_collection_order")));

  private record Part(Member member, BiConsumer<ChangeEvent, Sink> value) {}

  private final Part[] rest;
  private final FieldType type;

  DebeziumEnvelope(
      String name, String prefix, FieldType row, TableName table, Provenance provenance) {
    boolean mysql = provenance.scheme().equals("mysql");
    var source =
        new ArrayList<>(
            List.of(
                fixed("version", VERSION),
                fixed("connector", provenance.scheme()),
                fixed("name", name),
                time("ts_ms", 1_000_000),
                new Part(
                    FieldType.STRING.optional("snapshot"),
                    (event, out) ->
                        out.text(
                            event.change.operation() == Operation.SNAPSHOT ? "true" : "false")),
                fixed("db", mysql ? table.schema() : provenance.database().getPath().substring(1)),
                new Part(
                    FieldType.STRING.optional("sequence"),
                    (event, out) ->
                        out.text(
                            "[\""
                                + event.change.transaction().commit()
                                + "\",\""
                                + event.change.ordinal()
                                + "\"]")),
                time("ts_us", 1000),
                time("ts_ns", 1)));
    source.addAll(
        switch (provenance.scheme()) {
          case "mysql" ->
              List.of(
                  fixed("table", table.table()),
                  new Part(FieldType.INT64.required("server_id"), (_, out) -> out.whole(0)),
                  place("gtid"),
                  fixed("file", ""),
                  number("pos", Transaction::id),
                  new Part(
                      FieldType.INT32.required("row"),
                      (event, out) ->
                          out.whole(Math.min(Integer.MAX_VALUE, event.change.ordinal() - 1))),
                  none("thread", FieldType.INT64),
                  none("query", FieldType.STRING));
          case "sqlserver" ->
              List.of(
                  fixed("schema", table.schema()),
                  fixed("table", table.table()),
                  none("change_lsn", FieldType.STRING),
                  place("commit_lsn"),
                  none("event_serial_no", FieldType.INT64));
          default ->
              List.of(
                  fixed("schema", table.schema()),
                  fixed("table", table.table()),
                  number("txId", Transaction::id),
                  number("lsn", Transaction::commit),
                  none("xmin", FieldType.INT64));
        });
    Part[] ofSource = source.toArray(Part[]::new);
    FieldType sourceType =
        FieldType.struct(
            "io.debezium.connector." + provenance.scheme() + ".Source",
            source.stream().map(Part::member).toList());
    this.rest =
        new Part[] {
          new Part(
              sourceType.required("source"),
              (event, out) -> {
                out.open();
                write(ofSource, event, out);
                out.close();
              }),
          none("transaction", BLOCK),
          new Part(
              FieldType.STRING.required("op"),
              (event, out) ->
                  out.text(
                      switch (event.change.operation()) {
                        case INSERT -> "c";
                        case UPDATE -> "u";
                        case DELETE -> "d";
                        case TRUNCATE -> "t";
                        case SNAPSHOT -> "r";
                      })),
          time("ts_ms", 1_000_000),
          time("ts_us", 1000),
          time("ts_ns", 1)
        };
    this.type =
        FieldType.struct(
            prefix + "Envelope",
            Stream.concat(
                    Stream.of(row.optional("before"), row.optional("after")),
                    Stream.of(rest).map(Part::member))
                .toList());
  }

  @Override
  public FieldType type() {
    return type;
  }

  @Override
  public void writeRest(ChangeEvent event, Sink out) {
    write(rest, event, out);
  }

  private static void write(Part[] parts, ChangeEvent event, Sink out) {
    for (Part part : parts) {
      part.value().accept(event, out.member(part.member()));
    }
  }

  private static Part fixed(String name, String value) {
    byte[] utf8 = value.getBytes(UTF_8);
    return new Part(FieldType.STRING.required(name), (_, out) -> out.text(utf8));
  }

  /// @param unit in nanoseconds
  private static Part time(String name, long unit) {
    return number(name, transaction -> transaction.commitMicros() * 1000 / unit);
  }

  private static Part number(String name, ToLongFunction<Transaction> value) {
    return new Part(
        FieldType.INT64.optional(name),
        (event, out) -> out.whole(value.applyAsLong(event.change.transaction())));
  }

  private static Part place(String name) {
    return new Part(
        FieldType.STRING.optional(name),
        (event, out) -> {
          var _ =
              event.change.transaction().place() instanceof String place
                  ? out.text(place)
                  : out.absent();
        });
  }

  private static Part none(String name, FieldType type) {
    return new Part(type.optional(name), (_, out) -> out.absent());
  }
}
