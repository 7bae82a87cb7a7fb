package dev.tailrace.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/// The short run. `-Dfaults=500` makes it the long one, and `-Dseed` another.
class FaultsIT {
  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS) // Each wait has its own limit.
  void keepsItsGuaranteesThroughFaults() {
    var kinds = EnumSet.allOf(Fault.class);
    int faults = Integer.getInteger("faults", kinds.size());
    try (var run = new FaultRun(Long.getLong("seed", 1))) {
      run.inflict(faults, kinds);

      assertThat(run.check())
          .as("violations; the replicas' logs are in target/faults.log")
          .isEmpty();
    }
  }
}
