package dev.tailrace.source.relay;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.TableReader;
import dev.tailrace.source.Tables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A database's tables in one snapshot, for diffs and polls.
public final class DialectTables implements Tables {
  private static final String PART =
      "(\"(?:[^\"]|\"\")+\"|`(?:[^`]|``)+`|\\[(?:[^]]|]])+]|[^.\"`\\[\\s]+)";
  private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  private final Dialect dialect;
  private final Map<TableName, Dialect.Table> described = new HashMap<>();
  private boolean begun;

  public DialectTables(Dialect dialect) {
    this.dialect = dialect;
  }

  @Override
  public List<Entry> list() {
    return dialect.entries().stream()
        .map(entry -> new Entry(entry.name().id(), entry.name()))
        .toList();
  }

  /// The exact spelling wins over one in another letter case.
  @Override
  public TableSchema describe(String name) {
    Matcher parts = NAME.matcher(name.strip());
    TableName asked =
        parts.matches()
            ? new TableName(
                parts.group(1) == null ? dialect.defaultSchema() : unquoted(parts.group(1)),
                unquoted(parts.group(2)))
            : new TableName("", name);
    List<TableName> alike =
        list().stream()
            .map(Entry::name)
            .filter(each -> each.quoted().equalsIgnoreCase(asked.quoted()))
            .toList();
    Dialect.Table table =
        alike.stream()
            .filter(each -> alike.size() == 1 || each.equals(asked))
            .findAny()
            .flatMap(dialect::describe)
            .orElseThrow(() ->
                dialect
                    .line()
                    .invalid(
                        "the table " + name + " does not exist, or may not be read",
                        "Correct its name, or grant SELECT on it."));
    described.put(table.schema().name(), table);
    return table.schema();
  }

  @Override
  public long estimatedRows(TableSchema table) {
    return tableOf(table).estimatedRows();
  }

  @Override
  public boolean hasRowSecurity(TableSchema table) {
    return tableOf(table).rowSecurity();
  }

  @Override
  public void read(TableSchema table, @Nullable String condition, Consumer<TableReader.Rows> sink) {
    if (hasRowSecurity(table)) {
      throw dialect
          .line()
          .invalid(
              "row-level security may hide rows of " + table.name(),
              "Read it through a view that says which rows are meant.");
    }
    if (!begun) {
      dialect.begin();
      begun = true;
    }
    List<String> conditions = condition == null ? List.of() : List.of(condition);
    var fetch = new RowFetch(dialect, tableOf(table), conditions, "", 0);
    while (fetch.next() instanceof TableReader.Rows rows) {
      sink.accept(rows);
    }
  }

  @Override
  public void close() {
    dialect.line().close();
  }

  private Dialect.Table tableOf(TableSchema table) {
    return requireNonNull(described.get(table.name()));
  }

  private static String unquoted(String part) {
    String quote = part.substring(part.length() - 1);
    return "\"`[".indexOf(part.charAt(0)) < 0
        ? part
        : part.substring(1, part.length() - 1).replace(quote + quote, quote);
  }
}
