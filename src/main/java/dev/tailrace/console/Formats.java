package dev.tailrace.console;

import dev.tailrace.change.Sizes;
import io.quarkus.qute.TemplateExtension;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/// How templates write values, as in `{bytes.size}`.
@TemplateExtension
final class Formats {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss").withZone(ZoneOffset.UTC);

  private Formats() {}

  static String count(Long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String amount(Double number) {
    return String.format(Locale.ROOT, number < 10 ? "%.1f" : "%,.0f", number);
  }

  static String inBytes(Long bytes) {
    return Sizes.text(bytes);
  }

  static String utc(Instant time) {
    return TIME.format(time);
  }

  /// The style of a state's badge.
  static String tone(String state) {
    return switch (state) {
      case "capturing", "delivering", "done", "succeeded", "consumed", "failover", "INSERT" ->
          "good";
      case "retrying",
          "waiting",
          "transient",
          "warning",
          "omitted",
          "lease",
          "dead letter",
          "cancelled" ->
          "warn";
      case "starting", "pending", "executing", "scheduled", "has changes", "UPDATE" -> "busy";
      case "paused", "disabled", "suspended", "skipped", "none", "not run yet", "SNAPSHOT" ->
          "idle";
      default -> "bad";
    };
  }
}
