package dev.tailrace.event;

import dev.tailrace.change.Operation;
import dev.tailrace.event.EncodedEvent.Attribute;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Lays events into messages. An encoder reuses its buffers, so it serves one thread.
sealed interface Encoder {

  /// @param segment null for the whole event
  EncodedEvent encode(ChangeEvent event, @Nullable Segment segment);

  /// The event's data, in the form in which segments hold their pieces of it.
  byte[] data(ChangeEvent event);

  Cut cut();

  private static EncodedEvent message(
      ChangeEvent event,
      @Nullable Segment segment,
      List<Attribute> attributes,
      String contentType,
      byte[] body) {
    boolean endsKey = event.endsKey() && (segment == null || segment.last());
    return new EncodedEvent(
        event.table.schema.name(),
        event.keyOf(segment),
        event.isBarrier(),
        endsKey,
        attributes,
        contentType,
        body);
  }

  record Structured(ChangeFormat format) implements Encoder {

    @Override
    public EncodedEvent encode(ChangeEvent event, @Nullable Segment segment) {
      byte[] body = format.serialize(event, segment);
      return message(event, segment, format.headers(event), format.serializedContentType(), body);
    }

    @Override
    public byte[] data(ChangeEvent event) {
      return format.data(event);
    }

    @Override
    public Cut cut() {
      return format.cut();
    }
  }

  final class Binary implements Encoder {

    private static final Attribute VERSION = new Attribute("specversion", JsonData.ascii("1.0"));
    private static final Attribute[] TYPES =
        Stream.of(Operation.values())
            .map(operation -> new Attribute("type", JsonData.ascii(ChangeEvent.type(operation))))
            .toArray(Attribute[]::new);

    private final JsonBuffer out = new JsonBuffer();
    private final JsonData data = new JsonData(out);

    @SuppressWarnings("EnumOrdinal")
    static List<Attribute> attributes(
        ChangeEvent event, @Nullable Segment segment, JsonBuffer out) {
      Extensions extensions = event.table.options.extensions;
      var attributes = new ArrayList<Attribute>();
      attributes.add(VERSION);
      attributes.add(new Attribute("id", event.writeId(out, segment).take()));
      attributes.add(TYPES[event.change.operation().ordinal()]);
      attributes.add(new Attribute("source", event.table.source));
      attributes.add(new Attribute("time", event.transaction.time));
      if (!extensions.replaceSequence) {
        attributes.add(new Attribute(ChangeEvent.SEQUENCE, event.writeSequence(out).take()));
      }
      if (!extensions.replacePartitionKey && event.keyOf(segment) instanceof byte[] key) {
        attributes.add(new Attribute(ChangeEvent.PARTITION_KEY, key));
      }
      attributes.addAll(extensions.attributes);
      return attributes;
    }

    @Override
    public EncodedEvent encode(ChangeEvent event, @Nullable Segment segment) {
      List<Attribute> attributes = attributes(event, segment, out);
      if (segment == null) {
        return message(event, null, attributes, ChangeEvent.DATA_CONTENT_TYPE, data(event));
      }
      attributes.add(new Attribute(Segment.LOGICAL_ID, event.writeId(out).take()));
      attributes.add(new Attribute(Segment.INDEX, out.decimal(segment.index(), 1).take()));
      attributes.add(new Attribute(Segment.FINAL, out.bool(segment.last()).take()));
      return message(
          event, segment, attributes, Segment.CONTENT_TYPE, segment.writeData(out).take());
    }

    @Override
    public byte[] data(ChangeEvent event) {
      return data.write(event).take();
    }

    @Override
    public Cut cut() {
      return Cut.TEXT;
    }
  }
}
