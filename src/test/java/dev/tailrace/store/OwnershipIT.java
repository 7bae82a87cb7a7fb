package dev.tailrace.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.TableName;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.testing.Changes;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.Servers;
import io.vertx.mutiny.core.Vertx;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OwnershipIT {

  @Test
  void aDeposedOwnerWritesNothing() {
    Vertx vertx = Vertx.vertx();
    try (var home = new Home(vertx, PostgresUrl.parse(Servers.postgres().newDatabase().url()))) {
      home.migrate();
      home.migrate();
      SourceStore store = home.sources();
      var replicas = new ReplicaStore(home.database().sql());
      replicas.join("test", Map.of());
      store.register("main", URI.create("sql://db/shop"), "log", null, "", Sessions.OWN);
      var table =
          new CapturedTable(
              1,
              new TableName("public", "t"),
              new TableName("public", "renamed"),
              List.of("id"),
              2,
              Map.of("1", "default"),
              Map.of("width 1", "2"));
      var progress = new StoredSource.Progress("history", Changes.at(10, 1));
      Ownership deposed = store.claim("main");
      Ownership owner = store.claim("main");
      owner.checkpoint(progress, Map.of("ahead", Changes.at(20, 2)));
      owner.saveTables(List.of(table));

      List<Runnable> writes =
          List.of(
              () ->
                  deposed.checkpoint(
                      new StoredSource.Progress("history", Changes.at(99, 0)),
                      Map.of("ahead", Changes.at(99, 0))),
              () -> deposed.saveTables(List.of(table.withMembership(0))),
              () -> deposed.forgetTables(List.of(table)),
              () ->
                  deposed
                      .subscriptions()
                      .save(Set.of(new Subscription("ahead", 1)), Map.of(), Map.of()),
              () ->
                  store
                      .snapshots("main")
                      .save(deposed, new SnapshotStore.Progress(1, null, 0, 0, true)),
              () -> deposed.stop("gap"));
      writes.forEach(write -> assertThatThrownBy(write::run).hasMessageContaining("taken over"));

      assertThat(store.find("main").orElseThrow().progress()).isEqualTo(progress);
      assertThat(store.find("main").orElseThrow().stoppedBecause()).isNull();
      assertThat(owner.consumers()).isEqualTo(Map.of("ahead", Changes.at(20, 2)));
      assertThat(store.tables("main")).containsExactly(table);

      var group = new StoredGroup("orders", "main", Json.parse("{}"), false, false);
      home.groups().save(List.of(group));
      home.backlog(group).append(1, 1, new byte[1]);
      replicas.release("main", null);
      Stream.<Runnable>of(
              () -> owner.stop("gap"),
              () -> home.groups().save(List.of(group.withPaused(true))),
              () -> home.groups().drop(group, "group orders"),
              () -> home.backlog(group).append(1, 1, new byte[1]),
              () -> home.backlog(group).deleteThrough(9),
              () -> home.backlog(group).addDeadLetter("t", null, "why", 1, new byte[1]),
              () -> store.snapshots("main").offer(1, "why"),
              () -> store.drop("main"))
          .forEach(write -> assertThatThrownBy(write::run).hasMessageContaining("taken over"));
      assertThat(home.groups().all()).containsExactly(group);
      assertThat(home.database().sql().row("SELECT count(*) FROM tailrace.backlog").getLong(0))
          .isOne();
    } finally {
      vertx.closeAndAwait();
    }
  }
}
