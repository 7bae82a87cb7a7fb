package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Servers;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/// Tests of streams that share one service and one database. In their SQL, `{name}` stands for a
/// name that only the present test has: by custom `{t}` is the table, `{s}` its stream, and `{out}`
/// where the consumed rows go.
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StreamScenario {
  static final String KEYED = "id int PRIMARY KEY, note text";
  static final String KEYLESS = "id int, note text";
  static final String COPY = "INSERT INTO {out} SELECT id FROM {s}";
  static final String NO_RIGHT = "42501";

  final TestDatabase db = Servers.postgres().newDatabase();

  /// Replaced by a restart, which other threads have to see.
  volatile TailraceProcess service;

  private String yaml;
  private int test;

  /// Makes what the service needs at its start, and returns its file.
  String prepare() {
    return "";
  }

  @BeforeAll
  void startService() {
    yaml = prepare();
    launch();
  }

  @BeforeEach
  void takeNewNames() {
    test++;
  }

  @AfterAll
  void endService() {
    service.close();
    db.execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active");
  }

  void killAndRestart() {
    service.close();
    launch();
  }

  private void launch() {
    service = new TailraceProcess(db.url(), yaml, TailraceProcess.QUICK).awaitReady();
  }

  String named(String sql) {
    return sql.replaceAll("\\{(\\w+)}", "$1_" + test);
  }

  /// Runs a script as `tailrace sql` does, and returns the rows of its last query.
  List<String> sql(String script) {
    return SqlCalls.run(service, named(script));
  }

  String error(String script) {
    return SqlCalls.error(service, named(script));
  }

  /// Runs each script as the application would, in a transaction of its own.
  void write(String... scripts) {
    db.execute(Stream.of(scripts).map(this::named).toArray(String[]::new));
  }

  String text(String query) {
    return db.text(named(query));
  }

  /// Makes `{t}` and `{out}`, runs the statements, and then makes `{s}`.
  void createStream(String columns, String... statements) {
    sql("CREATE TABLE {t} (" + columns + "); CREATE TABLE {out} (id int)");
    write(statements);
    sql("CREATE STREAM {s} ON TABLE {t}");
  }

  /// A stream's rows as `ACTION|isupdate|values`.
  List<String> changes(String stream, String columns) {
    return sql("SELECT METADATA$ACTION, METADATA$ISUPDATE, " + columns + " FROM " + stream);
  }

  List<String> changes(String stream) {
    return changes(stream, "id, note");
  }

  /// The ids in a table or a stream, in order. Other clients then see that stream's changes too.
  List<Integer> ids(String relation) {
    return sql("SELECT id FROM " + relation + " ORDER BY id").stream()
        .map(Integer::valueOf)
        .toList();
  }

  void discard(String stream) {
    sql("INSERT INTO {out} SELECT id FROM " + stream + " WHERE false");
  }

  boolean isStale(String stream) {
    return Boolean.parseBoolean(
        text(
            "SELECT stale::text FROM tailrace.stream_list WHERE relation = '"
                + stream
                + "'::regclass"));
  }

  void awaitStale(String stream) {
    service.awaitUntil(named(stream) + " to go stale", () -> isStale(stream));
    assertThat(error("SELECT * FROM " + stream)).contains("stale");
  }

  StreamClient client() throws SQLException {
    return new StreamClient(db, this::named);
  }
}
