package dev.tailrace.service;

import static dev.tailrace.testing.SqlCalls.error;
import static dev.tailrace.testing.SqlCalls.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SqlServerStatementsIT extends ServiceScenario {
  private static final String ENABLED =
      "SELECT is_event_stream_enabled FROM sys.databases WHERE name = current_database()";
  private static final String REPLICATED =
      "SELECT SCHEMA_NAME(schema_id), name FROM sys.tables WHERE is_replicated = 1";
  private static final String SECRET = "planted-hub-key";

  @Test
  void setsUpStreamingAndTakesItDown() throws IOException {
    db.execute(ORDERS, "CREATE TABLE lines (id int PRIMARY KEY)");
    db.execute("CREATE ROLE paster LOGIN PASSWORD 'paste'", "GRANT ALL ON orders TO paster");
    TailraceProcess service =
        serve(
            "credentials: {lesser: {identity: paster, secret: paste}}\nsql: {credential: lesser}",
            Map.of("TAILRACE_MASTER_KEY", "a long text for the tests' master key"));
    assertThat(run(service, ENABLED)).containsExactly("0");
    String enable =
        """
        BEGIN TRY
          EXEC sys.sp_enable_event_stream
          PRINT 'on'
        END TRY
        BEGIN CATCH
          PRINT 'Not on: ' + ERROR_MESSAGE()
        END CATCH
        GO
        """;
    assertThat(
            SqlCalls.lines(
                    service,
                    "USE [%s]\n".formatted(db.name())
                        + enable
                        + enable
                        + "CREATE MASTER KEY ENCRYPTION BY PASSWORD = '"
                        + SECRET
                        + "'")
                .stream()
                .flatMap(line -> line.findValuesAsText("notice").stream()))
        .containsExactly(
            "on",
            "Not on: The source main is enabled already.",
            "Credentials are encrypted under TAILRACE_MASTER_KEY. This statement's password is not used.");
    assertThat(run(service, ENABLED)).containsExactly("1");

    streamsWithTheRealParameters(service);
    keepsAConnectionStringAsACredential(service);

    assertThat(run(service, "EXEC sys.sp_disable_event_stream\n" + ENABLED)).containsExactly("0");
    assertThat(service.log()).doesNotContain(SECRET);
  }

  private static void streamsWithTheRealParameters(TailraceProcess service) {
    run(
        service,
        """
        DECLARE @id BIGINT
        EXEC sys.sp_create_event_stream_group @stream_group_name = N'Sales', @destination_location = N'stdout:'
        EXEC sys.sp_add_object_to_event_stream_group N'Sales', N'[public].[Orders]', @include_old_values = 0
        INSERT INTO orders VALUES (1, 'old');
        UPDATE orders SET note = 'new'
        """);
    JsonNode update = events(service, 2).getLast();
    assertThat(update.path("type").asText()).isEqualTo("com.microsoft.SQL.CES.DML.V1");
    assertThat(update.path("data").asText()).contains("new").doesNotContain("\\\"old\\\"");
    assertThat(run(service, REPLICATED)).containsExactly("public|orders");
    assertThat(
            run(
                service,
                "EXEC sp_help_change_feed_table @source_schema = 'public', @source_name = 'Orders'"))
        .singleElement()
        .asString()
        .contains("|Sales|");
    assertThat(run(service, "EXEC sp_help_change_feed_table @source_name = 'x'' OR ''''='''"))
        .isEmpty();
    assertThat(
            run(
                service,
                "SELECT error_id, error_time, error_type, error_message, source_task FROM sys.dm_change_feed_errors"))
        .isEmpty();
    service.awaitUntil(
        "a scan session",
        () ->
            !run(service, "SELECT commands_scanned FROM sys.dm_change_feed_log_scan_sessions")
                .isEmpty());

    assertThat(error(service, "EXEC sp_add_object_to_event_stream_group 'Sales', 'public.nothing'"))
        .startsWith("@object_name: ");
    assertThat(error(service, "EXEC sp_create_event_stream_group 'g', NULL, 'stdout:', NULL, 5"))
        .startsWith("@max_message_size_kb: ");
    assertThat(
            run(
                service,
                "EXEC sp_remove_object_from_event_stream_group 'Sales', 'public.orders'\n"
                    + REPLICATED))
        .isEmpty();
  }

  private void keepsAConnectionStringAsACredential(TailraceProcess service) throws IOException {
    var silent = own(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    String create =
        """
        EXEC sys.sp_create_event_stream_group @group_name = N'Hub',
          @event_hub_connection_string = N'Endpoint=sb://127.0.0.1:%d/;SharedAccessKeyName=send;SharedAccessKey=%s',
          @event_hub_name =\
        """
            .formatted(silent.getLocalPort(), SECRET);
    assertThat(error(service, create + "'no hub'")).contains("A hub's name").doesNotContain(SECRET);
    assertThat(service.api().ok("GET credentials").findValuesAsText("name"))
        .containsExactly("lesser");

    run(
        service,
        create
            + "'lines'; EXEC sys.sp_add_object_to_event_stream_group @group_name = N'Hub', @schema_name = N'public', @object_name = N'Lines';");
    assertThat(error(service, create + "'lines'")).contains("A group is named Hub already");
    assertThat(run(service, REPLICATED)).containsExactly("public|lines");
    assertThat(service.api().group("Hub").toString())
        .contains("\"format\":\"json\"", "Hub.connection-string")
        .doesNotContain(SECRET);

    String credential =
        " DATABASE SCOPED CREDENTIAL [Send] WITH IDENTITY = 'send', SECRET = '" + SECRET + "';";
    assertThat(error(service, "CREATE" + credential + "ALTER" + credential + "CREATE" + credential))
        .contains("ALTER DATABASE SCOPED CREDENTIAL");
    assertThat(
            db.texts(
                "SELECT name FROM tailrace.credentials WHERE position('"
                    + SECRET
                    + "' IN encode(sealed, 'escape')) = 0"))
        .containsExactlyInAnyOrder("Send", "Hub.connection-string");
    run(
        service,
        "EXEC sys.sp_drop_event_stream_group @group_name = N'Hub'\nDROP DATABASE SCOPED CREDENTIAL Send");
    assertThat(service.api().ok("GET credentials").findValuesAsText("name"))
        .containsExactly("lesser");
  }

  @Test
  void leavesAnotherRolesSchemaSysAlone() {
    db.execute("CREATE SCHEMA sys AUTHORIZATION pg_monitor");
    TailraceProcess service = serve("");
    assertThat(
            run(
                service,
                "EXEC sp_help_change_feed_table; SELECT count(*) FROM pg_class WHERE relnamespace = 'sys'::regnamespace"))
        .containsExactly("0");
  }
}
