package dev.tailrace.source.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.source.sqlserver.ChangeTables.Activity;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CaptureJobTest {
  private static final long T = 1_000_000_000;

  private final DocumentedCdc cdc = new DocumentedCdc();
  private final CaptureJob job = new CaptureJob(cdc, Duration.ZERO);

  @Test
  void waitsForAnEmptyScanThatBeganAfterItWasAsked() {
    assertWaitsForTheLast(
        new Activity(T, 0, T - 9, T - 10, T - 9),
        new Activity(T + 2, 0, T + 1, T - 1, T + 1),
        new Activity(T + 9, 0, T + 8, T + 7, T + 8));
  }

  @Test
  void waitsForTwoEndsWhereEmptyScansKeepTheFirstStart() {
    assertWaitsForTheLast(
        new Activity(T, 0, T - 9, T - 99, T - 9),
        new Activity(T + 2, 0, T + 1, T - 99, T + 1),
        new Activity(T + 3, 0, T + 1, T - 99, T + 1),
        new Activity(T + 9, 0, T + 8, T - 99, T + 8));
  }

  @Test
  void waitsForALaterCommitWhereNoScanIsEmpty() {
    assertWaitsForTheLast(
        new Activity(T, T - 5, T, 0, 0),
        new Activity(T + 5, T, T + 5, 0, 0),
        new Activity(T + 9, T + 1, T + 9, 0, 0));
  }

  @Test
  void isNotMisledByTimesFromBeforeTheClockWasPutBack() {
    long earlier = T + 3_000_000;
    assertWaitsForTheLast(
        new Activity(T, earlier, earlier, earlier, earlier),
        new Activity(T + 9, T + 1, earlier, earlier, earlier));
  }

  @Test
  void namesAStoppedJobAndItsMendWithoutWaiting() {
    cdc.activities.add(new Activity(T, 0, T - 600_000, T - 600_001, T - 600_000));

    assertThat(job.problem().orElseThrow()).contains("not running", "sp_cdc_start_job");
    assertThatThrownBy(job::awaitPresent).hasMessageContaining("sp_cdc_start_job");
  }

  @Test
  void givesAJobTimeToStartAfterARestart() {
    assertWaitsForTheLast(new Activity(T, 0, 0, 0, 0), new Activity(T + 9, 0, T + 8, T + 7, T + 8));
  }

  @Test
  void givesUpOnAJobThatRunsButStaysBehind() {
    cdc.activities.addAll(
        List.of(
            new Activity(T, T - 9, T, 0, 0), new Activity(T + 100_000, T - 1, T + 100_000, 0, 0)));

    assertThatThrownBy(job::awaitPresent).hasMessageContaining("has not caught up");
    assertThat(job.problem()).isEmpty();
  }

  private void assertWaitsForTheLast(Activity... seen) {
    var unseen = new Activity(2 * T, 0, 0, 0, 0);
    cdc.activities.addAll(List.of(seen));
    cdc.activities.add(unseen);
    job.awaitPresent();
    assertThat(cdc.activities).containsExactly(unseen);
  }
}
