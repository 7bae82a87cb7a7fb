package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.event.EncodedEvent.Attribute;
import dev.tailrace.event.FieldType.Member;
import dev.tailrace.event.RecordOptions.Flat;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Lays changes into plain records. It reuses its buffers, so it serves one thread.
final class RecordEncoder {
  /// The header that names the columns whose null, or whose absence, is not their value.
  private static final String UNAVAILABLE = "unavailable";

  private final RecordOptions options;
  private final @Nullable DebeziumOptions debezium;
  private final boolean avro;
  private final JsonBuffer buffer = new JsonBuffer();
  private final Sink out;
  private final Sink keyOut;
  private final FieldValues values;
  private final FieldValues keyValues;
  private final JsonValues nativeValues = new JsonValues(buffer);
  private final BitSet unavailable = new BitSet();

  RecordEncoder(RecordOptions options) {
    this.options = options;
    this.debezium = options.debezium();
    this.avro = options.registry() != null;
    this.out = avro ? new AvroSink(buffer) : new JsonSink(buffer, false);
    this.keyOut = avro ? out : new JsonSink(buffer, true);
    this.values = new FieldValues(buffer, out);
    this.keyValues = new FieldValues(buffer, keyOut);
  }

  EncodedEvent encode(ChangeEvent event) {
    TableName name = event.table.schema.name();
    RecordTable table = event.table.records();
    Operation operation = event.change.operation();
    byte[] key = key(event, table);
    if (options.flat() != Flat.NO && operation == Operation.TRUNCATE) {
      throw Failure.refused(
          "Cannot send a TRUNCATE of %s as flat rows.\nEmpty the sink's table, and leave truncate out of the group's operations."
              .formatted(name));
    }
    if (options.flat() == Flat.ROWS && operation == Operation.DELETE) {
      if (!event.endsKey()) {
        throw Failure.refused(
            "Cannot send a DELETE from %s as a tombstone, since no key names its row.\nWrite flat: marked."
                .formatted(name));
      }
      return EncodedEvent.tombstone(name, key);
    }
    buffer.raw(table.valueStart);
    if (options.flat() == Flat.NO) {
      Row before = event.change.before();
      List<Member> members = table.envelope.type().members();
      out.open();
      row(
          event,
          table,
          debezium != null
                  && operation == Operation.UPDATE
                  && before != null
                  && isOnlyAKey(event, before)
              ? null
              : before,
          out.member(members.get(0)));
      if (event.change.after() != null) {
        unavailable.clear();
      }
      row(event, table, event.change.after(), out.member(members.get(1)));
      table.envelope.writeRest(event, out);
      out.close();
    } else {
      row(event, table, event.row(), out);
    }
    byte[] body = end(table.valueStart);
    return new EncodedEvent(
        name,
        key,
        event.isBarrier(),
        event.endsKey(),
        headers(event),
        avro ? CesAvroFormat.CONTENT_TYPE : ChangeEvent.DATA_CONTENT_TYPE,
        body);
  }

  private byte @Nullable [] key(ChangeEvent event, RecordTable table) {
    if (event.table.options.partitioning.scheme() != Partitioning.Scheme.KEY) {
      return event.key;
    }
    if (table.key.isEmpty() || !(event.row() instanceof Row row)) {
      return debezium == null && !avro ? event.key : null;
    }
    buffer.raw(table.keyStart);
    keyOut.open();
    for (int at = 0; at < table.key.size(); at++) {
      int column = event.table.key[at];
      if (debezium == null && !avro) {
        keyOut.member(table.key.get(at));
        row.write(column, event.table.codecs[column], nativeValues);
      } else if (!row.hasValue(column)
          || !keyValues.write(table.key.get(at), row, column, event.table.codecs[column])) {
        throw Failure.refused(
            "The key %s has a value that its type in this format lacks.\nChoose another format, or another partition-by."
                .formatted(new String(requireNonNull(event.key), UTF_8)));
      }
    }
    keyOut.close();
    return end(table.keyStart);
  }

  private void row(ChangeEvent event, RecordTable table, @Nullable Row row, Sink at) {
    if (row == null) {
      at.absent();
      return;
    }
    out.open();
    for (int column = 0; column < table.columns.size(); column++) {
      Member member = table.columns.get(column);
      boolean known = row.isAvailable(column) && !row.isOmitted(column);
      if (debezium == null && !avro) {
        if (known) {
          out.member(member);
          row.write(column, event.table.codecs[column], nativeValues);
        }
        unavailable.set(column, !row.isAvailable(column));
      } else if (!known || !values.write(member, row, column, event.table.codecs[column])) {
        unavailable.set(column);
        standIn(
            member,
            event.table.schema.columns().get(column),
            !known && row.equals(event.change.after()));
      }
    }
    if (options.flat() == Flat.MARKED) {
      out.member(RecordTable.DELETED)
          .text(Boolean.toString(event.change.operation() == Operation.DELETE));
    }
    out.close();
  }

  /// Debezium has a placeholder for a large value that an update left alone, and zeros where null
  /// is ruled out.
  private void standIn(Member member, Column column, boolean leftAlone) {
    out.member(member);
    FieldType type = member.type();
    if (debezium != null && leftAlone && type.kind() == FieldType.Kind.STRING) {
      out.text(debezium.placeholder());
    } else if (debezium != null && leftAlone && type.equals(FieldType.BYTES)) {
      out.bytes(debezium.placeholder().getBytes(UTF_8));
    } else if (debezium != null && column.required() && column.logged()) {
      DebeziumZeros.write(type, out);
    } else {
      out.absent();
    }
  }

  private static boolean isOnlyAKey(ChangeEvent event, Row row) {
    for (int column = 0; column < event.table.codecs.length; column++) {
      if (row.isAvailable(column) && !event.table.schema.key().contains(column)) {
        return false;
      }
    }
    return event.table.codecs.length > event.table.key.length;
  }

  private byte[] end(byte[] start) {
    return (avro || start.length == 0 ? buffer : buffer.raw('}')).take();
  }

  private List<Attribute> headers(ChangeEvent event) {
    List<Attribute> own =
        debezium == null
            ? Encoder.Binary.attributes(event, null, buffer)
            : event.table.options.extensions.attributes;
    if (unavailable.isEmpty()) {
      return own;
    }
    buffer.raw('[');
    unavailable.stream().forEach(column -> event.table.writeName(buffer.separator(), column));
    unavailable.clear();
    return Stream.concat(
            own.stream(), Stream.of(new Attribute(UNAVAILABLE, buffer.raw(']').take())))
        .toList();
  }
}
