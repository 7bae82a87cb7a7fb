package dev.tailrace.importer;

import dev.tailrace.change.Failure;

/// The connectors that can be imported.
enum Engine {
  POSTGRESQL("postgresql", 5432, "schema"),
  MYSQL("mysql", 3306, "database"),
  SQLSERVER("sqlserver", 1433, "schema");

  final String scheme;
  final int port;

  /// Debezium's word for the first part of a table's name.
  final String container;

  Engine(String scheme, int port, String container) {
    this.scheme = scheme;
    this.port = port;
    this.container = container;
  }

  static Engine of(String connectorClass) {
    return switch (connectorClass.substring(connectorClass.lastIndexOf('.') + 1)) {
      case "PostgresConnector" -> POSTGRESQL;
      case "MySqlConnector", "MariaDbConnector" -> MYSQL;
      case "SqlServerConnector" -> SQLSERVER;
      default ->
          throw Failure.invalid(
              "This connector.class cannot be imported. Give Debezium's PostgresConnector, MySqlConnector, MariaDbConnector or SqlServerConnector.");
    };
  }
}
