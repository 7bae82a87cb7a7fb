package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Machine;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/// Runs what the README and the quick start show, with the test's own addresses in place of theirs.
class ManualIT extends ServiceScenario {
  private final Topic topic = Servers.kafka().newTopic();

  @Test
  void theQuickStartRunsAsWritten() {
    var server = own(new PostgresServer());
    server
        .database("postgres")
        .execute(blocks("docs/quick-start.md", "sql").lines().toArray(String[]::new));
    db = server.database("shop");
    String output = follow("docs/quick-start.md", db.url("cdc", "password"), "", 2);
    assertThat(output).contains("0 fault(s)", "capturing", "No differences.");
    assertThat(db.texts("SELECT id FROM archive")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void theReadmeRunsAsWritten() {
    db.execute(ORDERS);
    follow("README.md", db.url(), "tailrace sql -c 'INSERT INTO orders VALUES (1)'", 1);
    // The build that runs this test stands for the other two.
    assertThat(
            blocks("README.md", "sh")
                .lines()
                .filter(line -> line.startsWith("mvn"))
                .map(line -> line.replaceFirst(" +#.*", "")))
        .containsExactly("mvn -q -Pdemo", "mvn verify", "mvn -q package -DskipTests");
  }

  @Test
  void theDemoPrintsEventsAndALinkToTheConsole() {
    String output =
        Machine.run(
            Machine.java(
                List.of(
                    "-XX:TieredStopAtLevel=1",
                    "-Dfork=" + Integer.getInteger("fork", 0),
                    "-Ddemo.seconds=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    "dev.tailrace.demo.Demo")));
    assertThat(output)
        .contains("/#token=", "dev.tailrace.change.insert", "dev.tailrace.change.update");
  }

  /// Runs a page's commands in one shell, with the service in the background until the events have
  /// come.
  private String follow(String page, String database, String more, int events) {
    Path folder = Machine.folder("manual");
    Path log = folder.resolve("log");
    String script =
        blocks(page, "sh")
            .replaceAll("(?m)^mvn .*", "")
            .replace("$PWD", Path.of("").toAbsolutePath().toString())
            .replace("postgresql://cdc:password@localhost:5432/shop", database)
            .replace("kafka://localhost:9092/orders", topic.url())
            .replaceAll(
                "(?m)^tailrace serve .*",
                "$0 & trap \"kill \\$!; wait\" EXIT\nuntil tailrace status 2>&1 | grep -q capturing; do kill -0 \\$!; done");
    int port = Machine.freePort();
    var builder =
        new ProcessBuilder("sh", "-ec", script + more + "\necho finished; read end")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .putAll(Map.of("QUARKUS_HTTP_PORT", "" + port, "TAILRACE_URL", "http://127.0.0.1:" + port));
    Process shell =
        Machine.start(
            builder, running -> running.descendants().forEach(ProcessHandle::destroyForcibly));
    own(() -> {
      shell.getOutputStream().close();
      shell.waitFor();
    });
    Awaitility.await()
        .atMost(Duration.ofMinutes(3))
        .failFast(() -> assertThat(shell.isAlive()).as(Machine.read(log)).isTrue())
        .until(() -> Machine.read(log).contains("finished") && topic.size() >= events);
    return Machine.read(log);
  }

  private static String blocks(String page, String language) {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Machine.read(Path.of(page)))
        .results()
        .map(block -> block.group(1))
        .collect(Collectors.joining());
  }
}
