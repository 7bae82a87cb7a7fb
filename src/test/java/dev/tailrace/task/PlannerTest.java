package dev.tailrace.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerTest {

  private static final Instant START = Instant.parse("2027-01-05T10:00:00Z");

  private final Map<String, Task> tasks = new LinkedHashMap<>();
  private final List<Run> runs = new ArrayList<>();
  private Progress progress = new Progress(null, 0, null, false, null);
  private Instant now = START;
  private boolean suspended;

  @Test
  void anIntervalCountsFromTheResumeAndSkipsTicksDuringARun() {
    root("10 seconds", 0, 0);
    assertThat(step()).isEmpty();
    now = START.plusSeconds(10);
    assertThat(step()).containsExactly("root 1 SCHEDULE");
    now = START.plusSeconds(35);
    assertThat(step()).isEmpty();
    assertThat(finish("root", Run.State.SUCCEEDED)).isEmpty();
    assertThat(step()).isEmpty();
    assertThat(progress.nextTime()).isEqualTo(START.plusSeconds(40));
  }

  @Test
  void ticksMissedInAnOutageMakeOneRun() {
    root("10 seconds", 0, 0);
    step();
    now = START.plusSeconds(1005);
    assertThat(step()).hasSize(1);
    finish("root", Run.State.SUCCEEDED);
    assertThat(progress.nextTime()).isEqualTo(START.plusSeconds(1010));
  }

  @Test
  void aChildWaitsForAllResumedParents() {
    root(null, 0, 0);
    child("a", true, "root");
    child("b", true, "root");
    child("off", false, "root");
    child("joins", true, "a", "b", "off");
    child("below-off", true, "off");
    execute();
    assertThat(finish("root", Run.State.SUCCEEDED))
        .containsExactly("a 1 EXECUTE_TASK", "b 1 EXECUTE_TASK");
    assertThat(finish("a", Run.State.SUCCEEDED)).isEmpty();
    assertThat(finish("b", Run.State.SUCCEEDED)).containsExactly("joins 1 EXECUTE_TASK");
    assertThat(finish("joins", Run.State.SUCCEEDED)).isEmpty();
    assertThat(progress.running()).isFalse();
  }

  @Test
  void aSkippedRootRunsNeitherChildrenNorFinalizer() {
    root(null, 0, 0);
    child("a", true, "root");
    finalizer();
    execute();
    assertThat(finish("root", Run.State.SKIPPED)).isEmpty();
    assertThat(progress.running()).isFalse();
  }

  @Test
  void retriesStartFromTheFailedTaskAndTheFinalizerComesLast() {
    root(null, 0, 1);
    child("a", true, "root");
    child("b", true, "a");
    finalizer();
    execute();
    finish("root", Run.State.SUCCEEDED);
    assertThat(finish("a", Run.State.FAILED)).containsExactly("a 2 AUTOMATIC_RETRY");
    assertThat(finish("a", Run.State.FAILED)).containsExactly("last 2 AUTOMATIC_RETRY");
    assertThat(finish("last", Run.State.SUCCEEDED)).isEmpty();
    assertThat(progress.failures()).isEqualTo(1);

    assertThat(apply(planner().retryLast())).containsExactly("a 3 MANUAL_RETRY");
    assertThat(finish("a", Run.State.SUCCEEDED)).containsExactly("b 3 MANUAL_RETRY");
    assertThat(finish("b", Run.State.SUCCEEDED)).containsExactly("last 3 MANUAL_RETRY");
    finish("last", Run.State.SUCCEEDED);
    assertThat(progress.failures()).isZero();
    assertThat(planner().retryLast().starts()).isEmpty();
  }

  @Test
  void onlyFailuresInARowSuspendAndSkipsDoNotBreakTheRow() {
    root(null, 2, 0);
    for (var state :
        List.of(
            Run.State.FAILED,
            Run.State.SUCCEEDED,
            Run.State.FAILED,
            Run.State.SKIPPED,
            Run.State.FAILED)) {
      assertThat(suspended).isFalse();
      execute();
      finish("root", state);
    }
    assertThat(suspended).isTrue();
  }

  @Test
  void aRequestWaitsForTheRunAndReplacesATick() {
    root("10 seconds", 0, 0);
    execute();
    assertThat(execute()).isEmpty();
    finish("root", Run.State.SUCCEEDED);
    now = START.plusSeconds(10);
    assertThat(step()).containsExactly("root 1 EXECUTE_TASK");
    finish("root", Run.State.SUCCEEDED);
    assertThat(step()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"SUCCEEDED, true, 1", "SUCCEEDED, false, 0", "FAILED, false, 0"})
  void aTriggerFiresAgainAtOnceOnlyAfterConsuming(Run.State state, boolean consumed, int starts) {
    root(null, 0, 0);
    assertThat(step()).isEmpty();
    assertThat(apply(planner().next(true, UUID.randomUUID()))).containsExactly("root 1 TRIGGER");
    finish("root", state, consumed);
    assertThat(planner().next(true, UUID.randomUUID()).starts()).hasSize(starts);
    now = now.plusSeconds(1);
    assertThat(planner().next(true, UUID.randomUUID()).starts()).hasSize(1);
  }

  private void root(String schedule, int suspendAfter, int retries) {
    add(
        "root",
        List.of(),
        null,
        true,
        new Task.Policy(
            schedule == null ? null : Schedule.parse(schedule),
            suspendAfter,
            retries,
            Duration.ZERO));
  }

  private void child(String name, boolean resumed, String... parents) {
    add(
        name,
        Stream.of(parents).map(PlannerTest::id).toList(),
        null,
        resumed,
        tasks.get("root").policy());
  }

  private void finalizer() {
    add("last", List.of(), id("root"), true, tasks.get("root").policy());
  }

  private void add(
      String name, List<UUID> parents, UUID finalizes, boolean resumed, Task.Policy policy) {
    tasks.put(
        name,
        new Task(
            id(name),
            new TableName("public", name),
            id("root"),
            parents,
            finalizes,
            resumed,
            policy));
  }

  private List<String> execute() {
    progress =
        new Progress(
            progress.nextTime(),
            progress.failures(),
            progress.group(),
            progress.running(),
            UUID.randomUUID());
    return step();
  }

  private List<String> finish(String name, Run.State state) {
    return finish(name, state, false);
  }

  private List<String> finish(String name, Run.State state, boolean consumed) {
    runs.replaceAll(run ->
        run.task().equals(id(name)) && !run.hasEnded()
            ? new Run(
                run.task(), run.attempt(), run.origin(), state, run.scheduled(), now, consumed)
            : run);
    return step();
  }

  private List<String> step() {
    return apply(planner().next(false, UUID.randomUUID()));
  }

  private Planner planner() {
    return new Planner(new GraphRun(List.copyOf(tasks.values()), runs), progress, now);
  }

  private List<String> apply(Plan plan) {
    if (!Objects.equals(plan.progress().group(), progress.group())) {
      runs.clear();
    }
    progress = plan.progress();
    suspended |= plan.suspends();
    runs.addAll(plan.starts());
    var graphs = new Graphs(List.copyOf(tasks.values()));
    return plan.starts().stream()
        .map(run ->
            graphs.find(run.task()).orElseThrow().name().table()
                + " "
                + run.attempt()
                + " "
                + run.origin())
        .toList();
  }

  private static UUID id(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
  }
}
