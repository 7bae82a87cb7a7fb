package dev.tailrace.source.postgres;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Transaction;
import dev.tailrace.source.postgres.Catalog.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Compares a table with what was last seen of it, to notice the changes that the log omits.
final class TableFacts {
  /// A table's key before its last change.
  ///
  /// @param changedBy the transaction that made the new key
  /// @param seenAt a log position after that transaction's commit
  record FormerKey(List<String> columns, long changedBy, long seenAt) {
    /// Changing a key locks the table, so an earlier writer got its id first.
    boolean held(Transaction transaction) {
      return transaction.commit() < seenAt && (int) (transaction.id() - changedBy) < 0;
    }
  }

  private static final String FILE = "file ";
  private static final String COLUMNS = "columns ";
  private static final String WIDTH = "width ";
  private static final String KEY_MAKER = "key maker";
  private static final String FORMER_KEY = "former key";
  private static final String SEPARATOR = "\u001f";

  private final Map<String, String> before;
  private final Map<String, String> now = new HashMap<>();
  private final List<String> omitted = new ArrayList<>();
  private boolean rowsMoved;

  /// @param members the table, then its partitions
  TableFacts(List<Member> members, List<String> key, @Nullable CapturedTable known) {
    this.before = known == null ? Map.of() : known.facts();
    Member root = members.getFirst();
    members.stream()
        .filter(member -> !member.partitioned())
        .forEach(member -> compare(member, !member.equals(root)));
    if (before.keySet().stream()
        .anyMatch(fact -> fact.startsWith(FILE) && !now.containsKey(fact))) {
      omitted.add("a partition was detached or dropped");
      rowsMoved = true;
    }
    now.put(KEY_MAKER, Long.toString(root.storage().keyMaker()));
    if (known != null && !known.key().equals(key)) {
      now.put(
          FORMER_KEY,
          Stream.concat(
                  Stream.of(now.get(KEY_MAKER), Long.toString(root.storage().seenAt())),
                  known.key().stream())
              .collect(Collectors.joining(SEPARATOR)));

    } else if (before.get(FORMER_KEY) instanceof String former) {
      now.put(FORMER_KEY, former);
    }
    if (changed(KEY_MAKER) && omitted.isEmpty()) {
      omitted.add("its key was changed");
    }
    if (known == null || known.membership() == 0 || before.isEmpty()) {
      omitted.clear();
    }
  }

  static Optional<FormerKey> formerKey(CapturedTable table) {
    return Optional.ofNullable(table.facts().get(FORMER_KEY))
        .map(text -> List.of(text.split(SEPARATOR, -1)))
        .map(parts ->
            new FormerKey(
                parts.subList(2, parts.size()),
                Long.parseLong(parts.get(0)),
                Long.parseLong(parts.get(1))));
  }

  Map<String, String> facts() {
    return Map.copyOf(now);
  }

  /// What has happened to its rows with no event, or empty.
  String omitted() {
    return omitted.stream().distinct().limit(3).collect(Collectors.joining(", and "));
  }

  /// Whether a partition has brought rows, or taken some away.
  boolean rowsMoved() {
    return rowsMoved;
  }

  private void compare(Member member, boolean partition) {
    Catalog.Storage storage = member.storage();
    now.put(FILE + member.id(), Long.toString(storage.file()));
    now.put(COLUMNS + member.id(), Long.toString(storage.columns()));
    now.put(WIDTH + member.id(), Integer.toString(storage.width()));
    if (!(before.get(WIDTH + member.id()) instanceof String width)) {
      if (storage.attached()) {
        omitted.add(member.name() + " was attached to it");
        rowsMoved = true;
      }
    } else if (changed(FILE + member.id()) && changed(COLUMNS + member.id())) {
      omitted.add("ALTER TABLE has rewritten its rows");
    } else if (changed(FILE + member.id()) && partition) {
      // A TRUNCATE of the whole table, which is logged, looks the same. So does VACUUM FULL.
      omitted.add(member.name() + " may have been truncated by itself");
    } else if (storage.lastFilled() > Integer.parseInt(width)) {
      omitted.add("a new column has filled its rows with a default");
    }
  }

  private boolean changed(String fact) {
    return !Objects.equals(before.get(fact), now.get(fact));
  }
}
