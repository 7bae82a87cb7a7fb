package dev.tailrace.source.poll;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Failure;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.source.Tables;
import java.util.stream.Collectors;

/// Reads a table in one snapshot, and in one transaction at home logs how it has changed and keeps
/// it as the last version. A poll that does not get that far leaves no trace, so the next one finds
/// the same differences.
record Poll(Origin origin, PollStore store) {

  /// What is wrong with the table alone is stored as its problem. It throws if either database is
  /// out of reach, or another instance runs the source.
  void run(PolledTable table) {
    try {
      compare(table);
    } catch (SqlError e) {
      fail(table, store.explain(e));
    } catch (Failure failure) {
      fail(table, failure);
    }
  }

  private void compare(PolledTable table) {
    try (var home = TextConnection.open(store.home())) {
      RowLayout layout;
      FreshRows rows;
      boolean rowSecurity;
      try (Tables tables = origin.open()) {
        TableSchema found = tables.describe(table.name().quoted());
        layout = RowLayout.of(found, origin.polling().keyOf(found), table.layout());
        rowSecurity = tables.hasRowSecurity(found);
        rows = new FreshRows(home, layout);
        tables.read(found, null, rows::add);
      }
      long count = rows.finish();
      RowLayout former = requireNonNullElse(table.layout(), layout);
      boolean continues = layout.continues(former);
      String origins =
          continues && !layout.columns().equals(former.columns())
              ? layout.columns().stream()
                  .map(column -> Integer.toString(former.indexOf(column.name()) + 1))
                  .collect(Collectors.joining(",", "{", "}"))
              : null;
      home.run(
          "SELECT tailrace.store_poll(%d, %d, '%s', %s, %b, %s, %d, %b)"
              .formatted(
                  table.number(),
                  table.polls(),
                  store.instance(),
                  Sql.literal(layout.json()),
                  continues,
                  Sql.literal(origins),
                  count,
                  rowSecurity));
    }
  }

  private void fail(PolledTable table, Failure failure) {
    // This fails in its turn if the trouble is the whole database's.
    String cause =
        origin.list().contains(table.name())
            ? failure.getMessage()
            : "it has been dropped or renamed.\nMake it again, or take it out of its groups and drop its streams.";
    store.fail(table, "Cannot poll " + table.name() + ": " + cause);
  }
}
