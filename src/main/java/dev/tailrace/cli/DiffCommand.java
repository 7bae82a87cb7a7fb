package dev.tailrace.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.change.Failure;
import dev.tailrace.cli.print.RowFormat;
import dev.tailrace.cli.print.TerminalText;
import dev.tailrace.diff.Diff;
import dev.tailrace.diff.DiffOptions;
import dev.tailrace.diff.Side;
import dev.tailrace.diff.Summary;
import dev.tailrace.settings.InvalidSetting;
import dev.tailrace.settings.Settings;
import dev.tailrace.source.DatabaseUrls;
import dev.tailrace.source.postgres.PostgresDatabaseUrl;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    description =
        "Finds the inserts, updates and deletes that turn OLD into NEW. Exits 0 if they are equal, 1 if they differ, and 2 on an error.",
    footer =
        "%nTables are in TAILRACE_DATABASE by default. Only --group needs the running service.",
    exitCodeOnExecutionException = Tailrace.MISTAKE)
final class DiffCommand implements Callable<Integer> {
  private static final int DIFFERENT = 1;
  private static final Pattern FILE =
      Pattern.compile("(?is)[^\"]*(?:[/\\\\][^\"]*|\\.(?:csv|tsv|txt))");

  static final class Action {
    @Option(names = "--summary", description = "Prints only how many differences there are.")
    boolean summary;

    @Option(names = "--sql", description = "Prints the SQL that turns OLD into NEW.")
    boolean sql;

    @Option(names = "--apply", description = "Turns OLD into NEW, in one transaction.")
    boolean apply;

    @Option(
        names = "--group",
        paramLabel = "NAME",
        description = "Has the service send the differences through a group.")
    @Nullable String group;
  }

  @Parameters(
      index = "0",
      paramLabel = "OLD",
      description =
          "A table or a view, or a CSV file: a name with a slash, or that ends in .csv, .tsv or .txt.")
  String old = "";

  @Parameters(index = "1", paramLabel = "NEW", description = "Likewise.")
  String now = "";

  @Option(names = "--old-database", paramLabel = "URL", description = "Where OLD is.")
  @Nullable String oldDatabase;

  @Option(names = "--new-database", paramLabel = "URL", description = "Where NEW is.")
  @Nullable String newDatabase;

  @Option(
      names = "--old-source",
      paramLabel = "NAME",
      description = "With --group, the source that has OLD.")
  @Nullable String oldSource;

  @Option(
      names = "--new-source",
      paramLabel = "NAME",
      description = "With --group, the source that has NEW.")
  @Nullable String newSource;

  @Option(
      names = "--key",
      split = ",",
      paramLabel = "COLUMN",
      description = "What identifies a row (default: the primary key, or else all columns).")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--ignore",
      split = ",",
      paramLabel = "COLUMN",
      description = "Columns that are not compared.")
  List<String> ignore = new ArrayList<>();

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description = "Compares only the rows that meet this SQL condition.")
  @Nullable String where;

  @Option(
      names = "--tolerance",
      paramLabel = "NUMBER",
      description = "By how much two numbers may differ and still be equal.")
  @Nullable String tolerance;

  @Option(
      names = "--format",
      paramLabel = "table|csv|json",
      description = "json is a line a change, shaped as an event's data.")
  RowFormat format = RowFormat.TABLE;

  @ArgGroup Action action = new Action();

  @Override
  public Integer call() throws InterruptedException {
    ObjectNode request =
        JsonNodeFactory.instance.objectNode().put("where", where).put("tolerance", tolerance);
    key.forEach(request.putArray("key")::add);
    ignore.forEach(request.putArray("ignore")::add);
    var output = new DiffOutput(format);
    try (var progress = new DiffProgress()) {
      DiffOptions options = DiffOptions.read(new Settings(request));
      Summary summary =
          action.group == null
              ? compare(options, output, progress)
              : send(request.put("group", action.group), progress);
      progress.stop();
      if (action.summary || action.apply || action.group != null) {
        output.summary(summary);
      }
      output.flush();
      return summary.total() == 0 ? 0 : DIFFERENT;
    } catch (Failure | InvalidSetting e) {
      // An example holds a user's values.
      throw Failure.invalid(TerminalText.lines(requireNonNull(e.getMessage())));
    } catch (OutOfMemoryError _) {
      // The JVM's own exit code would say that the sides differ.
      throw Failure.invalid(
          "The rows are too large for the heap.\nRaise -Xmx in TAILRACE_JAVA_OPTS.");
    }
  }

  private Summary compare(DiffOptions options, DiffOutput output, DiffProgress progress) {
    if (oldSource != null || newSource != null) {
      throw Failure.invalid(
          "--old-source and --new-source go with --group.\nGive --old-database and --new-database instead.");
    }
    Side before = side(old, oldDatabase, "--old-database");
    Side after = side(now, newDatabase, "--new-database");
    return Standalone.run(vertx -> {
      try (Diff diff = Diff.open(vertx, before, after, options)) {
        if (action.apply) {
          return diff.apply(progress);
        }
        if (action.summary) {
          return diff.run(_ -> {}, progress);
        }
        return action.sql ? output.script(diff, progress) : output.differences(diff, progress);
      }
    });
  }

  private Summary send(ObjectNode request, DiffProgress progress) throws InterruptedException {
    if (oldDatabase != null
        || newDatabase != null
        || FILE.matcher(old).matches()
        || FILE.matcher(now).matches()) {
      throw Failure.invalid(
          "With --group the service reads both sides, so they are tables of its sources.\nName those with --old-source and --new-source.");
    }
    request
        .put("old", old)
        .put("new", now)
        .put("old-source", oldSource)
        .put("new-source", newSource);
    return DiffRequest.run(new ApiClient(System.getenv()), request, progress);
  }

  private static Side side(String name, @Nullable String database, String option) {
    if (FILE.matcher(name).matches()) {
      if (database != null) {
        throw Failure.invalid(
            "%s is a file, and %s is for a table.\nPut a table of that name in double quotes."
                .formatted(name, option));
      }
      return new Side.File(Path.of(name));
    }
    if (database == null) {
      return new Side.Table(new PostgresDatabaseUrl(Configuration.home(System.getenv())), name);
    }
    try {
      return new Side.Table(DatabaseUrls.parse(database), name);
    } catch (Failure failure) {
      throw Failure.invalid(option + ": " + failure.getMessage());
    }
  }
}
