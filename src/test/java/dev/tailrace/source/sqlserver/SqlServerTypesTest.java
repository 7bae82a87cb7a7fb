package dev.tailrace.source.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.TableName;
import dev.tailrace.source.relay.RowText;
import io.vertx.core.buffer.Buffer;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          datetime          | 2027-01-05 10:30:00.000     | 2027-01-05 10:30:00          | CONVERT(datetime, '2027-01-05T10:30:00')
          datetime          | 2027-01-05 10:30:45.997     | 2027-01-05 10:30:45.997      | CONVERT(datetime, '2027-01-05T10:30:45.997')
          datetime2(0)      | 2027-01-05 10:30:00         | 2027-01-05 10:30:00          | CONVERT(datetime2(0), '2027-01-05T10:30:00')
          datetime2(7)      | 2027-01-05 10:30:45.1234567 | 2027-01-05T10:30:45.1234567  | CONVERT(datetime2(7), '2027-01-05T10:30:45.1234567')
          datetimeoffset(3) | 2027-01-05 10:30:45.1200000 | 2027-01-05 10:30:45.12+00    | CONVERT(datetimeoffset(3), '2027-01-05T10:30:45.12Z')
          datetimeoffset(7) | 2027-01-05 10:30:45.0000001 | 2027-01-05T10:30:45.0000001Z | CONVERT(datetimeoffset(7), '2027-01-05T10:30:45.0000001Z')
          time(3)           | 10:00:00.500                | 10:00:00.5                   | CONVERT(time(3), '10:00:00.5')
          """)
  void spellsTimesWithEveryDigit(String type, String selected, String cell, String literal) {
    assertThat(cell(type, selected)).isEqualTo(cell);
    assertThat(literal(type, cell)).isEqualTo(literal);
  }

  @Test
  void keepsASeventhDigitFromPostgresWhichWouldRoundIt() {
    assertThat(
            Stream.of("datetime2(7)", "datetime2(6)", "decimal(9,2)", "tinyint", "timestamp")
                .map(type -> SqlServerTypes.portable(type).postgresType()))
        .containsExactly(
            "text", "timestamp without time zone", "numeric(9,2)", "smallint", "bytea");
  }

  @Test
  void spellsNumbersAsPostgresDoes() {
    assertThat(
            Stream.of(0.0, -0.0, 100.0, 0.0001, 0.00001, 123456789012345.0, 1e15, -1.5e300)
                .map(value -> cell("float", value)))
        .containsExactly(
            "0", "-0", "100", "0.0001", "1e-05", "123456789012345", "1e+15", "-1.5e+300");
    assertThat(Stream.of(0.1f, 100000f, 1234567f).map(value -> cell("real", value)))
        .containsExactly("0.1", "100000", "1.234567e+06");
    assertThat(cell("decimal(38,10)", new BigDecimal("1E-10"))).isEqualTo("0.0000000001");
    assertThat(cell("bit", true)).isEqualTo("t");
  }

  @Test
  void spellsBytesAndTextAndCallsHalfASurrogatePairUnavailable() {
    assertThat(cell("varbinary(max)", Buffer.buffer(new byte[] {0, -1}))).isEqualTo("\\x00ff");
    assertThat(literal("binary(2)", "\\x00ff")).isEqualTo("0x00ff");
    assertThat(cell("nvarchar(9)", Buffer.buffer("é🚚".getBytes(UTF_16LE)))).isEqualTo("é🚚");
    assertThat(cell("nvarchar(9)", Buffer.buffer(new byte[] {0x3d, (byte) 0xd8}))).isNull();
  }

  @Test
  void comparesAVarcharKeyInItsOwnCollation() {
    assertThat(literal("varchar(9)", "'"))
        .isEqualTo(
            "CONVERT(varchar(8000), CONVERT(nvarchar(4000), 0x2700) COLLATE Latin1_General_BIN)");
  }

  @Test
  void namesATypeByCharactersAndNotByBytes() {
    assertThat(SqlServerTypes.name("nvarchar", 100, 0, 0)).isEqualTo("nvarchar(50)");
    assertThat(SqlServerTypes.name("nvarchar", -1, 0, 0)).isEqualTo("nvarchar(max)");
  }

  @Test
  void takesAPartOfAKeyForNoKeyAndAComputedColumnForUnavailable() {
    List<Field> fields =
        List.of(
            new Field("id", "int", null, 1, true, false, "id"),
            new Field("sum", "int", null, 2, false, false, "sum"));
    Layout layout = Layout.of(new TableName("dbo", "t"), fields, 2);

    assertThat(layout.schema().key()).isEmpty();
    assertThat(RowText.row(layout.inChangeTable(), _ -> 1).isAvailable(1)).isFalse();
  }

  private static String cell(String type, Object value) {
    return SqlServerTypes.selected("[c]", type, null).cell().apply(value) instanceof byte[] cell
        ? new String(cell, UTF_8)
        : null;
  }

  private static String literal(String type, String cell) {
    return SqlServerTypes.selected("[c]", type, "Latin1_General_BIN")
        .literal()
        .apply(cell.getBytes(UTF_8));
  }
}
