package dev.tailrace.kubernetes;

import static dev.tailrace.testing.Manifests.all;
import static dev.tailrace.testing.Manifests.one;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Manifests;
import io.fabric8.knative.eventing.v1.Broker;
import io.fabric8.knative.eventing.v1.Trigger;
import io.fabric8.knative.eventing.v1beta2.EventType;
import io.fabric8.knative.sources.v1.ContainerSource;
import io.fabric8.knative.sources.v1.SinkBinding;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.kustomize.v1beta1.Kustomization;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.openshift.api.model.monitoring.v1.PodMonitor;
import io.fabric8.openshift.api.model.monitoring.v1.PrometheusRule;
import io.fabric8.openshift.api.model.monitoring.v1.Rule;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ManifestsTest {

  private final Deployment deployment = one(Deployment.class, "base");
  private final PodTemplateSpec pod = deployment.getSpec().getTemplate();

  static Stream<Path> manifests() {
    return Manifests.files().stream().filter(Manifests::isManifest);
  }

  @ParameterizedTest
  @MethodSource("manifests")
  void fitsItsModel(Path file) {
    assertThat(Manifests.parse(Machine.read(file))).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "base/deployment.yaml, readOnlyRootFilesystem, readOnlyRootFileSystem, readOnlyRootFileSystem",
    "base/deployment.yaml, 'replicas: 2', 'replicas: \"2\"', replicas",
    "base/deployment.yaml, maxSurge, maxUnavailable, Duplicate",
    "base/disruption-budget.yaml, policy/v1, policy/v1beta1, policy/v1beta1",
    "base/kustomization.yaml, 'files:', 'file:', file",
    "components/broker/broker.yaml, backoffDelay, backOffDelay, backOffDelay",
    "components/monitoring/alerts.yaml, 'for:', 'during:', during",
    "overlays/container-source/container-source.yaml, 'optional:', 'optinal:', optinal",
    "overlays/eventhubs/pod-label.yaml, '\"true\"', true, Boolean"
  })
  void noticesAMistakeAtAnyDepth(String file, String right, String wrong, String complaint) {
    String mistaken = Machine.read(Manifests.ROOT.resolve(file)).replace(right, wrong);
    assertThatThrownBy(() -> Manifests.parse(mistaken)).hasStackTraceContaining(complaint);
  }

  @Test
  void kustomizationsNameEveryFileAndNoOther() {
    var named = new ArrayList<Path>();
    for (Path file : Manifests.files()) {
      if (file.endsWith("kustomization.yaml")) {
        named.add(file);
        namedBy((Kustomization) Manifests.parse(Machine.read(file)).getFirst())
            .forEach(name -> named.add(file.resolveSibling(name).normalize()));
      }
    }
    assertThat(named).hasSameElementsAs(Manifests.files());
  }

  @Test
  void everySelectorFindsThePodsAndTheirPort() {
    var service = one(Service.class, "base").getSpec();
    var monitor = one(PodMonitor.class, "components").getSpec();
    assertThat(
            List.of(
                deployment.getSpec().getSelector().getMatchLabels(),
                one(PodDisruptionBudget.class, "base").getSpec().getSelector().getMatchLabels(),
                service.getSelector(),
                monitor.getSelector().getMatchLabels()))
        .containsOnly(pod.getMetadata().getLabels());
    Container container = Manifests.container();
    assertThat(
            List.of(
                service.getPorts().getFirst().getTargetPort().getStrVal(),
                monitor.getPodMetricsEndpoints().getFirst().getPort(),
                container.getStartupProbe().getHttpGet().getPort().getStrVal(),
                container.getLivenessProbe().getHttpGet().getPort().getStrVal(),
                container.getReadinessProbe().getHttpGet().getPort().getStrVal()))
        .containsOnly(container.getPorts().getFirst().getName());
  }

  @Test
  void theContainerSourceRunsTheDeploymentsPod() {
    pod.getSpec().setTopologySpreadConstraints(List.of());
    assertThat(one(ContainerSource.class, "overlays").getSpec().getTemplate()).isEqualTo(pod);
  }

  @Test
  void knativesObjectsMeetAtTheBroker() {
    String broker = one(Broker.class, "components").getMetadata().getName();
    var binding = one(SinkBinding.class, "overlays").getSpec();
    assertThat(binding.getSubject().getName()).isEqualTo(deployment.getMetadata().getName());
    assertThat(
            List.of(
                binding.getSink().getRef().getName(),
                one(ContainerSource.class, "overlays").getSpec().getSink().getRef().getName(),
                one(Trigger.class, "components").getSpec().getBroker()))
        .containsOnly(broker);
    assertThat(all(EventType.class, "components"))
        .extracting(type -> type.getSpec().getReference().getName())
        .containsOnly(broker);
  }

  @Test
  void theManualSaysWhatToDoAboutEachAlert() {
    var rules = one(PrometheusRule.class, "components").getSpec().getGroups().getFirst().getRules();
    assertThat(
            Pattern.compile("(?m)(?<=^\\| `)Tailrace\\w+")
                .matcher(Machine.read(Path.of("docs/kubernetes.md")))
                .results()
                .map(MatchResult::group))
        .containsExactlyElementsOf(rules.stream().map(Rule::getAlert).toList());
  }

  /// A folder stands for its own kustomization, and a generator's `key=file` for the file.
  private static Stream<String> namedBy(Kustomization kustomization) {
    return Stream.of(
            kustomization.getResources().stream(),
            kustomization.getComponents().stream(),
            kustomization.getConfigurations().stream(),
            kustomization.getPatches().stream().map(patch -> patch.getPath()),
            kustomization.getConfigMapGenerator().stream().flatMap(map -> map.getFiles().stream()))
        .flatMap(names -> names)
        .map(name -> name.substring(name.indexOf('=') + 1))
        .map(name -> name.startsWith("../") ? name + "/kustomization.yaml" : name);
  }
}
