package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.TailraceProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Builds the JVM image and runs it. No registry is asked: the base is made of this machine's own
/// shell and C library, and the JDK is the one that runs the test.
class ImageIT extends PackageScenario {

  private static final String BASE =
      """
      mkdir -p "$1/bin" "$1/usr/lib" && mkdir -m 1777 "$1/tmp"
      for tool in sh readlink mv rm find; do cp "$(command -v $tool)" "$1/bin"; done
      ldd "$1"/bin/* "$2/bin/java" "$2/lib/server/libjvm.so" | grep -o '[[:space:]]/[^ ]*' |
        sort -u | grep -vF "$2" | xargs cp --parents -L -t "$1"
      cp --parents -t "$1" "$(readlink -f "$2/lib/security/cacerts")"
      """;

  private final Path folder = Machine.folder("image");

  @Test
  void streamsAChangeAsAUserWhoCanWriteOnlyToTmp() {
    assumeTrue(
        Files.isExecutable(Path.of("/usr/bin/buildah"))
            && System.getProperty("user.name").equals("root"),
        "The image is left out: building it takes buildah, run as root.");
    own(() -> Machine.delete(folder));
    String container = build();
    JsonNode image =
        Json.parse(Machine.run(buildah("inspect", "--type", "image", "tailrace")))
            .at("/OCIv1/config");
    assertThat(image.get("User").asText()).isEqualTo("65532:65532");
    assertThat(image.get("Cmd")).hasToString("[\"serve\",\"--host\",\"0.0.0.0\"]");
    String launcher = image.at("/Entrypoint/0").asText();

    assertThat(
            inside(
                container,
                "find /opt /bin /usr /tmp -prune -writable; find /opt -writable ! -type l"))
        .isEqualToIgnoringNewLines("/tmp");
    assertThat(inside(container, "TAILRACE_JAVA_OPTS=-Xlog:class+load tailrace --help"))
        .contains("dev.tailrace.cli.Tailrace source: shared");

    // The folder above holds the configuration file.
    Path files = folder.getParent();
    var program =
        new ProcessBuilder(
            buildah(
                "run",
                "--isolation=chroot",
                "--volume=" + files + ":" + files + ":ro",
                "--env=TAILRACE_DATABASE=" + db.url(),
                "--env=TAILRACE_TOKEN=" + TailraceProcess.TOKEN,
                container,
                "--",
                launcher));
    assertStreamsToKafka(program);
  }

  private String build() {
    String jdk = System.getProperty("java.home");
    String files = folder.resolve("base").toString();
    Machine.run(List.of("sh", "-ec", BASE, "sh", files, jdk));
    Machine.run(buildah("from", "--name=base", "scratch"));
    Machine.run(buildah("copy", "base", files, "/"));
    Machine.run(buildah("config", "--env=JAVA_HOME=/jdk", "base"));
    Machine.run(buildah("commit", "base", "base"));
    Machine.run(
        buildah(
            "build",
            "--isolation=chroot",
            "--pull-never",
            "--volume=" + jdk + ":/jdk:ro",
            "--build-arg=JDK=base",
            "--build-arg=BASE=base",
            "--file=" + Path.of("src/main/container/Containerfile").toAbsolutePath(),
            "--tag=tailrace",
            TailraceProcess.DISTRIBUTION.toString()));
    Machine.run(buildah("from", "--pull-never", "--name=service", "tailrace"));
    return "service";
  }

  private String inside(String container, String script) {
    return Machine.run(buildah("run", "--isolation=chroot", container, "--", "sh", "-c", script));
  }

  /// With a store of its own, so that nothing is left in the machine's.
  private List<String> buildah(String... words) {
    return Stream.concat(
            Stream.of(
                "buildah",
                "--storage-driver=vfs",
                "--root=" + folder.resolve("store"),
                "--runroot=" + folder.resolve("state")),
            Stream.of(words))
        .toList();
  }
}
