package dev.tailrace.event;

import static java.util.Objects.requireNonNullElse;

import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Dates, times and intervals under Debezium's `time.precision.mode`.
record DebeziumTimes(DebeziumOptions options, String scheme) {
  private static final String TIME = "io.debezium.time.";
  private static final String CONNECT = "org.apache.kafka.connect.data.";

  /// The JDBC driver's numbers for infinite timestamps.
  private static final long INFINITY = 9_223_372_036_825_200_000L;

  private static final long MINUS_INFINITY = -9_223_372_036_832_400_000L;

  private static final Pattern INTERVAL =
      Pattern.compile(
          "P(?:(-?\\d+)Y)?(?:(-?\\d+)M)?(?:(-?\\d+)D)?(?:T(?:(-?\\d+)H)?(?:(-?\\d+)M)?(?:([-.\\d]+)S)?)?");

  /// Null for any other type.
  @Nullable FieldType of(ColumnType type) {
    int digits = type.size(scheme.equals("postgresql") ? 6 : 0);
    return switch (type.name()) {
      case "date" ->
          options.times() == DebeziumOptions.Times.ISOSTRING
              ? inUtc("IsoDate")
              : FieldType.INT32
                  .named(
                      (options.times() == DebeziumOptions.Times.CONNECT ? CONNECT : TIME) + "Date")
                  .by(IsoTimes.sinceEpoch(IsoTimes.DAY));
      case "timestamp without time zone" -> timestamp(digits);
      case "timestamp with time zone" ->
          FieldType.STRING
              .named(TIME + "ZonedTimestamp")
              .by((text, start, end, out) -> IsoTimes.padded(text, start, end, digits, out));
      case "time without time zone" -> time(digits);
      case "time with time zone" ->
          FieldType.STRING.named(TIME + "ZonedTime").by(DebeziumTimes::zonedTime);
      case "interval" -> type.own().equals("time") ? time(6) : interval();
      case String name when name.startsWith("interval ") -> interval();
      default -> null;
    };
  }

  private FieldType timestamp(int digits) {
    if (options.times() == DebeziumOptions.Times.ISOSTRING) {
      return inUtc("IsoTimestamp");
    }
    long unit = unit(digits);
    FieldType.Conversion finite = IsoTimes.sinceEpoch(unit);
    return FieldType.INT64
        .named(prefix(unit) + "Timestamp")
        .by((text, start, end, out) ->
            text[end - 1] == 'y'
                ? out.whole(text[start] == '-' ? MINUS_INFINITY : INFINITY)
                : finite.write(text, start, end, out));
  }

  private FieldType time(int digits) {
    if (options.times() == DebeziumOptions.Times.ISOSTRING) {
      return inUtc("IsoTime");
    }
    long unit =
        options.times() == DebeziumOptions.Times.ADAPTIVE_TIME_MICROSECONDS
            ? IsoTimes.MICROSECOND
            : unit(digits);
    return (unit == IsoTimes.MILLISECOND ? FieldType.INT32 : FieldType.INT64)
        .named(prefix(unit) + "Time")
        .by(IsoTimes.sinceMidnight(unit));
  }

  private long unit(int digits) {
    return switch (options.times()) {
      case CONNECT -> IsoTimes.MILLISECOND;
      case MICROSECONDS -> IsoTimes.MICROSECOND;
      case NANOSECONDS -> 1;
      default -> digits <= 3 ? IsoTimes.MILLISECOND : digits <= 6 ? IsoTimes.MICROSECOND : 1;
    };
  }

  private String prefix(long unit) {
    return options.times() == DebeziumOptions.Times.CONNECT
        ? CONNECT
        : TIME + (unit == 1 ? "Nano" : unit == IsoTimes.MICROSECOND ? "Micro" : "");
  }

  /// As a number, a month has a twelfth of 365.25 days.
  private FieldType interval() {
    boolean numeric = options.intervals() == DebeziumOptions.Intervals.NUMERIC;
    return (numeric
            ? FieldType.INT64.named(TIME + "MicroDuration")
            : FieldType.STRING.named(TIME + "Interval"))
        .by((text, start, end, out) -> {
          Matcher iso = INTERVAL.matcher(FieldType.ascii(text, start, end));
          if (!iso.matches()) {
            return false;
          }
          String[] parts =
              IntStream.rangeClosed(1, 6)
                  .mapToObj(part -> requireNonNullElse(iso.group(part), "0"))
                  .toArray(String[]::new);
          if (!numeric) {
            return out.text("P%sY%sM%sDT%sH%sM%sS".formatted((Object[]) parts));
          }
          double[] units = Stream.of(parts).mapToDouble(Double::parseDouble).toArray();
          double days = (units[0] * 12 + units[1]) * 365.25 / 12 + units[2];
          return out.whole(
              (long) (((days * 24 + units[3]) * 60 + units[4]) * 60e6)
                  + Math.round(units[5] * 1e6));
        });
  }

  private static FieldType inUtc(String name) {
    return FieldType.STRING
        .named(TIME + name)
        .by((text, start, end, out) ->
            out.text(FieldType.ascii(text, start, end) + (text[end - 1] == 'y' ? "" : "Z")));
  }

  private static boolean zonedTime(byte[] text, int start, int end, Sink out) {
    return out.text(
        OffsetTime.parse(FieldType.ascii(text, start, end).replaceFirst("^24", "00"))
            .withOffsetSameInstant(ZoneOffset.UTC)
            .format(DateTimeFormatter.ISO_OFFSET_TIME));
  }
}
