package dev.tailrace.source.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.source.relay.Line;
import io.vertx.mssqlclient.MSSQLException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SetUpTest {
  private final Line line = new DocumentedCdc().line();

  @Test
  void givesTheStatementThatEnablesTheDatabase() {
    assertThat(faults(new Settings(16, 3, false, true, true)))
        .singleElement()
        .asString()
        .contains("not enabled for the database", "EXEC sys.sp_cdc_enable_db;");
  }

  @Test
  void givesTheStatementThatEnablesATable() {
    var table = new TableName("dbo", "o'brien");

    assertThat(SqlServerDialect.entry(table, false, false).obstacle())
        .endsWith(
            "\nRun EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'o''brien', @role_name = NULL;");
    assertThat(SqlServerDialect.entry(table, false, true).obstacle()).isNull();
  }

  @Test
  void listsEveryFaultButTakesAzuresVersionForCurrent() {
    assertThat(faults(new Settings(13, 4, false, false, true)))
        .satisfiesExactly(
            fault -> assertThat(fault).contains("2017"),
            fault -> assertThat(fault).contains("Express"),
            fault -> assertThat(fault).contains("db_datareader"));
    assertThat(faults(new Settings(12, 5, true, true, true))).isEmpty();
  }

  @Test
  void tellsErrorsThatPassFromThoseToMend() {
    assertThat(error(3952, 16).getMessage()).contains("ALLOW_SNAPSHOT_ISOLATION ON");
    assertThat(List.of(error(1205, 13), error(701, 17)))
        .allMatch(failure -> failure.kind() == Failure.Kind.TRANSIENT);
    assertThat(List.of(error(18456, 14), error(207, 16)))
        .allMatch(failure -> failure.kind() == Failure.Kind.INVALID);
  }

  @Test
  void readsAUrlAndRefusesACheckThatTheClientWouldSkip(@TempDir Path folder) throws IOException {
    assertThat(SqlServerUrl.parse("sqlserver://cdc:secret@db/shop")).hasToString("db:1433/shop");

    Path root = Files.createFile(folder.resolve("root.pem"));
    assertThatThrownBy(() ->
            SqlServerUrl.parse(
                "sqlserver://cdc:secret@db/shop?sslmode=verify-full&sslrootcert=" + root))
        .hasMessageContaining("Use verify-ca")
        .hasMessageNotContaining("secret");
  }

  private List<String> faults(Settings settings) {
    return settings.faults(line).stream().map(Failure::getMessage).toList();
  }

  private Failure error(int number, int severity) {
    return line.explain(
        new MSSQLException(number, (byte) 1, (byte) severity, "Refused.", "db", "", 1));
  }
}
