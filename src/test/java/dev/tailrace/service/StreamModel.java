package dev.tailrace.service;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/// Random transactions on a table `(id, amount)`, and each version of it that they committed. Every
/// transaction ends by putting in the row `(-version, NULL)`, so a window tells where it ends.
final class StreamModel {
  private static final int KEYS = 12;

  /// @param amount as SQL writes it
  record Row(int id, String amount) {}

  /// A row of a stream, without its row id.
  record Change(boolean insert, boolean update, Row row) {}

  private final String table;
  private final boolean keyed;
  private final Random random;

  /// Each version's rows, by a number that a row keeps for life.
  private final List<Map<Integer, Row>> versions = new ArrayList<>(List.of(Map.of()));

  private final List<Row> inserted = new ArrayList<>();
  private Map<Integer, Row> rows = new TreeMap<>();
  private int births;

  StreamModel(String table, boolean keyed, long seed) {
    this.table = table;
    this.keyed = keyed;
    this.random = new Random(seed);
  }

  String table() {
    return table;
  }

  boolean keyed() {
    return keyed;
  }

  int lastVersion() {
    return versions.size() - 1;
  }

  Collection<Row> rowsAt(int version) {
    return versions.get(version).values();
  }

  List<Row> inserted() {
    return inserted;
  }

  /// Compares each row at the one version with the same row at the other.
  List<Change> netChanges(int from, int to) {
    var changes = new ArrayList<Change>();
    for (boolean insert : List.of(false, true)) {
      Map<Integer, Row> other = versions.get(insert ? from : to);
      versions
          .get(insert ? to : from)
          .forEach((number, row) -> {
            if (!row.equals(other.get(number))) {
              changes.add(new Change(insert, other.containsKey(number), row));
            }
          });
    }
    return changes;
  }

  void transact(StreamClient client) throws SQLException {
    rows = new TreeMap<>(versions.getLast());
    int insertedBefore = inserted.size();
    for (int statements = 1 + random.nextInt(5); statements > 0; statements--) {
      client.run(randomStatement());
    }
    client.run(delete(-lastVersion()));
    client.run(insert(new Row(-versions.size(), "NULL")));
    if (random.nextInt(5) == 0) {
      client.rollback();
      inserted.subList(insertedBefore, inserted.size()).clear();
    } else {
      client.commit();
      versions.add(rows);
    }
  }

  private String randomStatement() {
    int id = 1 + random.nextInt(KEYS);
    int freeId = 1 + random.nextInt(KEYS);
    String amount = List.of("NULL", "1", "2").get(random.nextInt(3));
    if (keyed && rows.values().stream().anyMatch(row -> row.id() == freeId)) {
      return random.nextBoolean() ? delete(freeId) : update(freeId, new Row(freeId, amount));
    }
    if (random.nextInt(60) == 0) {
      rows.clear();
      return "TRUNCATE " + table;
    }
    return switch (random.nextInt(6)) {
      case 0, 1, 2 -> insert(new Row(freeId, amount));
      case 3 -> update(id, new Row(freeId, amount));
      case 4 -> deleteOne(new Row(id, amount));
      default -> delete(id);
    };
  }

  private String insert(Row row) {
    rows.put(births++, row);
    inserted.add(row);
    return "INSERT INTO %s VALUES (%d, %s)".formatted(table, row.id(), row.amount());
  }

  private String update(int id, Row to) {
    rows.replaceAll((_, row) -> row.id() == id ? to : row);
    return "UPDATE %s SET id = %d, amount = %s WHERE id = %d"
        .formatted(table, to.id(), to.amount(), id);
  }

  private String delete(int id) {
    rows.values().removeIf(row -> row.id() == id);
    return "DELETE FROM %s WHERE id = %d".formatted(table, id);
  }

  /// Leaves the row's duplicates.
  private String deleteOne(Row row) {
    rows.values().remove(row);
    return "DELETE FROM %s WHERE ctid = (SELECT ctid FROM %1$s WHERE id = %d AND amount IS NOT DISTINCT FROM %s LIMIT 1)"
        .formatted(table, row.id(), row.amount());
  }
}
