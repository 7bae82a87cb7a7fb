package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/// Who may read and consume a stream. The service runs its users' SQL as a lesser login.
class StreamRightsIT extends StreamScenario {
  private static final String CONSUME = "SELECT tailrace.consume('{s}')";

  private final String lesser = db.name() + "_lesser";
  private final String clerk = db.name() + "_clerk";

  @Override
  String prepare() {
    db.execute(
        "CREATE ROLE " + clerk,
        "CREATE ROLE " + lesser + " LOGIN PASSWORD 'lesser-password'",
        "GRANT CREATE ON SCHEMA public TO " + lesser);
    return """
    credentials:
      lesser: {identity: %s, secret: lesser-password}
    sql: {credential: lesser}
    """
        .formatted(lesser);
  }

  @Test
  void selectReadsAndDeleteConsumes() throws SQLException {
    createStream(KEYED);
    write("INSERT INTO {t} VALUES (1)");
    assertThat(ids("{s}")).containsExactly(1);
    String listed = "SELECT count(*) FROM tailrace.stream_list";

    try (var client = asClerk()) {
      assertNoRight(
          client,
          "SELECT * FROM {s}",
          "SELECT * FROM tailrace.changes(NULL::{s})",
          "SELECT tailrace.stream_has_data('{s}')",
          CONSUME);
      assertThat(client.numbers(listed)).containsExactly(0);
      client.commit();

      write("GRANT SELECT ON {s} TO " + clerk);
      assertThat(client.ids("{s}")).containsExactly(1);
      assertThat(client.numbers(listed)).containsExactly(1);
      assertNoRight(client, CONSUME);

      write("GRANT DELETE ON {s} TO " + clerk);
      assertThat(client.ids("{s}")).containsExactly(1);
      client.run(CONSUME);
      client.commit();
    }
    assertThat(ids("{s}")).isEmpty();
  }

  @Test
  void noOtherRoleReachesTailracesTables() throws SQLException {
    createStream(KEYED);
    List<String> tables =
        db.texts(
            "SELECT oid::regclass FROM pg_class WHERE relnamespace = 'tailrace'::regnamespace AND relkind IN ('r', 'p')");
    assertThat(tables).contains("tailrace.changes_log");
    try (var client = asClerk()) {
      for (String table : tables) {
        assertNoRight(client, "SELECT FROM " + table, "DELETE FROM " + table + " WHERE false");
        assertThat(error("SELECT FROM " + table)).contains("permission denied");
      }
    }
  }

  @Test
  void theLesserLoginStreamsItsOwnTablesOnly() {
    assertThat(sql("SELECT session_user")).containsExactly(lesser);
    createStream(KEYED);
    write("INSERT INTO {t} VALUES (1)", "CREATE TABLE {hidden} (" + KEYED + ")");
    sql(COPY);
    assertThat(ids("{out}")).containsExactly(1);
    assertThat(ids("{s}")).isEmpty();

    assertThat(error("CREATE STREAM {peek} ON TABLE {hidden}")).contains(named("{hidden}"));
    assertThat(text("SELECT to_regclass('{peek}')")).isNull();
  }

  private StreamClient asClerk() throws SQLException {
    var client = client();
    client.run("SET SESSION AUTHORIZATION " + clerk);
    client.commit();
    return client;
  }

  private static void assertNoRight(StreamClient client, String... statements) throws SQLException {
    for (String statement : statements) {
      assertThat(client.refusal(statement).getSQLState()).as(statement).isEqualTo(NO_RIGHT);
    }
  }
}
