package dev.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Manifests;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The file for Knative needs `K_SINK` in the real environment, so `KubernetesIT` serves that one.
class OverlayConfigurationTest {

  @ParameterizedTest
  @CsvSource({"base, 0", "overlays/kafka, 1", "overlays/eventhubs, 1"})
  void acceptsTheFileWithOnlyTheVariablesThatItsPodHas(String folder, int groups) {
    Configuration configuration =
        Configuration.load(
            Manifests.ROOT.resolve(folder).resolve("tailrace.yaml"), environment(folder));
    assertThat(configuration.declared().groups()).hasSize(groups);
    assertThat(configuration.token()).isEqualTo("token");
    assertThat(configuration.masterKey()).isEqualTo("master-key");
  }

  /// Each Secret's value is its key, apart from the database's URL.
  private static Map<String, String> environment(String folder) {
    var variables = new HashMap<String, String>();
    Stream.of("base", folder)
        .map(place -> Manifests.one(Deployment.class, place).getSpec().getTemplate().getSpec())
        .filter(Objects::nonNull)
        .map(PodSpec::getContainers)
        .flatMap(containers -> containers.getFirst().getEnv().stream())
        .forEach(variable -> {
          String key = variable.getValueFrom().getSecretKeyRef().getKey();
          variables.put(
              variable.getName(), key.equals("database") ? "postgresql://cdc@127.0.0.1/shop" : key);
        });
    return variables;
  }
}
