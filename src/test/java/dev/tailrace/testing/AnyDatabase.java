package dev.tailrace.testing;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/// A database of any kind, reached through JDBC, which shares no code with the service.
public interface AnyDatabase {
  String url();

  /// Where a table goes that names none.
  String schema();

  Connection connect() throws SQLException;

  /// Runs each script in a transaction of its own.
  default void execute(String... scripts) {
    try (Connection connection = connect()) {
      for (String script : scripts) {
        TestDatabase.execute(connection, script);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /// Passes on the first column of each row.
  default void forEach(String query, Consumer<String> action) {
    try (Connection connection = connect();
        java.sql.Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.setFetchSize(10_000);
      try (ResultSet rows = statement.executeQuery(query)) {
        while (rows.next()) {
          action.accept(rows.getString(1));
        }
      }
      connection.commit();
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  default List<String> texts(String query) {
    var texts = new ArrayList<String>();
    forEach(query, texts::add);
    return texts;
  }

  default String text(String query) {
    return texts(query).getFirst();
  }

  default long number(String query) {
    return Long.parseLong(text(query));
  }
}
