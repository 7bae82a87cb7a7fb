package dev.tailrace.source.sqlserver;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Signal;
import java.time.Duration;
import java.util.Optional;

/// The job that copies the log into the change tables, some seconds after each commit.
final class CaptureJob {
  /// It rests for 5 s between scans by default, and for 20 s in Azure SQL Database.
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private static final String MEND =
      "Start SQL Server Agent, run EXEC sys.sp_cdc_start_job; and look at sys.dm_cdc_errors.";

  private final ChangeTables cdc;
  private final Duration poll;

  CaptureJob(ChangeTables cdc, Duration poll) {
    this.cdc = cdc;
    this.poll = poll;
  }

  /// Why no change arrives, with the mend, if the job is the reason.
  Optional<String> problem() {
    return isStopped(cdc.activity()) ? Optional.of(stopped().getMessage()) : Optional.empty();
  }

  /// Waits until the change tables hold all that has been committed so far.
  void awaitPresent() {
    ChangeTables.Activity seen = cdc.activity();
    long asked = seen.now();
    long firstEmptyEnd = Long.MAX_VALUE;
    // A commit that seems to be in the future is from before the clock was put back.
    while (!(seen.captured() > asked && seen.captured() <= seen.now())
        && !(seen.emptyEnd() <= seen.now()
            && (seen.emptyStart() > asked || seen.emptyEnd() > firstEmptyEnd))) {
      // Empty scans share a row, whose start may be the first one's. Then it takes two ends to be
      // sure.
      firstEmptyEnd =
          seen.emptyEnd() > asked ? Math.min(firstEmptyEnd, seen.emptyEnd()) : firstEmptyEnd;
      // After a restart there is no scan at all for a while.
      boolean late = Math.abs(seen.now() - asked) > PATIENCE.toMillis();
      if (isStopped(seen) && (late || seen.active() > 0)) {
        throw stopped();
      }
      if (late || new Signal().await(poll)) {
        throw cdc.line().passing("the capture job has not caught up with the log");
      }
      seen = cdc.activity();
    }
  }

  private static boolean isStopped(ChangeTables.Activity seen) {
    return seen.now() - seen.active() > PATIENCE.toMillis();
  }

  private Failure stopped() {
    return Failure.passing(
        cdc.line()
            .invalid(
                "the capture job is not running, or keeps failing, so changes wait in the log",
                MEND)
            .getMessage());
  }
}
