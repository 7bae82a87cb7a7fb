package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tailrace.testing.AwsEnvironment;
import dev.tailrace.testing.HttpSink;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.SinkCertificate;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The logins and the advice for managed databases, as far as a plain PostgreSQL can stand in for
/// them.
class ManagedPostgresIT extends ServiceScenario {
  private static final Path FOLDER = Machine.folder("managed");
  private static final SinkCertificate SERVER = SinkCertificate.create(FOLDER, "server");
  private static final SinkCertificate CLIENT = SinkCertificate.create(FOLDER, "certified");
  private static final String VERIFIED = "sslmode=verify-full&sslrootcert=" + SERVER.file();
  private static PostgresServer server;

  @BeforeAll
  static void startServer() {
    server = new PostgresServer();
    server.put("server.crt", SERVER.pem());
    server.put("server.key", Machine.read(SERVER.key()));
    server.put("clients.crt", CLIENT.pem());
    // The services ask for a token as a plain password. Only AWS can check one of its own.
    server.put(
        "pg_hba.conf",
        """
        hostssl all entra 127.0.0.1/32 password
        hostssl all iam 127.0.0.1/32 trust
        hostssl all certified 127.0.0.1/32 cert
        host all all 127.0.0.1/32 scram-sha-256
        """);
    server
        .database("postgres")
        .execute(
            "CREATE ROLE entra SUPERUSER LOGIN PASSWORD 'planted-1'; CREATE ROLE rotated SUPERUSER LOGIN PASSWORD 'planted-1'",
            "CREATE ROLE iam SUPERUSER LOGIN; CREATE ROLE certified SUPERUSER LOGIN",
            "ALTER SYSTEM SET ssl = on",
            "ALTER SYSTEM SET ssl_ca_file = 'clients.crt'");
    server.stop("fast");
    server.start();
  }

  @AfterAll
  static void endServer() {
    server.close();
  }

  @BeforeEach
  void moveToTheServer() {
    db = server.newDatabase();
    db.execute(ORDERS);
  }

  @Test
  void reconnectsWithARotatedFileAndARenewedEntraToken() {
    var current = new AtomicReference<>("planted-1");
    var issuer =
        own(
            new HttpSink(request -> {
              if (request.text().contains("planted-client")
                  && request.text().contains("ossrdbms-aad.database.windows.net")) {
                request
                    .response()
                    .putHeader("content-type", "application/json")
                    .end(
                        "{\"token_type\": \"Bearer\", \"access_token\": \"%s\", \"expires_in\": 4}"
                            .formatted(current.get()));
              } else {
                request.answer(401);
              }
            }));
    Path file = Machine.write(FOLDER.resolve("password"), "planted-1\n");
    String source =
        db.url("entra", "planted-client")
            + "?auth=entra-client-secret&tenant=shop&client_id=app&token_endpoint="
            + issuer.url("")
            + "&"
            + VERIFIED;
    var service =
        launch(
                db.url("rotated", "") + "?password_file=" + file,
                "sources: {shop: {url: '%s'}}\n".formatted(source)
                    + TailraceProcess.oneGroup("public.orders", "stdout:", "source: shop"))
            .awaitReady();
    db.execute("INSERT INTO orders VALUES (1)");
    events(service, 1);
    awaitConfirmed(service);

    current.set("planted-2");
    Machine.write(file, "planted-2\n");
    db.execute(
        "ALTER ROLE entra PASSWORD 'planted-2'; ALTER ROLE rotated PASSWORD 'planted-2'",
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename IN ('entra', 'rotated')",
        "INSERT INTO orders VALUES (2)");

    assertThat(events(service, 2).getLast().at("/data/after/id").asInt()).isEqualTo(2);
    awaitConfirmed(service);
    assertThat(service.log()).doesNotContain("planted", "\tat ");
    var refusal =
        service
            .api()
            .call(
                "POST sources/other/enable",
                "{'url': '%s?password_file=%s'}".formatted(db.url("rotated", ""), file));
    assertThat(refusal.text()).contains("Only the configuration file");
  }

