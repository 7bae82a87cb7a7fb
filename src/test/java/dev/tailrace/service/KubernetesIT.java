package dev.tailrace.service;

import static dev.tailrace.testing.Manifests.all;
import static dev.tailrace.testing.Manifests.one;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.HttpSink;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Manifests;
import dev.tailrace.testing.TailraceProcess;
import io.fabric8.knative.eventing.v1.Trigger;
import io.fabric8.knative.eventing.v1beta2.EventType;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.openshift.api.model.monitoring.v1.PodMonitor;
import io.fabric8.openshift.api.model.monitoring.v1.PrometheusRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/// What the manifests expect of the service, against the service itself with Knative's file.
class KubernetesIT extends ServiceScenario {

  /// Prometheus adds these to whatever it scrapes.
  private static final Set<String> TARGET_LABELS = Set.of("namespace", "pod", "job");

  @Test
  void offersTheProbesEventsAndMetricsThatTheManifestsName() {
    db.execute(ORDERS, "INSERT INTO orders VALUES (1, 'old')");
    Set<String> types = ConcurrentHashMap.newKeySet();
    HttpSink broker =
        own(
            new HttpSink(request -> {
              types.add(request.headers().get("ce-type"));
              request.answer(202);
            }));
    TailraceProcess service =
        serve(
            Machine.read(Manifests.ROOT.resolve("components/broker/tailrace.yaml")),
            Map.of("K_SINK", broker.url("/"), "K_CE_OVERRIDES", ""));

    assertProbesAnswer(service);
    assertEventTypesAreSent(service, types);
    assertQueriesFindTheirSeries(service);
    assertScrapedWhileUnready(service);
  }

  private static void assertProbesAnswer(TailraceProcess service) {
    Container container = Manifests.container();
    assertThat(probe(service, container.getStartupProbe())).isEqualTo(200);
    assertThat(probe(service, container.getLivenessProbe())).isEqualTo(200);
    assertThat(probe(service, container.getReadinessProbe())).isEqualTo(200);
  }

  private void assertEventTypesAreSent(TailraceProcess service, Set<String> sent) {
    assertThat(service.command(WITH_TOKEN, "snapshot", "orders")).startsWith("0\n");
    service.awaitUntil("the snapshot", () -> !sent.isEmpty());
    db.execute(
        "INSERT INTO orders VALUES (2, 'new')",
        "UPDATE orders SET note = 'changed'",
        "DELETE FROM orders WHERE id = 1",
        "TRUNCATE orders");
    service.awaitUntil("five kinds of event", () -> sent.size() >= 5);
    assertThat(all(EventType.class, "components"))
        .extracting(type -> type.getSpec().getType())
        .containsExactlyInAnyOrderElementsOf(sent);
    assertThat(one(Trigger.class, "components").getSpec().getFilter().getAttributes().get("type"))
        .isIn(sent);
  }

  private static void assertQueriesFindTheirSeries(TailraceProcess service) {
    List<String> series = scrape(service).lines().toList();
    for (String query : queries()) {
      assertThat(metricsIn(query)).as(query).isNotEmpty();
      for (String metric : metricsIn(query)) {
        assertThat(series.stream().filter(line -> line.matches(metric + "[{ ].*")))
            .as("%s, in %s", metric, query)
            .isNotEmpty()
            .allSatisfy(
                line -> assertThat(matches("(\\w+)=\"", line)).containsAll(labelsIn(query)));
      }
    }
  }

  /// A source that has stopped must raise its alert, and must not have its pod restarted.
  private void assertScrapedWhileUnready(TailraceProcess service) {
    Container container = Manifests.container();
    db.execute(
        "DROP PUBLICATION " + db.text("SELECT pubname FROM pg_publication"),
        "INSERT INTO orders VALUES (3, 'lost')");
    service.awaitUntil("unreadiness", () -> probe(service, container.getReadinessProbe()) == 503);
    assertThat(probe(service, container.getLivenessProbe())).isEqualTo(200);
    assertThat(scrape(service)).contains("tailrace_source_up{source=\"main\"} 0");
  }

  private static int probe(TailraceProcess service, Probe probe) {
    return service.get(probe.getHttpGet().getPath()).statusCode();
  }

  private static String scrape(TailraceProcess service) {
    var monitor = one(PodMonitor.class, "components").getSpec();
    return service.get(monitor.getPodMetricsEndpoints().getFirst().getPath()).body();
  }

  /// Those of the alerts, the dashboard's panels and its variables.
  private static List<String> queries() {
    String dashboard = Machine.read(Manifests.ROOT.resolve("components/monitoring/dashboard.json"));
    var queries = new ArrayList<>(Json.parse(dashboard).findValuesAsText("expr"));
    assertThat(queries).isNotEmpty();
    queries.addAll(matches("label_values\\((\\w+),", dashboard));
    one(PrometheusRule.class, "components").getSpec().getGroups().stream()
        .flatMap(group -> group.getRules().stream())
        .forEach(rule -> queries.add(rule.getExpr().getStrVal()));
    return queries;
  }

  /// Without its labels and ranges, a query's every name that is not a function's is a metric's.
  private static List<String> metricsIn(String query) {
    String bare = query.replaceAll(" by \\(.*?\\) |\\{.*?}|\\[.*?]", "");
    return matches("\\b([a-zA-Z_]\\w*+)(?!\\()", bare);
  }

  /// The service's own labels that a query groups or selects by.
  private static List<String> labelsIn(String query) {
    var labels = new ArrayList<>(matches("(\\w+)=\"", query));
    matches("by \\((.*?)\\)", query).forEach(list -> labels.addAll(matches("(\\w+)", list)));
    labels.removeAll(TARGET_LABELS);
    return labels;
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
