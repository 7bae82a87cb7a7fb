package dev.tailrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/// The packaged service, as a user runs it.
public final class TailraceProcess implements AutoCloseable {

  /// For tests and the demo, where a quick start counts for more than top speed.
  public static final List<String> QUICK = List.of("-Xmx128m", "-XX:TieredStopAtLevel=1");

  /// Nothing but the launcher's own flags.
  public static final List<String> TUNED = List.of();

  /// The distribution as the build leaves it.
  public static final Path DISTRIBUTION = Path.of("target/tailrace").toAbsolutePath();

  public static final String TOKEN = "planted-api-token";

  private static final String JAR =
      Path.of("target/quarkus-app/quarkus-run.jar").toAbsolutePath().toString();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Path folder = Machine.folder("tailrace");
  private final int port = Machine.freePort();
  private final Process process;

  public TailraceProcess(String home, String yaml, List<String> jvmFlags) {
    this(home, yaml, jvmFlags, Map.of());
  }

  public TailraceProcess(
      String home, String yaml, List<String> jvmFlags, Map<String, String> environment) {
    this(launcher(DISTRIBUTION, jvmFlags), home, yaml, environment);
  }

  /// @param program what starts Tailrace, up to the name of the command
  public TailraceProcess(
      ProcessBuilder program, String home, String yaml, Map<String, String> environment) {
    Path config = Machine.write(folder.resolve("tailrace.yaml"), yaml);
    var builder =
        with(program, "serve", "--config", config.toString(), "--port", "" + port)
            .redirectOutput(folder.resolve("stdout").toFile())
            .redirectError(folder.resolve("stderr").toFile());
    builder.environment().put("TAILRACE_DATABASE", home);
    builder.environment().put("TAILRACE_TOKEN", TOKEN);
    builder.environment().putAll(environment);
    process = Machine.start(builder);
  }

  /// A distribution's `bin/tailrace` on this JVM, with flags that override its own.
  public static ProcessBuilder launcher(Path distribution, List<String> jvmFlags, String... words) {
    var builder = new ProcessBuilder(distribution.resolve("bin/tailrace").toString());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("TAILRACE_JAVA_OPTS", String.join(" ", jvmFlags));
    return with(builder, words);
  }

  /// `java -jar`, with no flag and no AOT cache.
  public static ProcessBuilder bareJar() {
    return new ProcessBuilder(Machine.java(List.of("-jar", JAR)));
  }

  private static ProcessBuilder with(ProcessBuilder program, String... words) {
    var command = new ArrayList<>(program.command());
    command.addAll(List.of(words));
    return program.command(command);
  }

  /// A file with one group, named `orders`, on the home database.
  public static String oneGroup(String tables, String destination, String... moreLines) {
    return "groups:\n  orders:\n    tables: [%s]\n    destination: %s\n%s"
        .formatted(tables, destination, String.join("\n", moreLines).indent(4));
  }

  public TailraceProcess awaitReady() {
    awaitUntil("readiness", this::isReady);
    return this;
  }

  public void awaitLog(String text) {
    awaitUntil(text, () -> log().contains(text));
  }

  /// Waits for a condition while the service runs, and fails with its log.
  public void awaitUntil(String what, Callable<Boolean> condition) {
    try {
      Awaitility.await(what)
          .atMost(Duration.ofSeconds(Long.getLong("patience", 90)))
          .pollInterval(Duration.ofMillis(50))
          .failFast(() -> !process.isAlive())
          .until(condition);
    } catch (RuntimeException e) {
      throw new AssertionError(
          "Gave up waiting for " + what + ". The service logged:\n" + log(), e);
    }
  }

  public boolean isReady() {
    try {
      return get("/q/health/ready").statusCode() == 200;
    } catch (IllegalStateException _) {
      return false;
    }
  }

  public HttpResponse<String> get(String path) {
    var request = HttpRequest.newBuilder(URI.create(address() + path)).build();
    return Machine.unchecked(() -> HTTP.send(request, HttpResponse.BodyHandlers.ofString()));
  }

  public ApiCalls api() {
    return new ApiCalls(HTTP, address(), TOKEN);
  }

  /// Runs another command against this service, and returns its exit code and then its output.
  public String command(Map<String, String> environment, String... words) {
    var all = new HashMap<>(environment);
    all.put("TAILRACE_URL", address());
    return run(all, words);
  }

  public static String run(Map<String, String> environment, String... words) {
    var builder = launcher(DISTRIBUTION, QUICK, words).redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process command = Machine.start(builder);
    String output =
        Machine.unchecked(() -> new String(command.getInputStream().readAllBytes(), UTF_8));
    return command.onExit().join().exitValue() + "\n" + output;
  }

  /// @param series a name with its labels, as Prometheus writes it
  public double metric(String series) {
    return get("/q/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .findFirst()
        .orElseThrow();
  }

  public String address() {
    return "http://127.0.0.1:" + port;
  }

  public String log() {
    return Machine.read(folder.resolve("stderr"));
  }

  public String output() {
    return Machine.read(folder.resolve("stdout"));
  }

  public int awaitExit() {
    if (!Machine.unchecked(() -> process.waitFor(Duration.ofSeconds(60)))) {
      throw new AssertionError("The service did not exit. It logged:\n" + log());
    }
    return process.exitValue();
  }

  /// Sends SIGTERM, and waits for the exit.
  public int stop() {
    process.destroy();
    return awaitExit();
  }

  /// @param name such as `STOP`
  public void signal(String name) {
    Machine.signal(process(), name);
  }

  /// Sends SIGKILL.
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public ProcessHandle process() {
    return process.toHandle();
  }
}
