package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Machine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/// The smoke test that src/main/container/build-native runs.
@EnabledIfSystemProperty(
    named = "tailrace.binary",
    matches = ".+",
    disabledReason = "It needs a native binary.")
class NativeBinaryIT extends PackageScenario {

  @Test
  void showsHelpAndStreamsAChange() {
    String binary = System.getProperty("tailrace.binary");
    assertThat(Machine.run(List.of(binary, "--help"))).contains("serve", "diff");
    assertStreamsToKafka(new ProcessBuilder(binary));
  }
}
