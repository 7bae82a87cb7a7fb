package dev.tailrace.replica;

import dev.tailrace.store.ReplicaStore;
import dev.tailrace.store.StoredSource;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/// Who should run which source. Every replica works out the same from the same rows.
record Shares(List<ReplicaStore.Member> members, List<StoredSource> sources) {
  /// A newcomer is given a running source only once it has lasted this long.
  private static final Duration PROBATION = Duration.ofSeconds(10);

  static boolean mayRun(ReplicaStore.Member member, StoredSource source) {
    return member.files().getOrDefault(source.name(), "").equals(source.file());
  }

  /// Each source that some replica may run, and the one that should.
  Map<String, UUID> wanted() {
    var owners = new TreeMap<String, UUID>();
    for (StoredSource source : sources) {
      eligible(source)
          .filter(member -> member.id().equals(source.runBy()))
          .forEach(member -> owners.put(source.name(), member.id()));
    }
    boolean settled = true;
    Comparator<ReplicaStore.Member> byLoad =
        Comparator.comparingInt(member -> Collections.frequency(owners.values(), member.id()));
    for (StoredSource source : sources) {
      if (!owners.containsKey(source.name())
          && eligible(source).min(byLoad).orElse(null) instanceof ReplicaStore.Member idlest) {
        owners.put(source.name(), idlest.id());
        settled = false;
      }
    }
    // One moves at a time.
    for (StoredSource source : settled ? sources : List.<StoredSource>of()) {
      if (eligible(source).min(byLoad).orElse(null) instanceof ReplicaStore.Member idlest
          && idlest.age().compareTo(PROBATION) >= 0
          && Collections.frequency(owners.values(), idlest.id()) + 1
              < Collections.frequency(owners.values(), source.runBy())) {
        owners.put(source.name(), idlest.id());
        break;
      }
    }
    return owners;
  }

  /// A replica that has just joined, after this one, and may have what mends a failing source: a
  /// new password, say.
  Optional<UUID> newcomerFor(StoredSource source) {
    return eligible(source)
        .dropWhile(member -> !member.id().equals(source.runBy()))
        .skip(1)
        .filter(member -> member.age().compareTo(PROBATION) < 0)
        .map(ReplicaStore.Member::id)
        .findFirst();
  }

  private Stream<ReplicaStore.Member> eligible(StoredSource source) {
    return members.stream().filter(member -> mayRun(member, source));
  }
}
