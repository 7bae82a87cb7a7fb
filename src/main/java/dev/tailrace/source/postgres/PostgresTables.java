package dev.tailrace.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.ServerError;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.source.TableReader;
import dev.tailrace.source.Tables;
import dev.tailrace.source.ValueParser;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// One read-only transaction. The catalog is read beside it, so that tables are locked before the
/// snapshot starts: one that was rewritten after that would look empty.
public final class PostgresTables implements Tables, ValueParser {
  private static final Pattern ESTIMATE = Pattern.compile(" rows=(\\d{1,18})");

  /// The locked tables whose files are newer than the snapshot.
  private static final String REWRITTEN =
      """
      SELECT c.oid::regclass FROM pg_locks JOIN pg_class c ON c.oid = relation
      WHERE pid = pg_backend_pid() AND relkind = 'r' AND relfilenode NOT IN (0, pg_relation_filenode(c.oid))
      """;

  private final Database database;
  private final TableLookup lookup;
  private final QueryConnection connection;
  private final TextCasts casts;
  private final AtomicBoolean closed = new AtomicBoolean();
  private boolean inSnapshot;

  /// Takes over the database.
  PostgresTables(Database database) {
    this.database = database;
    this.casts = new TextCasts(database);
    try {
      this.lookup = new TableLookup(database);
      this.connection = new QueryConnection(database);
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
    connection.send(TextConnection.WATCH_CLIENT.getBytes(UTF_8));
    connection.send(
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL lock_timeout = '30s'"
            .getBytes(UTF_8));
  }

  /// A type's name without the length or precision to which a cast would cut a value.
  public static String unlimited(String type) {
    return type.contains("\"")
        ? type
        : type.replaceFirst("\\(.*\\)", "")
            .replaceFirst("^character(?=$|\\[)", "bpchar")
            .replaceFirst("^bit(?=$|\\[)", "varbit")
            .replaceFirst("^interval [a-z ]+", "interval");
  }

  @Override
  public List<Entry> list() {
    return lookup.all().stream().map(table -> new Entry(table.id(), table.name())).toList();
  }

  @Override
  public TableSchema describe(String name) {
    TableLookup.Found table = lookup.named(name);
    if (table.lockable()) {
      run("LOCK " + table.name().quoted() + " IN ACCESS SHARE MODE", 0, _ -> {});
    }
    if (!table.equals(lookup.named(name)) || (inSnapshot && !texts(REWRITTEN).isEmpty())) {
      throw database.errors().passing(table.name() + " has just been replaced or rewritten");
    }
    return lookup.schemaOf(table);
  }

  @Override
  public boolean hasRowSecurity(TableSchema table) {
    return database
        .sql()
        .row(
            "SELECT EXISTS (SELECT FROM pg_class WHERE oid = $1::bigint::oid AND relrowsecurity)",
            table.id())
        .getBoolean(0);
  }

  @Override
  public long estimatedRows(TableSchema table) {
    return estimatedRows(table.name().quoted());
  }

  /// @param from what [#from] gives
  public long estimatedRows(String from) {
    Matcher rows = ESTIMATE.matcher(texts("EXPLAIN SELECT FROM " + from + " t").getFirst());
    return rows.find() ? Long.parseLong(rows.group(1)) : 0;
  }

  @Override
  public void read(TableSchema table, @Nullable String condition, Consumer<TableReader.Rows> sink) {
    // The text of a regclass depends on the path, and the log's has only the catalog.
    boolean namesObjects =
        condition == null
            && table.columns().stream().anyMatch(column -> column.type().startsWith("reg"));
    query(
        "%s SELECT %s FROM %s t"
            .formatted(
                namesObjects ? "SET LOCAL search_path = pg_catalog;" : "",
                columns(table, "t"),
                from(table, condition)),
        table.columns().size(),
        sink);
  }

  @Override
  public List<Row> parse(List<Column> columns, List<List<@Nullable String>> texts) {
    return casts.cast(columns, texts);
  }

  /// A table's columns, as a query selects them from an alias.
  public static String columns(TableSchema table, String alias) {
    return table.columns().stream()
        .map(column -> alias + "." + TableName.quote(column.name()))
        .collect(Collectors.joining(", "));
  }

  /// The rows that meet a user's condition, as an item of FROM that still needs an alias.
  public String from(TableSchema table, @Nullable String condition) {
    String name = table.name().quoted();
    if (condition == null) {
      return name;
    }
    PostgresTableReader.checkCondition(
        database, table.name(), name, lookup.searchPath(), condition);
    return "(SELECT * FROM %s WHERE (%s\n))".formatted(name, condition);
  }

  /// Runs a script in the snapshot, where names mean what they mean to the role.
  ///
  /// @param width of its rows
  public void query(String script, int width, Consumer<TableReader.Rows> sink) {
    inSnapshot = true;
    run(lookup.searchPath() + script, width, sink);
  }

  /// The first column of a short result, which has no null.
  public List<String> texts(String script) {
    var texts = new ArrayList<String>();
    query(
        script,
        1,
        read -> read.rows().forEach(row -> texts.add(new String(row.bytesOf(0), UTF_8))));
    return texts;
  }

  /// Runs a query in the snapshot whose values are wanted in binary, which only a cursor gives.
  public void queryBinary(String settings, String query, int width, Consumer<Row> sink) {
    inSnapshot = true;
    exchange(
        "%s%s DECLARE packed BINARY NO SCROLL CURSOR FOR %s; FETCH ALL FROM packed; CLOSE packed"
            .formatted(lookup.searchPath(), settings, query),
        width,
        read -> read.rows().forEach(sink));
  }

  public TableTraits traitsOf(TableSchema table) {
    return TableTraits.read(database.sql(), table.id());
  }

  /// A second connection, in a transaction that may write and that shares this snapshot. It
  /// therefore fails on a row that has changed since. The caller closes it.
  public TextConnection openWriter() {
    String snapshot = texts("SELECT pg_export_snapshot()").getFirst();
    TextConnection writer = TextConnection.open(database);
    try {
      writer.run(
          "BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT %s; SET LOCAL lock_timeout = '30s'; %s"
              .formatted(Sql.literal(snapshot), lookup.searchPath()));
      return writer;
    } catch (RuntimeException e) {
      writer.close();
      throw e;
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      connection.close();
      casts.close();
      database.close();
    }
  }

  private void run(String script, int width, Consumer<TableReader.Rows> sink) {
    exchange(
        script,
        width,
        read ->
            sink.accept(
                connection.hasUncheckedText()
                    ? new TableReader.Rows(
                        read.rows().stream().map(Row::withoutInvalidText).toList(), read.bytes())
                    : read));
  }

  private void exchange(String script, int width, Consumer<TableReader.Rows> sink) {
    connection.send(script.getBytes(UTF_8));
    while (!connection.isIdle()) {
      TableReader.Rows read = connection.read(width, this::explain);
      if (read.rows().isEmpty()) {
        continue;
      }
      if (read.rows().getFirst().cutFrom() > 0) {
        throw database
            .errors()
            .invalid(
                "a row takes %d MB, and may take only a tenth of the heap"
                    .formatted((read.rows().getFirst().cutFrom() >> 20) + 1),
                "Raise -Xmx in TAILRACE_JAVA_OPTS.");
      }
      sink.accept(read);
    }
  }

  private Failure explain(ServerError error) {
    if (error.state().equals("42501") && error.message().contains("row-level security")) {
      return database
          .errors()
          .invalid(
              error.message(),
              "Only a part would be read. Run ALTER ROLE %s BYPASSRLS; or use another role."
                  .formatted(TableName.quote(database.url().user())));
    }
    return error.state().matches("(0A|2[125]|3[89]|P0).*")
        ? database.errors().invalid(error.message(), "Correct the condition or the view.")
        : database.errors().explain(error.state(), error.message());
  }
}
