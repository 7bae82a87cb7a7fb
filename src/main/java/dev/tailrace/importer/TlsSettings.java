package dev.tailrace.importer;

import dev.tailrace.change.UrlText;
import dev.tailrace.importer.Remark.Kind;
import java.util.List;
import java.util.StringJoiner;

/// Each driver's words for TLS, as libpq's parameters.
record TlsSettings(Ledger ledger, Engine engine) {

  /// The end of the URL, with its `?`, or nothing.
  String query() {
    var query = new StringJoiner("&", "?", "").setEmptyValue("");
    String mode = mode();
    if (!mode.equals("prefer")) {
      query.add("sslmode=" + mode);
    }
    for (String file : List.of("sslrootcert", "sslcert", "sslkey")) {
      if (ledger.has("database." + file)) {
        query.add(
            file
                + "="
                + ledger.text(
                    "database." + file, "", path -> UrlText.encode(path).replace("%2F", "/")));
      }
    }
    if (ledger.has("database.sslkey")) {
      ledger.remark(
          Kind.ASSUMED,
          "database.sslkey",
          "The key is in PEM. Convert one that is in DER or PKCS 12.");
    }
    if (mode.startsWith("verify") && !ledger.has("database.sslrootcert")) {
      query.add(
          "sslrootcert="
              + ledger.variable("DATABASE_CA_FILE", "a PEM file of the certificates to trust"));
    }
    return query.toString();
  }

  private String mode() {
    return switch (engine) {
      case POSTGRESQL ->
          ledger.choice(
              "database.sslmode",
              "prefer",
              "disable",
              "allow",
              "require",
              "verify-ca",
              "verify-full");
      case MYSQL -> mysql();
      case SQLSERVER -> sqlServer();
    };
  }

  /// MySQL's words, and then MariaDB's.
  private String mysql() {
    return switch (ledger.choice(
        "database.ssl.mode",
        "preferred",
        "disabled",
        "required",
        "verify_ca",
        "verify_identity",
        "disable",
        "trust",
        "verify-ca",
        "verify-full")) {
      case "disabled", "disable" -> "disable";
      case "required", "trust" -> "require";
      case "verify_ca", "verify-ca" -> "verify-ca";
      case "verify_identity", "verify-full" -> "verify-full";
      default -> "prefer";
    };
  }

  /// Microsoft's driver encrypts and verifies unless it is told otherwise.
  private String sqlServer() {
    if (!ledger.flag(driver("encrypt"), true)) {
      return "prefer";
    }
    if (ledger.flag(driver("trustServerCertificate"), false)) {
      return "require";
    }
    ledger.remark(
        Kind.CHANGED,
        driver("encrypt"),
        "The server's certificate is verified, but its host name is not.");
    return "verify-ca";
  }

  private String driver(String property) {
    return (ledger.has("database." + property) ? "database." : "driver.") + property;
  }
}
