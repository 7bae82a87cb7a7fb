package dev.tailrace.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.store.ReplicaStore;
import dev.tailrace.store.StoredSource;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SharesTest {
  private static final ReplicaStore.Member OLD = member(1, 60, "old");
  private static final ReplicaStore.Member TWIN = member(2, 60, "old");

  @Test
  void spreadsFreeSources() {
    assertThat(
            new Shares(
                    List.of(OLD, TWIN), List.of(source("a", "old", null), source("b", "old", null)))
                .wanted())
        .isEqualTo(Map.of("a", OLD.id(), "b", TWIN.id()));
  }

  @Test
  void movesOneSourceAtATimeAndOnlyToAReplicaThatHasLasted() {
    var sources = Stream.of("a", "b", "c", "d").map(name -> source(name, "old", OLD)).toList();
    assertThat(new Shares(List.of(OLD, member(2, 1, "old")), sources).wanted().values())
        .containsOnly(OLD.id());
    assertThat(new Shares(List.of(OLD, TWIN), sources).wanted().values())
        .containsExactly(TWIN.id(), OLD.id(), OLD.id(), OLD.id());
  }

  @Test
  void leavesASingleSourceWhereItIs() {
    assertThat(new Shares(List.of(OLD, TWIN), List.of(source("a", "old", TWIN))).wanted())
        .isEqualTo(Map.of("a", TWIN.id()));
  }

  @Test
  void neverGivesASourceToAnOlderFile() {
    var newer = member(3, 0, "new");
    var sources = List.of(source("a", "new", OLD));
    assertThat(new Shares(List.of(OLD, newer), sources).wanted())
        .isEqualTo(Map.of("a", newer.id()));
    assertThat(new Shares(List.of(OLD), sources).wanted()).isEmpty();
  }

  private static ReplicaStore.Member member(int id, int ageSeconds, String file) {
    return new ReplicaStore.Member(
        new UUID(0, id),
        "replica",
        Duration.ofSeconds(ageSeconds),
        Map.of("a", file, "b", file, "c", file, "d", file),
        0);
  }

  private static StoredSource source(String name, String file, ReplicaStore.Member owner) {
    return new StoredSource(
        name,
        URI.create("sql://db/shop"),
        "log",
        null,
        1,
        1,
        null,
        null,
        file,
        owner == null ? null : owner.id(),
        null);
  }
}
