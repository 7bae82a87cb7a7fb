package dev.tailrace.testing;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;

/// Real Debezium on Kafka Connect in standalone mode, in a process with its own libraries.
public final class Debezium implements AutoCloseable {
  private static final String CLASS_PATH = resolve();

  /// The connector's settings, and the worker's. They may be changed before a start.
  public final Map<String, String> connector = new TreeMap<>();

  public final Map<String, String> worker = new TreeMap<>();

  private final Path folder = Machine.folder("debezium");
  private Process process;

  /// It sends no existing rows, and its topics are `name.schema.table`.
  public Debezium(String name, AnyDatabase database, String tables, KafkaBroker kafka) {
    URI url = URI.create(database.url());
    String[] login = url.getUserInfo().split(":", 2);
    worker.putAll(
        Map.of(
            "bootstrap.servers", kafka.address(),
            "listeners", "http://127.0.0.1:" + Machine.freePort(),
            "offset.storage.file.filename", folder.resolve("offsets").toString(),
            "plugin.discovery", "service_load",
            "key.converter", "org.apache.kafka.connect.json.JsonConverter",
            "value.converter", "org.apache.kafka.connect.json.JsonConverter",
            "key.converter.schemas.enable", "false",
            "value.converter.schemas.enable", "false"));
    connector.putAll(
        Map.of(
            "name",
            name,
            "topic.prefix",
            name,
            "table.include.list",
            tables,
            "snapshot.mode",
            "no_data",
            "database.hostname",
            url.getHost(),
            "database.port",
            "" + url.getPort(),
            "database.user",
            login[0],
            "database.password",
            login[1]));
    connector.putAll(
        database instanceof TestDatabase postgres
            ? Map.of(
                "connector.class",
                "io.debezium.connector.postgresql.PostgresConnector",
                "plugin.name",
                "pgoutput",
                "slot.name",
                name,
                "publication.name",
                name,
                "database.dbname",
                postgres.name())
            : Map.of(
                "connector.class",
                "io.debezium.connector.mariadb.MariaDbConnector",
                "database.server.id",
                "" + Machine.freePort(),
                "database.include.list",
                database.schema(),
                "snapshot.locking.mode",
                "none",
                "schema.history.internal.kafka.bootstrap.servers",
                kafka.address(),
                "schema.history.internal.kafka.topic",
                name + "-history"));
  }

  public ProcessHandle start(List<String> jvmFlags) {
    var arguments = new ArrayList<>(jvmFlags);
    arguments.addAll(
        List.of(
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            CLASS_PATH,
            "org.apache.kafka.connect.cli.ConnectStandalone",
            file("worker", worker),
            file("connector", connector)));
    process =
        Machine.start(
            new ProcessBuilder(Machine.java(arguments))
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile()));
    return process.toHandle();
  }

  /// Starts it, and waits until it reads a database's log.
  public Debezium startReading(AnyDatabase database) {
    start(KafkaBroker.QUICK);
    String readers =
        database instanceof TestDatabase
            ? "SELECT count(*) FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid WHERE slot_name = '"
                + connector.get("slot.name")
                + "' AND state <> 'startup'"
            : "SELECT count(*) FROM information_schema.processlist WHERE command = 'Binlog Dump' AND id > "
                + database.number("SELECT connection_id()");
    try {
      Awaitility.await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(250))
          .failFast(() -> !process.isAlive() || log().contains("Task is being killed"))
          .until(() -> database.number(readers) > 0);
    } catch (RuntimeException e) {
      throw new AssertionError(log(), e);
    }
    return this;
  }

  /// Otherwise its next start would begin at the log's end.
  public Debezium awaitOffsets() {
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> folder.resolve("offsets").toFile().length() > 0);
    return this;
  }

  /// Lets it store its offsets.
  public void stop() {
    process.destroy();
    process.onExit().join();
  }

  @Override
  public void close() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  private String log() {
    return Machine.read(folder.resolve("log"));
  }

  private String file(String name, Map<String, String> settings) {
    return Machine.write(
            folder.resolve(name + ".properties"),
            settings.entrySet().stream()
                .map(each -> each.getKey() + "=" + each.getValue().replace("\\", "\\\\"))
                .collect(Collectors.joining("\n")))
        .toString();
  }

  private static String resolve() {
    Path file = Machine.folder("debezium").resolve("class-path");
    Machine.run(
        List.of(
            Machine.program("mvn").orElseThrow().toString(),
            "-B",
            "-q",
            "-f",
            "src/bench/debezium/pom.xml",
            "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath",
            "-Dmdep.outputFile=" + file));
    return Machine.read(file).strip();
  }
}
