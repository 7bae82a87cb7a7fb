package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tailrace.testing.Machine;
import dev.tailrace.testing.TailraceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/// The archive, unpacked away from the build.
class DistributionIT extends PackageScenario {

  private static Path home;

  private record Outcome(int exitCode, String output, String errors) {}

  @BeforeAll
  static void unpack() throws IOException {
    assumeFalse("false".equals(System.getProperty("tailrace.aot")), "No archive was built.");
    home = Machine.folder("with a space");
    try (var archives = Files.newDirectoryStream(Path.of("target"), "tailrace-*.tar.gz")) {
      String archive = archives.iterator().next().toString();
      Machine.run(List.of("tar", "xzf", archive, "-C", home.toString(), "--strip-components=1"));
    }
  }

  @AfterAll
  static void delete() {
    if (home != null) {
      Machine.delete(home);
    }
  }

  @Test
  void streamsAChangeToKafka() {
    var service = assertStreamsToKafka(TailraceProcess.launcher(home, List.of()));

    assertThat(service.process().info().command().orElseThrow()).endsWith("/java");
    assertThat(home.resolve("README.md")).isNotEmptyFile();
    assertThat(home.resolve("LICENSE")).isNotEmptyFile();
  }

  @Test
  void startsFromTheShippedCacheThroughLinks() throws IOException {
    Path links = Machine.folder("links");
    Files.createSymbolicLink(links.resolve("absolute"), home.resolve("bin/tailrace"));
    Files.createSymbolicLink(links.resolve("relative"), Path.of("absolute"));
    var command =
        help("-Xlog:class+load").command("./relative", "--help").directory(links.toFile());

    assertThat(run(command).output()).contains("dev.tailrace.cli.Tailrace source: shared");
  }

  @Test
  void runsSilentlyWithoutACacheThatDoesNotFit() throws IOException {
    Outcome expected = run(help());
    assertThat(expected.output()).startsWith("Usage: tailrace");
    assertThat(expected.errors()).isEmpty();
    assertThat(run(help("-XX:-UseCompactObjectHeaders"))).isEqualTo(expected);

    Path jar = home.resolve("lib/quarkus/generated-bytecode.jar");
    FileTime built = Files.getLastModifiedTime(jar);
    Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
    try {
      assertThat(run(help())).isEqualTo(expected);
      assertThat(run(help("-Xlog:class+load")).output())
          .contains("dev.tailrace.cli.Tailrace source: file:");
    } finally {
      Files.setLastModifiedTime(jar, built);
    }
  }

  @Test
  void keepsTheJvmsWarningsOffTheStandardOutput() {
    Outcome outcome = run(help("-Xms32m", "-Xmx256m", "-Xmn64m", "-XX:AOTMode=off"));

    assertThat(outcome.output()).startsWith("Usage: tailrace");
    assertThat(outcome.errors()).contains("[warning]");
  }

  @Test
  void letsTheUserChooseTheHeapAndTheCollector() {
    var flags = List.of("-Xmx300m", "-XX:+UseG1GC", "-Xlog:gc+init");

    assertThat(run(TailraceProcess.launcher(home, flags, "serve", "--help")).output())
        .contains("Heap Max Capacity: 300M", "Heap Region Size");
  }

  @Test
  void refusesAnOlderJava() throws IOException {
    Path old = Machine.folder("java");
    Path java = Files.createDirectory(old.resolve("bin")).resolve("java");
    Machine.write(java, "#!/bin/sh\necho 'openjdk version \"21.0.5\" 2024-10-15' >&2\n");
    assertThat(java.toFile().setExecutable(true)).isTrue();
    ProcessBuilder command = help();
    command.environment().put("JAVA_HOME", old.toString());

    assertThat(run(command).errors()).contains("needs Java 25", "is 21.0.5.");
    Machine.write(old.resolve("release"), "JAVA_VERSION=\"1.8.0_432\"\n");
    assertThat(run(command).errors()).contains("needs Java 25", "is 1.8.0_432.");
    assertThat(run(command).exitCode()).isEqualTo(2);
  }

  private static ProcessBuilder help(String... jvmFlags) {
    return TailraceProcess.launcher(home, List.of(jvmFlags), "--help");
  }

  private static Outcome run(ProcessBuilder command) {
    Path folder = Machine.folder("command");
    Path output = folder.resolve("stdout");
    Path errors = folder.resolve("stderr");
    Process process =
        Machine.start(command.redirectOutput(output.toFile()).redirectError(errors.toFile()));
    return new Outcome(
        process.onExit().join().exitValue(), Machine.read(output), Machine.read(errors));
  }
}
