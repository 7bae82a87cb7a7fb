package dev.tailrace.event;

import dev.tailrace.change.Failure;
import dev.tailrace.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// How a group's changes are written as events.
public final class EventOptions {

  /// The group's keys that are read here.
  public static final List<String> KEYS =
      List.of(
          "format",
          "mode",
          "partition-by",
          "partition-column",
          "segments",
          "max-message-kb",
          "first-segment",
          "on-truncate",
          "outbox",
          "messages",
          "debezium",
          "flat",
          "registry");

  // The default and the bounds of SQL Server's @max_message_size_kb.
  private static final int DEFAULT_KB = 256;
  private static final int MIN_KB = 128;
  private static final int MAX_KB = 1024;

  private enum OnTruncate {
    STOP,
    SEND
  }

  final Format format;
  final Partitioning partitioning;
  final Extensions extensions;
  final @Nullable Outbox outbox;
  final @Nullable RecordOptions records;

  /// The size above which an event is split, or 0 if none is.
  final int messageBytes;

  /// The `segmentindex` of an event's first segment. SQL Server's manual counts from 0, but some of
  /// its builds count from 1, and consumers depend on one or the other.
  final int firstSegment;

  private final Mode mode;
  private final OnTruncate onTruncate;

  private EventOptions(
      Format format,
      Mode mode,
      Partitioning partitioning,
      int messageBytes,
      int firstSegment,
      OnTruncate onTruncate,
      @Nullable Outbox outbox,
      @Nullable RecordOptions records,
      Extensions extensions) {
    this.records = records;
    this.outbox = outbox;
    this.format = format;
    this.mode = mode;
    this.partitioning = partitioning;
    this.messageBytes = messageBytes;
    this.firstSegment = firstSegment;
    this.onTruncate = onTruncate;
    this.extensions = extensions;
  }

  /// @param maxEventBytes the destination's limit, or 0 if it has no known one
  public static EventOptions read(Settings group, int maxEventBytes) {
    return read(group, maxEventBytes, false);
  }

  /// @param kafka whether the destination has Kafka's keys and tombstones
  public static EventOptions read(Settings group, int maxEventBytes, boolean kafka) {
    Format format = group.get("format").choice(Format.JSON);
    Mode mode = group.get("mode").choice(Mode.STRUCTURED);
    if (mode == Mode.BINARY && format != Format.JSON) {
      throw group
          .get("mode")
          .invalid(
              "This format is a layout of the whole event, and binary mode sends only its JSON data. Remove mode or format.");
    }
    for (String key : List.of("first-segment", "on-truncate")) {
      if (!format.isCes() && !group.get(key).isAbsent()) {
        throw group.get(key).invalid("This key applies only to the formats ces-json and ces-avro.");
      }
    }
    int chosen = messageBytes(group, format);
    Outbox outbox = Outbox.read(group.get("outbox"));
    if ((outbox != null || !group.get("messages").isAbsent())
        && (chosen > 0 || !group.get("partition-by").isAbsent())) {
      throw group
          .get(outbox != null ? "outbox" : "messages")
          .invalid(
              "The application's own events have their own key, and go whole, as json or avro.");
    }
    return new EventOptions(
        format,
        mode,
        Partitioning.read(group),
        maxEventBytes > 0 ? Math.min(chosen, maxEventBytes) : chosen,
        (int) group.get("first-segment").number(0, 0, 1),
        group.get("on-truncate").choice(format.isCes() ? OnTruncate.STOP : OnTruncate.SEND),
        outbox,
        RecordOptions.read(group, format, kafka),
        Extensions.NONE);
  }

  /// The same, with extension attributes that are added to every event, or replace its own.
  ///
  /// @throws Failure if one is not a valid extension, or consumers need the event's own value
  public EventOptions withExtensions(Map<String, String> added) {
    for (String name : added.keySet()) {
      if ((messageBytes > 0 && Segment.ATTRIBUTES.contains(name))
          || (format.isCes() && CesRows.ATTRIBUTES.contains(name))) {
        throw Failure.invalid(
            "The extension %s cannot be overridden, because consumers need it to read the event.\nGive the override another name."
                .formatted(name));
      }
    }
    return new EventOptions(
        format,
        mode,
        partitioning,
        messageBytes,
        firstSegment,
        onTruncate,
        outbox,
        records,
        extensions.with(added));
  }

  /// The name of the registry's credential, if there is one.
  public Stream<String> credentials() {
    return records != null
            && records.registry() instanceof SchemaRegistry registry
            && registry.credential != null
        ? Stream.of(registry.credential)
        : Stream.empty();
  }

  public Mode mode() {
    return mode;
  }

  boolean sendsTruncate() {
    return onTruncate == OnTruncate.SEND;
  }

  private static int messageBytes(Settings group, Format format) {
    Settings size = group.get("max-message-kb");
    Settings segments = group.get("segments");
    if (segments.flag(format.isCes() || !size.isAbsent())) {
      return 1024 * (int) size.number(DEFAULT_KB, MIN_KB, MAX_KB);
    }
    if (format.isCes()) {
      throw segments.invalid("The formats ces-json and ces-avro always split large events.");
    }
    if (!size.isAbsent()) {
      throw size.invalid("This is the size of a segment, and segments are off.");
    }
    return 0;
  }
}
