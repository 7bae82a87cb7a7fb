package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.MariaDbServer;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MariaDbIT extends MariaDbScenario {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY)";

  @Test
  void sendsOnlyWhatCommitsOfXaAndSavepointsAndReadsCompressedEvents() {
    shop =
        own(new MariaDbServer("--log-bin-compress", "--log-bin-compress-min-len=10")).newDatabase();
    shop.execute(
        "CREATE TABLE t (id int PRIMARY KEY, note text); CREATE TABLE loose (n int) ENGINE = MyISAM");
    var first = serve(fromShop("t"));
    shop.execute(
        "XA START 'kept'; INSERT INTO t VALUES (1, NULL); XA END 'kept'; XA PREPARE 'kept'");
    shop.execute(
        "XA START 'undone'; INSERT INTO t VALUES (2, NULL); XA END 'undone'; XA PREPARE 'undone'");
    // With a table that cannot roll back, the log keeps the rows that the savepoint undoes.
    shop.execute(
        "BEGIN; INSERT INTO t VALUES (3, NULL); SAVEPOINT `a b`; INSERT INTO t VALUES (4, NULL); INSERT INTO loose VALUES (1); ROLLBACK TO `A b`; COMMIT");
    assertThat(rows(first, 1)).containsExactly("INSERT {\"id\":3,\"note\":null}");
    first.stop();

    shop.execute(
        "XA ROLLBACK 'undone'",
        "XA COMMIT 'kept'",
        "INSERT INTO t VALUES (5, repeat('z', 40))",
        "/* all of it, at once */ TRUNCATE `" + shop.name() + "` . t");
    assertThat(rows(serve(fromShop("t")), 3))
        .containsExactly(
            "INSERT {\"id\":1,\"note\":null}",
            "INSERT {\"id\":5,\"note\":\"" + "z".repeat(40) + "\"}",
            "TRUNCATE null");
  }

  @Test
  void stopsAtEachKindOfIncompleteChangeAndReportsWhatTheLogOmits() {
    shop = own(new MariaDbServer()).newDatabase();
    shop.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1)",
        "SET GLOBAL binlog_row_metadata = 'MINIMAL'");
    assertRefused(
        launch(db.url(), fromShop("t")),
        "binlog_row_metadata is \"MINIMAL\"",
        "SET GLOBAL binlog_row_metadata = 'FULL'");
    shop.execute("SET GLOBAL binlog_row_metadata = 'FULL'");
    var service = serve(fromShop("t"));
    Map<String, String> causes =
        Map.of(
            "SET binlog_format = STATEMENT; UPDATE t SET n = n + 1", "binlog_format was not ROW",
            "SET binlog_row_image = MINIMAL; UPDATE t SET n = n + 1",
                "binlog_row_image was not FULL",
            "SET GLOBAL binlog_row_metadata = MINIMAL; UPDATE t SET n = n + 1; SET GLOBAL binlog_row_metadata = FULL",
                "binlog_row_metadata was not FULL",
            "DO sleep(1.1); RESET MASTER; SET gtid_seq_no = 1000; UPDATE t SET n = n + 1",
                "restored");
    causes.entrySet().stream()
        .sorted(Map.Entry.comparingByValue())
        .forEach(fault -> {
          shop.execute(fault.getKey().replace("RESET MASTER", "KILL USER cdc; RESET MASTER"));
          service.awaitUntil(
              fault.getValue(),
              () -> db.text("SELECT stopped_because FROM tailrace.sources") != null);
          if (!fault.getValue().equals("restored")) {
            assertThat(db.text("SELECT stopped_because FROM tailrace.sources"))
                .contains(fault.getValue());
          }
          service.api().ok("POST sources/shop/recover", "{'resnapshot': false}");
          service.awaitReady();
        });
    assertThat(service.output()).isEmpty();

    shop.execute(
        "CREATE TABLE fresh LIKE t; RENAME TABLE t TO old, fresh TO t; INSERT INTO t VALUES (7, 7)");
    service.awaitLog("renamed or replaced");
    assertThat(rows(service, 1)).containsExactly("INSERT {\"id\":7,\"n\":7}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stopsAtABinlogThatWasResetAndHasOutgrownTheOldOne(boolean purged) {
    readOneRowAndStop();

    // A file's age is in whole seconds. The checkpoint's GTID comes again, in a later file.
    shop.execute(
        "DO sleep(1.1); KILL USER cdc; RESET MASTER",
        "INSERT INTO t VALUES (2)",
        "FLUSH BINARY LOGS");
    for (int id = 3; id < 20; id++) {
      shop.execute("INSERT INTO t VALUES (" + id + ")");
    }
    if (purged) {
      purgeTo("binlog.000002");
    }

    var second = launch(db.url(), fromShop("t"));
    second.awaitLog("its binlog has been reset");
    assertThat(second.output()).isEmpty();
  }

  @Test
  void goesOnWhenOnlyFilesThatItHasReadArePurged() {
    readOneRowAndStop();

    shop.execute("KILL USER cdc; FLUSH BINARY LOGS", "INSERT INTO t VALUES (2)");
    purgeTo("binlog.000002");

    assertThat(rows(serve(fromShop("t")), 1)).containsExactly("INSERT {\"id\":2}");
  }

  @Test
  void refusesATableThatCascadesChangeUnlessTheGroupOptsIn() {
    shop.execute(
        TABLE,
        "CREATE TABLE child (id int PRIMARY KEY, CONSTRAINT owner FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE)");
    assertRefused(
        launch(db.url(), fromShop("child")), "the foreign key owner cascades", "cascades: ignore");
    var service = serve(fromShop("child", "cascades: ignore"));
    assertThat(SqlCalls.error(service, "CREATE STREAM s ON TABLE shop." + shop.name() + ".child"))
        .contains("cascades");
    service
        .api()
        .ok(
            "POST groups",
            "{'name': 'strict', 'source': 'shop', 'tables': '"
                + shop.name()
                + ".t*', 'destination': 'stdout:'}");
    shop.execute("CREATE TABLE too (id int PRIMARY KEY REFERENCES t (id) ON UPDATE CASCADE)");
    service.awaitUntil(
        "it to stop", () -> service.api().group("strict").get("state").asText().equals("stopped"));
  }

  @Test
  void aStreamAndATaskKeepAPostgresTableEqual() {
    shop.execute(
        """
        CREATE TABLE t (id bigint unsigned PRIMARY KEY, name varchar(20) CHARACTER SET latin1, total decimal(9,2), at datetime(3), photo blob, doc json);
        INSERT INTO t SELECT seq, concat('é', seq), seq / 4, '2027-01-05 10:30:00.5', x'00ff', '{"a": [1.50, null]}' FROM seq_1_to_300
        """);
    db.execute(
        "CREATE TABLE copy (id numeric PRIMARY KEY, name text, total numeric, at timestamp, photo bytea, doc jsonb)");
    var service = serve("sources: {shop: {url: '" + shop.url() + "'}}");
    SqlCalls.run(
        service,
        """
        CREATE STREAM moves ON TABLE shop.%s.t SHOW_INITIAL_ROWS = TRUE;
        CREATE TASK keep WHEN SYSTEM$STREAM_HAS_DATA('moves') AS BEGIN
          DELETE FROM copy USING moves WHERE METADATA$ACTION = 'DELETE' AND copy.id = moves.id;
          INSERT INTO copy SELECT id, name, total, at, photo, doc FROM moves WHERE METADATA$ACTION = 'INSERT';
        END;
        ALTER TASK keep RESUME;
        EXECUTE TASK keep AWAIT
        """
            .formatted(shop.name()));
    shop.execute(
        "UPDATE t SET total = -total WHERE id % 3 = 0",
        "DELETE FROM t WHERE id % 7 = 0",
        "UPDATE t SET id = 18446744073709551615, photo = NULL WHERE id = 1");
    SqlCalls.run(service, "EXECUTE TASK keep AWAIT");
    assertThat(db.number("SELECT count(*) FROM copy")).isEqualTo(258);
    assertThat(diff()).isEqualTo("0\nNo differences.\n");

    db.execute(
        "DELETE FROM copy WHERE id = 2; UPDATE copy SET photo = '', at = now() WHERE id = 3");
    assertThat(diff("--apply")).isEqualTo("1\ninserts: 1, updates: 1, deletes: 0\n");
    assertThat(diff()).startsWith("0\n");

    shop.execute("SET sql_mode = ''; UPDATE t SET at = '0000-00-00' WHERE id = 2");
    SqlCalls.run(service, "EXECUTE TASK keep AWAIT");
    assertThat(db.text("SELECT at FROM copy WHERE id = 2")).isEqualTo("-infinity");
  }

  @Test
  void pollsAViewAndSnapshotsAKeylessTable() {
    shop.execute(
        TABLE,
        "CREATE VIEW doubled AS SELECT id * 2 AS id FROM t; CREATE TABLE bag (n int); INSERT INTO bag VALUES (1), (1)");
    var service =
        serve(
            """
            sources: {shop: {url: '%s'}, polled: {url: '%1$s', poll: 100ms}}
            groups:
              orders: {source: shop, tables: %s.bag, snapshot: true, destination: 'stdout:'}
              views: {source: polled, tables: %2$s.doubled, destination: 'stdout:'}
            """
                .formatted(shop.url(), shop.name()));
    awaitSnapshots(service);
    shop.execute("INSERT INTO t VALUES (4)");
    assertThat(rows(service, 3))
        .containsExactly("SNAPSHOT {\"n\":1}", "SNAPSHOT {\"n\":1}", "INSERT {\"id\":8}");
    service.api().refuses("POST groups/orders/snapshots", "{'where': 'nothing = 1'}", 400, "where");
  }

  /// On a server of its own, whose binlog the test may then spoil.
  private void readOneRowAndStop() {
    shop = own(new MariaDbServer()).newDatabase();
    shop.execute(TABLE);
    var service = serve(fromShop("t"));
    shop.execute("INSERT INTO t VALUES (1)");
    assertThat(rows(service, 1)).hasSize(1);
    service.stop();
  }

  /// The server keeps a file until it no longer needs it to recover.
  private void purgeTo(String file) {
    Awaitility.await()
        .until(() -> {
          shop.execute("PURGE BINARY LOGS TO '" + file + "'");
          return shop.text("SHOW BINARY LOGS").equals(file);
        });
  }

  private String diff(String... more) {
    return TailraceProcess.run(
        Map.of("TAILRACE_DATABASE", db.url()),
        Stream.concat(Stream.of("diff", "copy", "t", "--new-database", shop.url()), Stream.of(more))
            .toArray(String[]::new));
  }
}
