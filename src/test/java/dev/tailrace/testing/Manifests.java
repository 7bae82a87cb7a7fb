package dev.tailrace.testing;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.type.LogicalType;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.knative.eventing.v1.Broker;
import io.fabric8.knative.eventing.v1.Trigger;
import io.fabric8.knative.eventing.v1beta2.EventType;
import io.fabric8.knative.sources.v1.ContainerSource;
import io.fabric8.knative.sources.v1.SinkBinding;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.kustomize.v1beta1.Kustomization;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.openshift.api.model.monitoring.v1.PodMonitor;
import io.fabric8.openshift.api.model.monitoring.v1.PrometheusRule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/// The files under `kubernetes/`, as typed models. A field that a model lacks is an error.
public final class Manifests {

  public static final Path ROOT = Path.of("kubernetes");

  private static final Map<String, Class<?>> MODELS =
      Map.ofEntries(
          Map.entry("v1 Service", Service.class),
          Map.entry("v1 ServiceAccount", ServiceAccount.class),
          Map.entry("apps/v1 Deployment", Deployment.class),
          Map.entry("policy/v1 PodDisruptionBudget", PodDisruptionBudget.class),
          Map.entry("eventing.knative.dev/v1 Broker", Broker.class),
          Map.entry("eventing.knative.dev/v1 Trigger", Trigger.class),
          Map.entry("eventing.knative.dev/v1beta2 EventType", EventType.class),
          Map.entry("sources.knative.dev/v1 SinkBinding", SinkBinding.class),
          Map.entry("sources.knative.dev/v1 ContainerSource", ContainerSource.class),
          Map.entry("monitoring.coreos.com/v1 PodMonitor", PodMonitor.class),
          Map.entry("monitoring.coreos.com/v1 PrometheusRule", PrometheusRule.class),
          Map.entry("kustomize.config.k8s.io/v1beta1 Kustomization", Kustomization.class),
          Map.entry("kustomize.config.k8s.io/v1alpha1 Component", Kustomization.class));

  private static final YAMLMapper YAML =
      YAMLMapper.builder()
          .annotationIntrospector(new NoAdditionalProperties())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_IGNORED_PROPERTIES)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .withCoercionConfig(
              LogicalType.Textual,
              text ->
                  text.setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail)
                      .setCoercion(CoercionInputShape.Integer, CoercionAction.Fail))
          .build();

  /// The models gather unknown fields in `additionalProperties`. This closes that way at every
  /// level, so such a field fails the reading and the maps stay empty.
  private static final class NoAdditionalProperties extends JacksonAnnotationIntrospector {
    @Override
    public Boolean hasAnySetter(Annotated member) {
      return false;
    }

    @Override
    public JsonIgnoreProperties.Value findPropertyIgnoralByName(
        MapperConfig<?> config, Annotated type) {
      return JsonIgnoreProperties.Value.empty();
    }
  }

  private Manifests() {}

  public static List<Path> files() {
    try (var all = Files.walk(ROOT)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// A model for each document in the text.
  public static List<Object> parse(String yaml) {
    return Machine.unchecked(
            () -> YAML.readerFor(ObjectNode.class).<ObjectNode>readValues(yaml).readAll())
        .stream()
        .map(Manifests::model)
        .toList();
  }

  /// Every object of a kind in a file, or in a folder and below it.
  public static <T> List<T> all(Class<T> kind, String place) {
    return files().stream()
        .filter(file -> file.startsWith(ROOT.resolve(place)) && isManifest(file))
        .flatMap(file -> parse(Machine.read(file)).stream())
        .filter(kind::isInstance)
        .map(kind::cast)
        .toList();
  }

  public static <T> T one(Class<T> kind, String place) {
    List<T> found = all(kind, place);
    if (found.size() != 1) {
      throw new AssertionError(place + " has " + found.size() + " of " + kind.getSimpleName());
    }
    return found.getFirst();
  }

  /// The base's container.
  public static Container container() {
    return one(Deployment.class, "base")
        .getSpec()
        .getTemplate()
        .getSpec()
        .getContainers()
        .getFirst();
  }

  /// The other files are Tailrace's own, Grafana's, and a setting of Kustomize that has no model.
  public static boolean isManifest(Path file) {
    return !List.of("tailrace.yaml", "dashboard.json", "name-references.yaml")
        .contains(file.getFileName().toString());
  }

  private static Object model(ObjectNode document) {
    // This is an order to Kustomize, and no field of the object.
    if (document.get("$patch") instanceof JsonNode order && order.asText().equals("delete")) {
      document.remove("$patch");
    }
    String kind = document.path("apiVersion").asText() + " " + document.path("kind").asText();
    if (!MODELS.containsKey(kind)) {
      throw new IllegalArgumentException("There is no model of " + kind);
    }
    return YAML.convertValue(document, MODELS.get(kind));
  }
}
