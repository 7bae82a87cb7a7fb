package dev.tailrace.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.settings.Settings;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Reads names and values as a session's own statements would.
record Names(SqlSession session) {
  private static final int MAX_NAME_BYTES = 63;

  List<String> parts(Settings name, int most) {
    List<String> parts;
    try {
      parts =
          session
              .rows("SELECT unnest(parse_ident(%s))".formatted(Sql.literal(name.text())))
              .stream()
              .map(row -> requireNonNull(row.getFirst()))
              .toList();
    } catch (SqlError _) {
      throw name.invalid("This is not a name. Put any unusual part in double quotes.");
    }
    if (parts.size() > most
        || parts.stream().anyMatch(part -> part.getBytes(UTF_8).length > MAX_NAME_BYTES)) {
      throw name.invalid(
          "This name has at most %d parts, of up to %d bytes each."
              .formatted(most, MAX_NAME_BYTES));
    }
    return parts;
  }

  @Nullable TableName find(Settings name) {
    return find(parts(name, 2));
  }

  @Nullable TableName find(List<String> parts) {
    return session
        .rows(
            "SELECT nspname, relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass(%s)"
                .formatted(
                    Sql.literal(
                        parts.stream().map(TableName::quote).collect(Collectors.joining(".")))))
        .stream()
        .findFirst()
        .map(row -> new TableName(requireNonNull(row.get(0)), requireNonNull(row.get(1))))
        .orElse(null);
  }

  boolean exists(TableName name) {
    return find(List.of(name.schema(), name.table())) != null;
  }

  boolean mayRead(TableName name) {
    return !session
        .rows(
            "SELECT WHERE has_table_privilege(%s, 'SELECT')".formatted(Sql.literal(name.quoted())))
        .isEmpty();
  }

  /// The full name of something new, in a schema that the session may create in.
  TableName toMake(Settings name) {
    List<String> parts = parts(name, 2);
    var schemas =
        session.rows(
            "SELECT nspname FROM pg_catalog.pg_namespace WHERE nspname = %s AND has_schema_privilege(oid, 'CREATE') AND nspname !~ '^(pg_|tailrace(_sql)?$)'"
                .formatted(parts.size() == 2 ? Sql.literal(parts.getFirst()) : "current_schema"));
    if (schemas.isEmpty()) {
      throw name.invalid(
          "Its schema does not exist, or this login may not create anything in it.\nName another, or run GRANT CREATE ON SCHEMA.");
    }
    return new TableName(requireNonNull(schemas.getFirst().getFirst()), parts.getLast());
  }

  /// @param query takes the setting's text for `%s`, and gives one value if that is fit
  String value(Settings setting, String otherwise, String query, String expected) {
    try {
      for (var row : session.rows(query.replace("%s", Sql.literal(setting.text(otherwise))))) {
        return requireNonNull(row.getFirst());
      }
    } catch (SqlError _) { // The text is not of the type.
    }
    throw setting.invalid("Expected " + expected + ".");
  }
}
