package dev.tailrace.stream;

import static java.util.Objects.requireNonNull;

import dev.tailrace.postgres.BinaryCopy;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.TextConnection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Gives some changes of one table the ids of their rows. The log has none, so a row is followed by
/// its identity: its key, or else all its values.
///
/// A keyed row's id is worked out from its key, and `tailrace.row_ids` holds only the exceptions. A
/// tombstone there says that the key's own id is taken: by a deleted row until that change is
/// pruned, or for good by a row that has moved to another key. A keyless row gets an id when it is
/// first seen, and an entry for as long as it lives.
final class RowIds {
  private static final UUID TOMBSTONE = new UUID(0, 0);

  /// @param mark of a tombstone, the change row that it lasts for; of a keyless row, the snapshot
  ///   that has found it
  private record Entry(UUID identity, UUID id, long mark, boolean stored) {}

  private final Tracked table;
  private final Map<UUID, Deque<Entry>> entries = new HashMap<>();
  private final List<Entry> removed = new ArrayList<>();
  private final List<Entry> found = new ArrayList<>();

  /// @param changes either all from a snapshot, or none
  RowIds(Tracked table, List<ChangeRow> changes, Sql home) {
    this.table = table;
    load(changes, home);
    for (ChangeRow change : changes) {
      change.rowId = table.isKeyed() ? keyed(change) : keyless(change);
    }
  }

  void save(TextConnection connection) {
    if (!removed.isEmpty()) {
      connection.run(
          "SELECT tailrace.forget_row_ids(%d, %s, %s)"
              .formatted(table.id, array(Entry::identity), array(Entry::id)));
    }
    List<Entry> added =
        Stream.concat(found.stream(), entries.values().stream().flatMap(Deque::stream))
            .filter(entry -> !entry.stored())
            .toList();
    if (!added.isEmpty()) {
      BinaryCopy.into(
          "tailrace.row_ids",
          connection,
          out ->
              added.forEach(entry ->
                  out.row(4)
                      .int4(table.id)
                      .uuid(entry.identity())
                      .uuid(entry.id())
                      .int8(entry.mark())));
    }
  }

  private void load(List<ChangeRow> changes, Sql home) {
    var counts = new LinkedHashMap<UUID, Integer>();
    for (ChangeRow change : changes) {
      if (change.before != null) {
        want(change.before, counts);
      }
      if (change.after != null && (table.isKeyed() || change.scanned)) {
        want(change.after, counts);
      }
    }
    if (!counts.isEmpty()) {
      home.list(
              "SELECT identity, row_id, mark FROM tailrace.find_row_ids($1, $2, $3, $4)",
              row -> new Entry(row.getUUID(0), row.getUUID(1), row.getLong(2), true),
              table.id,
              counts.keySet().toArray(UUID[]::new),
              counts.values().toArray(Integer[]::new),
              !table.isKeyed() && changes.getFirst().scanned ? snapshotMark() : -1L)
          .forEach(this::put);
    }
  }

  /// A key has at most an id and a tombstone. Of equal keyless rows, only as many are needed as
  /// change.
  private void want(ChangeRow.Image image, Map<UUID, Integer> counts) {
    if (table.isKeyed()) {
      counts.put(image.identity(), 2);
    } else {
      counts.merge(image.identity(), 1, Integer::sum);
    }
  }

  private UUID keyed(ChangeRow change) {
    ChangeRow.Image after = change.after;
    if (change.before == null) {
      UUID key = requireNonNull(after).identity();
      if (change.scanned || !entries.containsKey(key)) {
        return idOf(key);
      }
      return put(new Entry(key, fresh(), 0, false));
    }
    UUID key = change.before.identity();
    UUID id = idOf(key);
    if (after != null && after.identity().equals(key)) {
      return id;
    }
    long lasts = after != null && id.equals(ownId(key)) ? Long.MAX_VALUE : change.seq;
    while (take(key) instanceof Entry entry) {
      lasts = Math.max(lasts, entry.mark());
    }
    put(new Entry(key, TOMBSTONE, lasts, false));
    return after == null ? id : put(new Entry(after.identity(), id, 0, false));
  }

  private UUID keyless(ChangeRow change) {
    ChangeRow.Image known = change.scanned ? change.after : change.before;
    UUID id = known != null && take(known.identity()) instanceof Entry entry ? entry.id() : fresh();
    if (change.scanned) {
      found.add(new Entry(requireNonNull(known).identity(), id, snapshotMark(), false));
    } else if (change.after != null) {
      put(new Entry(change.after.identity(), id, 0, false));
    }
    return id;
  }

  private UUID idOf(UUID key) {
    if (entries.get(key) instanceof Deque<Entry> known) {
      for (Entry entry : known) {
        if (!entry.id().equals(TOMBSTONE)) {
          return entry.id();
        }
      }
    }
    return ownId(key);
  }

  private UUID ownId(UUID key) {
    UUID salt = table.layout.salt();
    return new UUID(
        key.getMostSignificantBits() ^ salt.getMostSignificantBits(),
        key.getLeastSignificantBits() ^ salt.getLeastSignificantBits());
  }

  private UUID put(Entry entry) {
    entries.computeIfAbsent(entry.identity(), _ -> new ArrayDeque<>(2)).add(entry);
    return entry.id();
  }

  /// The newest, so that a row which comes and goes in one window leaves nothing.
  private @Nullable Entry take(UUID identity) {
    Entry entry = entries.get(identity) instanceof Deque<Entry> known ? known.pollLast() : null;
    if (entry != null && entry.stored()) {
      removed.add(entry);
    }
    return entry;
  }

  private long snapshotMark() {
    return table.snapshotFrom + 1;
  }

  /// It starts with the time, so that among equal rows the index gives the newest first.
  private static UUID fresh() {
    var random = ThreadLocalRandom.current();
    return new UUID(~System.currentTimeMillis() << 20 | random.nextInt(1 << 20), random.nextLong());
  }

  private String array(Function<Entry, UUID> part) {
    return removed.stream()
        .map(part)
        .map(UUID::toString)
        .collect(Collectors.joining(",", "'{", "}'"));
  }
}
