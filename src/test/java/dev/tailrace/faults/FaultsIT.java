package dev.tailrace.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import org.junit.jupiter.api.Test;

/// The short run. `-Dfaults=500` makes it the long one, and `-Dseed` another.
class FaultsIT {
  @Test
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
