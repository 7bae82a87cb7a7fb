package dev.tailrace.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/// One database, reached through JDBC, which shares no code with the service.
public record TestDatabase(int port, String name) implements AnyDatabase {

  @Override
  public String url() {
    return url(PostgresServer.USER, PostgresServer.PASSWORD);
  }

  @Override
  public String schema() {
    return "public";
  }

  public String url(String user, String password) {
    return "postgresql://%s:%s@127.0.0.1:%d/%s".formatted(user, password, port, name);
  }

  @Override
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:%d/%s".formatted(port, name),
        PostgresServer.USER,
        PostgresServer.PASSWORD);
  }

  public static void execute(Connection connection, String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(script);
    }
  }
}
