package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Json;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import java.util.Map;

/// A test of one of the forms in which Tailrace is shipped.
abstract class PackageScenario extends ServiceScenario {

  /// The filter and the compression bring in libraries that a package could have left out.
  TailraceProcess assertStreamsToKafka(ProcessBuilder program) {
    db.execute(ORDERS);
    Topic topic = Servers.kafka().newTopic();
    String yaml =
        TailraceProcess.oneGroup(
            "public.orders", topic.url(), "table-options: {public.orders: {filter: row.id > 1}}");
    var service = own(new TailraceProcess(program, db.url(), yaml, Map.of()));
    // A container's processes would outlive the program that started them.
    own(() -> service.process().descendants().toList().forEach(ProcessHandle::destroyForcibly));
    service.awaitReady();
    db.execute("INSERT INTO orders VALUES (1, 'left out'), (2, 'shipped')");

    service.awaitUntil("the change", () -> topic.size() > 0);

    topic.forEach(record ->
        assertThat(Json.parse(record.value()).at("/data/after/note").asText())
            .isEqualTo("shipped"));
    assertThat(service.api().ok("GET groups/orders").path("name").asText()).isEqualTo("orders");
    assertThat(service.output()).isEmpty();
    assertThat(service.log()).doesNotContainIgnoringCase("warn").doesNotContain("ERROR");
    return service;
  }
}