  @Test
  void signsForRdsWithAPodsWebIdentityAndLogsInByCertificate() {
    var asked = new AtomicReference<>("");
    var sts =
        own(
            new HttpSink(request -> {
              asked.set(request.text());
              request
                  .response()
                  .end(
                      """
                      <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
                        <AccessKeyId>id</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>
                        <SessionToken>token</SessionToken><Expiration>%s</Expiration>
                      </Credentials><AssumedRoleUser><Arn>arn:aws:sts::123456789012:assumed-role/cdc/pod</Arn></AssumedRoleUser>
                      </AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>
                      """
                          .formatted(Instant.now().plusSeconds(3600)));
            }));
    String home =
        db.url("certified", "")
            + "?%s&sslcert=%s&sslkey=%s".formatted(VERIFIED, CLIENT.file(), CLIENT.key());
    String source = db.url("iam", "") + "?auth=rds-iam&aws_region=eu-west-1&" + VERIFIED;
    var service =
        own(new TailraceProcess(
                home,
                "sources: {shop: {url: '%s'}}\n".formatted(source)
                    + TailraceProcess.oneGroup("public.orders", "stdout:", "source: shop"),
                TailraceProcess.QUICK,
                AwsEnvironment.with(
                    Map.of(
                        "AWS_ENDPOINT_URL_STS", sts.url(""),
                        "AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/cdc",
                        "AWS_WEB_IDENTITY_TOKEN_FILE",
                            Machine.write(FOLDER.resolve("identity"), "pod-token").toString()))))
            .awaitReady();
    db.execute("INSERT INTO orders VALUES (1)");

    events(service, 1);
    assertThat(asked.get()).contains("WebIdentityToken=pod-token");
  }

  @Test
  void trustsTheJvmsAuthoritiesIfAskedAndLoadsNoCloudLibraryUnasked() {
    Path store = FOLDER.resolve("trusted.p12");
    Machine.run(
        List.of(
            System.getProperty("java.home") + "/bin/keytool",
            "-importcert",
            "-noprompt",
            "-file",
            SERVER.file().toString(),
            "-keystore",
            store.toString(),
            "-storepass",
            "public"));
    String url = db.url() + "?sslrootcert=system";
    assertThat(doctor(url)).contains("TLS failed");

    Path loaded = FOLDER.resolve("classes");
    String flags =
        "-XX:TieredStopAtLevel=1 -Xlog:class+init:file=%s -Djavax.net.ssl.trustStore=%s -Djavax.net.ssl.trustStorePassword=public"
            .formatted(loaded, store);
    assertThat(
            TailraceProcess.run(
                Map.of("TAILRACE_DATABASE", url, "TAILRACE_JAVA_OPTS", flags), "doctor"))
        .startsWith("0\n");
    assertThat(
            Machine.read(loaded)
                .lines()
                .filter(line ->
                    line.matches(
                        ".*Initializing '(software/amazon|com/azure|dev/tailrace/postgres/Hosts').*")))
        .singleElement()
        .asString()
        .contains("Hosts");
  }

  @ParameterizedTest
  @CsvSource({
    "rds_replication, false, DB parameter group",
    "rds_replication, true, DB cluster parameter group",
    "cloudsqlsuperuser, false, database flags",
    "azure_pg_admin, false, server parameters"
  })
  void advisesNoAlterSystemWhereItIsRefused(String role, boolean aurora, String place) {
    db.execute("CREATE ROLE " + role);
    own(() -> db.execute("DROP ROLE " + role));
    if (aurora) {
      db.execute("CREATE FUNCTION aurora_version() RETURNS text RETURN '17'");
    }
    assertThat(doctor(db.url()))
        .contains("Set max_slot_wal_keep_size to 51200 in", place)
        .doesNotContain("ALTER SYSTEM");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "extra_float_digits, search_path, statement_timeout, jit, quote_all_identifiers, idle_session_timeout, default_transaction_isolation, synchronous_commit, intervalstyle"
      })
  void namesATransactionPooler(String ignored) {
    assumeTrue(Machine.program("pgbouncer").isPresent(), "Left out: this test needs PgBouncer.");
    int port = Machine.freePort();
    Path users =
        Machine.write(
            FOLDER.resolve("users"),
            "\"%s\" \"%s\"\n".formatted(PostgresServer.USER, PostgresServer.PASSWORD));
    Path settings =
        Machine.write(
            FOLDER.resolve("pgbouncer.ini"),
            """
            [databases]
            * = host=127.0.0.1 port=%d
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_file = %s
            pool_mode = transaction
            ignore_startup_parameters = %s
            %s
            """
                .formatted(
                    db.port(),
                    port,
                    users,
                    ignored,
                    System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
    Path log = FOLDER.resolve("pgbouncer.log");
    String program = Machine.program("pgbouncer").orElseThrow().toString();
    Process pooler =
        Machine.start(
            new ProcessBuilder(program, settings.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile()));
    own(() -> pooler.destroyForcibly().onExit().join());
    Awaitility.await().untilAsserted(() -> assertThat(Machine.read(log)).contains("process up"));

    assertRefused(
        launch(new TestDatabase(port, db.name()).url(), toStdout("public.orders")),
        "seems to be a connection pooler",
        "own host and port");
  }

  private static String doctor(String home) {
    return TailraceProcess.run(Map.of("TAILRACE_DATABASE", home), "doctor");
  }
}
