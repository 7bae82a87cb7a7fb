package dev.tailrace.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.Failure;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 Minute                                | 2027-01-05T10:00:00Z | 2027-01-05T10:01:00Z
          1 s                                     | 2027-01-05T10:00:00.5Z | 2027-01-05T10:00:01.5Z
          192  HOURS                              | 2027-01-05T10:00:00Z | 2027-01-13T10:00:00Z
          USING CRON * * * * * UTC                | 2027-01-05T10:00:00.5Z | 2027-01-05T10:01:00Z
          using cron 0 9 * * mon-fri europe/paris | 2027-01-08T08:00:00Z | 2027-01-11T08:00:00Z
          USING CRON 0 0 * * SUN UTC              | 2027-01-05T00:00:00Z | 2027-01-10T00:00:00Z
          USING CRON 0 0 * * SUN-TUE UTC          | 2027-01-05T00:00:00Z | 2027-01-10T00:00:00Z
          USING CRON 0 0 L * * UTC                | 2027-02-01T00:00:00Z | 2027-02-28T00:00:00Z
          USING CRON 0 0 * * 5L UTC               | 2027-01-05T00:00:00Z | 2027-01-29T00:00:00Z
          USING CRON 0 0 * * 0L UTC               | 2027-01-05T00:00:00Z | 2027-01-31T00:00:00Z
          USING CRON 0 0 1 JUL * UTC              | 2027-01-05T00:00:00Z | 2027-07-01T00:00:00Z
          USING CRON */25 * * * * UTC             | 2027-01-05T10:50:00Z | 2027-01-05T11:00:00Z
          USING CRON 0 0 7 * FRI UTC              | 2027-01-05T00:00:00Z | 2027-01-07T00:00:00Z
          USING CRON 0 0 7 * FRI UTC              | 2027-01-07T00:00:00Z | 2027-01-08T00:00:00Z
          USING CRON 0 0 29 2 * UTC               | 2027-01-05T00:00:00Z | 2028-02-29T00:00:00Z
          USING CRON 30 2 * * * Europe/Paris      | 2027-03-27T01:30:00Z | 2027-03-29T00:30:00Z
          USING CRON 30 2 * * * Europe/Paris      | 2027-10-31T00:30:00Z | 2027-11-01T01:30:00Z
          """)
  void findsTheNextTick(String text, Instant after, Instant next) {
    assertThat(Schedule.parse(text).next(after, after)).contains(next);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                         | Expected a schedule
          1 DAY                      | Expected a schedule
          -1 MINUTE                  | Expected a schedule
          0 SECONDS                  | from 1 second to 8 days
          193 HOURS                  | from 1 second to 8 days
          USING CRON * * * * *       | a time zone
          USING CRON * * * * * PST   | No time zone
          USING CRON * * * * * +01   | No time zone
          USING CRON 60 * * * * UTC  | is wrong
          USING CRON */0 * * * * UTC | is wrong
          USING CRON 9-3 * * * * UTC | is wrong
          USING CRON * * ? * 1 UTC   | is wrong
          USING CRON * * 3W * * UTC  | is wrong
          USING CRON * * * * 1#2 UTC | is wrong
          USING CRON * * * * 7 UTC   | is wrong
          USING CRON - , / * * UTC   | is wrong
          USING CRON 0 0 30 2 * UTC  | never comes
          """)
  void refuses(String text, String message) {
    assertThatThrownBy(() -> Schedule.parse(text))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({"2027-03-27T22:00:00Z", "2027-10-30T22:00:00Z"})
  void aFrequentCronKeepsItsPaceWhileClocksChange(Instant start) {
    var schedule = Schedule.parse("USING CRON */15 * * * * Europe/Paris");
    for (int minute = 0; minute < 6 * 60; minute++) {
      Instant now = start.plusSeconds(60L * minute + 1);
      assertThat(schedule.next(now, now))
          .as("after %s", now)
          .contains(start.plusSeconds(900L * (minute / 15 + 1)));
    }
  }
}
