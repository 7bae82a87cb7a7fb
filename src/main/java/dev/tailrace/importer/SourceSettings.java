package dev.tailrace.importer;

import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import dev.tailrace.importer.Remark.Kind;
import java.util.List;
import java.util.Locale;

/// The database's address and login, and where reading goes on.
record SourceSettings(Ledger ledger, Engine engine, Draft draft) {

  /// Returns the database's name, as the file spells it.
  String carry(List<Tables> tables) {
    String database = database(tables);
    ledger.require("database.hostname");
    String host = ledger.text("database.hostname", "");
    if (!host.matches("[\\w.-]+|\\$\\{\\w+}|\\[?[\\p{XDigit}:]+]?")) {
      throw Failure.invalid(
          "database.hostname is not one host's name or address. Give the port as database.port.");
    }
    String login =
        ledger.text("database.user", "", UrlText::encode)
            + (ledger.has("database.password") ? ":" + ledger.secret("database.password") : "");
    draft
        .source()
        .put(
            "url",
            "%s://%s%s:%s/%s%s"
                .formatted(
                    engine.scheme,
                    login.isEmpty() ? "" : login + "@",
                    host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host,
                    ledger.text("database.port", String.valueOf(engine.port), UrlText::encode),
                    database.startsWith("${") ? database : UrlText.encode(database),
                    new TlsSettings(ledger, engine).query()));
    position();
    return database;
  }

  private String database(List<Tables> tables) {
    return switch (engine) {
      case POSTGRESQL -> {
        ledger.require("database.dbname");
        yield ledger.text("database.dbname", "");
      }
      case MYSQL -> mysqlDatabase(tables);
      case SQLSERVER -> {
        if (ledger.require("database.names").contains(",")) {
          ledger.remark(
              Kind.UNRESOLVED,
              "database.names",
              "A source is one database, and this is the first. Import the connector once for each.");
        }
        yield ledger.text("database.names", "", names -> names.split(",", -1)[0].strip());
      }
    };
  }

  /// The URL needs one, though the tables may be in any. Its letter case matters to the server, and
  /// not to Debezium's lists, so only a name in lower case is taken from them.
  private String mysqlDatabase(List<Tables> tables) {
    String lists = ledger.peek("database.include.list") + ledger.peek("table.include.list");
    return tables.stream()
        .map(Tables::schema)
        .filter(schema -> !schema.contains("*") && lists.contains(schema))
        .findFirst()
        .orElseGet(() -> ledger.variable("DATABASE_NAME", "any database that the login may use"));
  }

  private void position() {
    if (engine != Engine.POSTGRESQL) {
      ledger.remark(
          Kind.ASSUMED,
          "position",
          "Debezium's is not taken over. Start Tailrace before you stop the connector.");
      if (!ledger.has("include.schema.changes")) {
        ledger.remark(
            Kind.LEFT_OUT,
            "include.schema.changes",
            "It is on by default. Tailrace writes no topic of schema changes.");
      }
    } else if (ledger.take("plugin.name", "decoderbufs").equalsIgnoreCase("pgoutput")) {
      draft.source().put("slot", ledger.text("slot.name", "debezium"));
      draft.source().put("publication", ledger.text("publication.name", "dbz_publication"));
      if (ledger.flag("slot.drop.on.stop", false)) {
        ledger.remark(
            Kind.UNRESOLVED,
            "slot.drop.on.stop",
            "Stopping the connector would drop the slot. Take slot and publication out, and start Tailrace first.");
      }
    } else {
      ledger.remark(
          Kind.CHANGED,
          "plugin.name",
          "Only a slot of pgoutput can be taken over, and the default is decoderbufs. Tailrace makes its own: start it before you stop the connector.");
    }
    switch (ledger.take("snapshot.mode", "initial").toLowerCase(Locale.ROOT)) {
      case "never", "no_data", "schema_only" -> {}
      case "initial", "when_needed" ->
          ledger.remark(
              Kind.ASSUMED,
              "snapshot.mode",
              "Debezium has sent the existing rows. If it has not, add snapshot: true.");
      default ->
          ledger.remark(
              Kind.UNRESOLVED,
              "snapshot.mode",
              "A group always streams, and sends the existing rows once if it has snapshot: true.");
    }
  }
}
