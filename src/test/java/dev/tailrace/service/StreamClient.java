package dev.tailrace.service;

import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/// An application's own connection to the home database, always inside a transaction.
final class StreamClient implements AutoCloseable {
  private final Connection connection;
  private final UnaryOperator<String> names;

  StreamClient(TestDatabase database, UnaryOperator<String> names) throws SQLException {
    this.connection = database.connect();
    this.names = names;
    connection.setAutoCommit(false);
  }

  void run(String script) throws SQLException {
    TestDatabase.execute(connection, names.apply(script));
  }

  /// The first column of each row.
  List<Integer> numbers(String query) throws SQLException {
    try (var statement = connection.createStatement();
        var rows = statement.executeQuery(names.apply(query))) {
      var numbers = new ArrayList<Integer>();
      while (rows.next()) {
        numbers.add(rows.getInt(1));
      }
      return numbers;
    }
  }

  List<Integer> ids(String relation) throws SQLException {
    return numbers("SELECT id FROM " + relation + " ORDER BY id");
  }

  void consume(String stream) throws SQLException {
    run("SELECT tailrace.consume('" + stream + "')");
  }

  /// Runs a statement that has to fail, rolls back, and returns the error.
  SQLException refusal(String statement) throws SQLException {
    try {
      run(statement);
    } catch (SQLException e) {
      rollback();
      return e;
    }
    throw new AssertionError("This was not refused: " + statement);
  }

  void commit() throws SQLException {
    connection.commit();
  }

  void rollback() throws SQLException {
    connection.rollback();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
