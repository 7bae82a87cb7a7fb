package dev.tailrace.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.change.UrlText;
import dev.tailrace.group.SourceSetUp;
import dev.tailrace.postgres.PostgresUrl;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "recover",
    description = "Starts a source again after it has stopped at a gap.",
    footer = "%nIt writes to TAILRACE_DATABASE, or without that asks the service at TAILRACE_URL.")
final class RecoverCommand implements Runnable {
  static final class Choice {
    @Option(
        names = "--resnapshot",
        required = true,
        description =
            "Sends a TRUNCATE and then every row of each table, so that consumers end up right.")
    boolean resnapshot;

    @Option(
        names = "--accept-gap",
        required = true,
        description = "Goes on without what is missing.")
    boolean acceptGap;
  }

  @Parameters(paramLabel = "SOURCE")
  String source = "";

  @ArgGroup(multiplicity = "1")
  Choice choice = new Choice();

  @Override
  public void run() {
    if (System.getenv(Configuration.HOME_VARIABLE) == null) {
      new ApiClient(System.getenv())
          .send(
              "POST",
              "sources/" + UrlText.encode(source) + "/recover",
              JsonNodeFactory.instance.objectNode().put("resnapshot", choice.resnapshot));
    } else {
      PostgresUrl home = Configuration.home(System.getenv());
      Standalone.run(vertx -> {
        SourceSetUp.recover(vertx, home, source, choice.resnapshot);
        return source;
      });
    }
    System.out.println(
        "The source "
            + source
            + (choice.resnapshot
                ? " goes on, and its groups send their tables again."
                : " goes on without what is missing."));
  }
}
