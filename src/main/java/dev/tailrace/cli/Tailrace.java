package dev.tailrace.cli;

import dev.tailrace.change.Failure;
import io.quarkus.runtime.annotations.QuarkusMain;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/// The entry point. Only `serve` starts Quarkus.
@QuarkusMain
@Command(
    name = "tailrace",
    description = "Streams a database's committed row changes as CloudEvents.",
    subcommands = {
      ServeCommand.class,
      SqlCommand.class,
      DiffCommand.class,
      StatusCommand.class,
      DoctorCommand.class,
      SnapshotCommand.class,
      RecoverCommand.class,
      ImportCommand.class,
      WarmUpCommand.class
    })
public final class Tailrace {

  /// The exit code for a mistake that the user has to mend, as for a wrong option.
  static final int MISTAKE = CommandLine.ExitCode.USAGE;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  public static void main(String... arguments) {
    System.exit(
        new CommandLine(new Tailrace())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((error, command, _) -> {
              if (!(error instanceof Failure)) {
                throw error;
              }
              command.getErr().println(error.getMessage());
              return MISTAKE;
            })
            .execute(arguments));
  }
}
