package dev.tailrace.task;

import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.tailrace.change.Failure;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// When a root task starts by itself.
sealed interface Schedule {

  /// The first tick after a time, if there is one.
  ///
  /// @param anchor an earlier tick, or the time of the resume
  Optional<Instant> next(Instant anchor, Instant after);

  static Schedule parse(String text) {
    List<String> words = List.of(text.strip().split("\\s+", -1));
    return words.getFirst().equalsIgnoreCase("USING")
        ? Cron.parse(words)
        : Every.parse(String.join(" ", words));
  }

  record Every(Duration interval) implements Schedule {
    private static final Pattern SPELLING =
        Pattern.compile("(?i)(\\d{1,9}) ?(S|SECONDS?|M|MINUTES?|H|HOURS?)");
    private static final Duration LONGEST = Duration.ofDays(8);

    private static Every parse(String text) {
      Matcher parts = SPELLING.matcher(text);
      if (!parts.matches()) {
        throw Failure.invalid(
            "Expected a schedule such as '10 SECONDS', '5 MINUTES', '2 HOURS' or 'USING CRON 0 9 * * MON-FRI UTC'.");
      }
      var interval = Duration.parse("PT" + parts.group(1) + parts.group(2).charAt(0));
      if (interval.isZero() || interval.compareTo(LONGEST) > 0) {
        throw Failure.invalid(
            "An interval is from 1 second to 8 days. For a longer one, write USING CRON.");
      }
      return new Every(interval);
    }

    @Override
    public Optional<Instant> next(Instant anchor, Instant after) {
      long passed = Duration.between(anchor, after).dividedBy(interval);
      return Optional.of(anchor.plus(interval.multipliedBy(passed + 1)));
    }
  }

  record Cron(ExecutionTime times, ZoneId zone) implements Schedule {
    private static final CronParser PARSER =
        new CronParser(
            CronDefinitionBuilder.defineCron()
                .withMinutes()
                .withValidRange(0, 59)
                .withStrictRange()
                .and()
                .withHours()
                .withValidRange(0, 23)
                .withStrictRange()
                .and()
                .withDayOfMonth()
                .withValidRange(1, 31)
                .supportsL()
                .withStrictRange()
                .and()
                .withMonth()
                .withValidRange(1, 12)
                .withStrictRange()
                .and()
                .withDayOfWeek()
                .withValidRange(0, 6)
                .withMondayDoWValue(1)
                .supportsL()
                .withStrictRange()
                .and()
                .instance());

    private static Cron parse(List<String> words) {
      if (words.size() != 8 || !words.get(1).equalsIgnoreCase("CRON")) {
        throw Failure.invalid(
            "Expected USING CRON, five fields and a time zone, such as 'USING CRON 0 9 * * MON-FRI UTC'.");
      }
      ZoneId zone =
          ZoneId.getAvailableZoneIds().stream()
              .filter(words.getLast()::equalsIgnoreCase)
              .findAny()
              .map(ZoneId::of)
              .orElseThrow(() ->
                  Failure.invalid(
                      "No time zone is named "
                          + words.getLast()
                          + ". Write one such as UTC or Europe/Paris."));
      // The library takes SUN for 7.
      String fields =
          String.join(" ", words.subList(2, 7)).toUpperCase(Locale.ROOT).replace("SUN", "0");
      try {
        var cron = new Cron(ExecutionTime.forCron(PARSER.parse(fields)), zone);
        if (cron.next(Instant.EPOCH, Instant.EPOCH).isEmpty()) {
          throw Failure.invalid("The cron expression names a day that never comes.");
        }
        return cron;
      } catch (IllegalArgumentException e) {
        throw Failure.invalid("The cron expression is wrong: " + Failure.causeOf(e) + ".");
      }
    }

    @Override
    public Optional<Instant> next(Instant anchor, Instant after) {
      return times
          .nextExecution(after.truncatedTo(ChronoUnit.SECONDS).atZone(zone))
          .map(ZonedDateTime::toInstant);
    }
  }
}
