package dev.tailrace.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.TableName;
import dev.tailrace.group.DeadLetterReport;
import dev.tailrace.group.GroupReport;
import dev.tailrace.group.Groups;
import dev.tailrace.group.SnapshotReport;
import dev.tailrace.group.SourceViews;
import dev.tailrace.group.Tail;
import dev.tailrace.monitor.Journal;
import dev.tailrace.monitor.Trend;
import dev.tailrace.service.Instance;
import dev.tailrace.service.Overview;
import dev.tailrace.task.TaskOutline;
import io.quarkus.qute.TemplateInstance;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Locale;

/// Gathers what each page shows. A page's template is `templates/Pages/NAME.html`.
record Pages(Instance instance, Journal journal, Frame frame) {
  private static final int ROWS = 100;

  /// @param key see [Pass#formKey]
  public record Frame(String path, String key) {}

  public record Logged(Instant time, String kind, String subject, String message) {}

  public record StreamRow(
      String name, String table, String mode, String state, Instant staleAfter, String reason) {}

  public record Letters(GroupReport group, List<DeadLetterReport> letters) {}

  record SignIn(String back, boolean refused) implements TemplateInstance {}

  record Trouble(String message) implements TemplateInstance {}

  record Home(
      Frame frame, Overview.Report report, List<Chart> charts, long backlog, long deadLetters)
      implements TemplateInstance {}

  record Group(
      Frame frame,
      GroupReport group,
      List<Chart> charts,
      List<Tail.Entry> changes,
      List<SnapshotReport> snapshots,
      String definition)
      implements TemplateInstance {}

  record DeadLetters(Frame frame, List<Letters> groups) implements TemplateInstance {}

  record Streams(Frame frame, List<StreamRow> streams) implements TemplateInstance {}

  record Tasks(Frame frame, List<TaskGraph> graphs, List<TaskOutline.Past> runs)
      implements TemplateInstance {}

  record Task(Frame frame, TaskOutline task, TaskGraph graph, List<TaskOutline.Past> runs)
      implements TemplateInstance {}

  record Errors(Frame frame, List<Logged> errors) implements TemplateInstance {}

  TemplateInstance overview() {
    List<SourceViews.View> views = instance.overview().views();
    Overview.Report report = instance.overview().report(views);
    return new Home(
        frame,
        report,
        Chart.of(
            views.stream()
                .map(SourceViews.View::trend)
                .reduce(Trend.Series.NONE, Trend.Series::with)),
        report.groups().stream().mapToLong(GroupReport::backlogEvents).sum(),
        report.groups().stream().mapToLong(GroupReport::deadLetters).sum());
  }

  TemplateInstance group(String name) {
    GroupReport group = instance.groups().get(name);
    Groups.Live live = instance.groups().watch(name);
    return new Group(
        frame,
        group,
        Chart.of(live.trend()),
        live.changes(),
        instance.snapshots().list(name),
        group.definition().toPrettyString());
  }

  TemplateInstance deadLetters() {
    return new DeadLetters(
        frame,
        instance.overview().groups().stream()
            .filter(group -> group.deadLetters() > 0)
            .map(group -> new Letters(group, instance.groups().deadLetters(group.name(), 0, ROWS)))
            .toList());
  }

  TemplateInstance streams() {
    return new Streams(
        frame,
        instance.streams().all().stream()
            .map(row ->
                new StreamRow(
                    new TableName(row.path("schema_name").asText(), row.path("name").asText())
                        .toString(),
                    row.path("table_name").asText(),
                    row.path("mode").asText().equals("DEFAULT") ? "Net changes" : "Append only",
                    row.path("stale").asBoolean()
                        ? "stale"
                        : row.path("has_data").asBoolean() ? "has changes" : "consumed",
                    time(row, "stale_after"),
                    row.path("invalid_reason").asText()))
            .toList());
  }

  TemplateInstance tasks() {
    return new Tasks(
        frame,
        TaskGraph.all(instance.tasks().outlines()),
        instance.tasks().latestRuns(null, ROWS / 4));
  }

  TemplateInstance task(String id) {
    List<TaskOutline> all = instance.tasks().outlines();
    TaskOutline task = find(all, id);
    return new Task(
        frame,
        task,
        TaskGraph.all(all.stream().filter(other -> other.root().equals(task.root())).toList())
            .getFirst(),
        instance.tasks().latestRuns(task.id(), ROWS));
  }

  TemplateInstance errors() {
    return new Errors(
        frame,
        journal.errors(ROWS, 0).stream()
            .map(row ->
                new Logged(
                    time(row, "entry_time"),
                    row.path("error_type").asText().replace('_', ' ').toLowerCase(Locale.ROOT),
                    row.hasNonNull("table_group_name")
                        ? "Group " + row.path("table_group_name").asText()
                        : row.hasNonNull("source_name")
                            ? "Source " + row.path("source_name").asText()
                            : "Service",
                    row.path("error_message").asText()))
            .toList());
  }

  static TaskOutline find(List<TaskOutline> tasks, String id) {
    return tasks.stream()
        .filter(task -> task.id().toString().equals(id))
        .findAny()
        .orElseThrow(() -> Rejection.missing("name", "There is no such task."));
  }

  private static Instant time(JsonNode row, String column) {
    return OffsetDateTime.parse(row.path(column).asText()).toInstant();
  }
}
