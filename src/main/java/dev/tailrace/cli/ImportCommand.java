package dev.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tailrace.importer.ImportedConnector;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description =
        "Prints a Debezium connector's configuration as Tailrace's YAML, and lists each setting that it could not carry over.",
    footer =
        "%nExits 1 if a setting is unresolved. The YAML then does not start until it is edited.")
final class ImportCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "The connector's JSON or properties file.")
  @Nullable Path file;

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      description = "The worker's bootstrap.servers.")
  @Nullable String brokers;

  @Override
  public Integer call() {
    var connector = ImportedConnector.read(requireNonNull(file), brokers);
    // The file is read as UTF-8, whatever the terminal's character set is.
    System.out.writeBytes(connector.yaml().getBytes(UTF_8));
    System.out.flush();
    connector.report().forEach(System.err::println);
    if (!connector.isResolved()) {
      System.err.println(
          "The file does not start as it is. Settle each UNRESOLVED setting, then delete the key that lists them.");
    }
    return connector.isResolved() ? 0 : 1;
  }
}
