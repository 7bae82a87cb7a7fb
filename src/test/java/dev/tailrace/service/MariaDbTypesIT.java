package dev.tailrace.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// The server is the oracle: each value in an event, written back, is the stored one. Log and
/// snapshot agree.
class MariaDbTypesIT extends MariaDbScenario {
  private static final int ROWS = 60;

  /// @param values SQL, of which one is picked for each row. `?` stands for a random number from 0
  ///   to 1.
  private record Type(String name, List<String> values) {
    Type(String name, String... values) {
      this(name, List.of(values));
    }
  }

  private static final List<Type> TYPES =
      List.of(
          new Type("year", "0", "1901", "2155"),
          new Type("tinyint", "-128", "127"),
          new Type("tinyint unsigned", "255"),
          new Type("smallint", "-32768", "? * 32767"),
          new Type("mediumint", "-8388608", "8388607"),
          new Type("mediumint unsigned zerofill", "16777215", "7"),
          new Type("int", "-2147483648", "? * 2e9"),
          new Type("int unsigned", "4294967295"),
          new Type("bigint", "-9223372036854775808", "? * 9e18"),
          new Type("bigint unsigned", "18446744073709551615", "0"),
          new Type(
              "decimal(65,30)",
              "-99999999999999999999999999999999999.999999999999999999999999999999",
              "0",
              "(? - 0.5) * 1e20",
              "1000000000.000000001"),
          new Type("decimal(10,2)", "-0.01", "(? - 0.5) * 1e8"),
          new Type("decimal(9,9)", "? - 0.5"),
          new Type("decimal(18,0) zerofill", "? * 1e17", "0"),
          new Type("float", "? * 1e30", "1.17549435e-38", "-0.1"),
          new Type("float(7,3)", "? * 100"),
          new Type("double", "?", "1.7976931348623157e308", "-5e-324"),
          new Type("bit(1)", "0", "1"),
          new Type("bit(13)", "floor(? * 8191)"),
          new Type("bit(64)", "18446744073709551615", "5"),
          new Type("date", "'0000-00-00'", "'2027-00-05'", "'9999-12-31'", "'1000-01-01'"),
          new Type("datetime", "'0000-00-00 00:00:00'", "'2027-01-05 23:59:50'"),
          new Type("datetime(3)", "from_unixtime(? * 2e9)"),
          new Type("datetime(6)", "'9999-12-31 23:59:59.999999'"),
          new Type("timestamp NULL", "0", "from_unixtime(1 + ? * 2e9)"),
          new Type("timestamp(5) NULL", "from_unixtime(1 + ? * 2e9)"),
          new Type("time", "'-838:59:59'", "'00:00:00'"),
          new Type("time(1)", "'-00:00:00.1'", "sec_to_time((? - 0.5) * 6e6)"),
          new Type("time(4)", "sec_to_time((? - 0.5) * 6e6)"),
          new Type("time(6)", "'-00:00:01.000001'", "sec_to_time((? - 0.5) * 6e6)"),
          new Type("geometry", "point(?, 2)", "st_geomfromtext('LINESTRING(0 0, 1 1)', 4326)"),
          new Type("point", "point(1, ?)"),
          new Type("char(3)", "'a '", "''", "'🚚'"),
          new Type("char(255)", "repeat('水', 255)"),
          new Type("varchar(300)", "'a\\0\"\\\\ '", "repeat('é', 300)"),
          new Type("binary(4)", "x'0100'", "x''"),
          new Type("varbinary(300)", "x'00ff00'"),
          new Type("tinyblob", "x'ff'"),
          new Type("longblob", "repeat(x'fe', 70000)"),
          new Type("tinytext", "'ß'"),
          new Type("mediumtext", "repeat('a', 70000)"),
          new Type("enum('a', 'é,\"') CHARACTER SET latin1", "1", "2", "'none'"),
          new Type("set('a', 'ü', 'c') CHARACTER SET utf16", "0", "5", "7"),
          new Type("json", "'{\"a\":[1,\"é\",null]}'", "'\"text\"'"),
          new Type(
              "uuid",
              "'123e4567-e89b-12d3-a456-426614174000'",
              "'f47ac10b-58cc-4372-a567-0e02b2c3d400'"),
          new Type("inet6", "'2001:db8::1'", "'::'"),
          new Type("inet4", "'10.0.0.0'"));

  @Test
  void everyValueOfEveryTypeAndCharacterSetComesBack() throws SQLException {
    var types = new ArrayList<>(TYPES);
    for (String charset :
        shop.texts(
            "SELECT character_set_name FROM information_schema.character_sets WHERE character_set_name <> 'binary'")) {
      types.add(new Type("varchar(40) CHARACTER SET " + charset, "'Aé€ßЖΩשع水あ한ก'", "'plain'"));
    }
    String columns =
        IntStream.range(0, types.size())
            .mapToObj(at -> "c" + at + " " + types.get(at).name())
            .collect(Collectors.joining(", "));
    shop.execute(
        "CREATE TABLE t (id int PRIMARY KEY, "
            + columns
            + ", UNIQUE (c"
            + types.indexOf(
                TYPES.stream()
                    .filter(type -> type.name().equals("tinyblob"))
                    .findAny()
                    .orElseThrow())
            + ", id) USING HASH)",
        "CREATE TABLE back LIKE t");
    var service = serve(fromShop("t"));
    var random = new Random(8);
    for (int id = 1; id <= ROWS; id++) {
      write(
          "t",
          id,
          types.stream()
              .map(type ->
                  random.nextInt(8) == 0
                      ? "NULL"
                      : type.values()
                          .get(random.nextInt(type.values().size()))
                          .replace("?", random.nextDouble() + "")));
    }
    events(service, ROWS);
    service.api().ok("POST groups/orders/snapshots", "{}");
    List<JsonNode> events = events(service, 2 * ROWS);
    List<String> lines =
        service
            .output()
            .lines()
            .map(line -> line.substring(line.lastIndexOf("\"after\":")))
            .toList();
    assertThat(events.get(ROWS).at("/data/schema")).isEqualTo(events.getFirst().at("/data/schema"));
    for (int row = 0; row < ROWS; row++) {
      JsonNode after = events.get(row).at("/data/after");
      after.forEachEntry((column, value) ->
          assertThat(events.get(ROWS + after.get("id").asInt() - 1).at("/data/after/" + column))
              .as(column)
              .isEqualTo(value));
      assertThat(lines.get(ROWS + row)).isEqualTo(lines.get(row)).doesNotContain("unavailable");
      write(
          "back",
          row + 1,
          IntStream.range(0, types.size())
              .mapToObj(at -> literal(types.get(at).name(), after.get("c" + at))));
    }
    for (int at = 0; at < types.size(); at++) {
      assertThat(
              shop.texts(
                  "SELECT concat(left(t.c%d, 50), ' came as ', left(back.c%1$d, 50)) FROM t JOIN back USING (id) WHERE NOT (t.c%1$d <=> back.c%1$d AND BINARY t.c%1$d <=> BINARY back.c%1$d)"
                      .formatted(at)))
          .as(types.get(at).name())
          .isEmpty();
    }
  }

  private void write(String table, int id, Stream<String> values) {
    shop.execute(
        "SET sql_mode = '', time_zone = '+00:00'; INSERT INTO %s VALUES (%d, %s)"
            .formatted(table, id, values.collect(Collectors.joining(", "))));
  }

  private static String literal(String type, JsonNode value) {
    if (value.isNull() || (value.isNumber() && !type.equals("json"))) {
      return value.toString();
    }
    if (type.startsWith("bit")) {
      return "b'" + value.asText() + "'";
    }
    if (type.matches(".*(binary|blob|geometry|point).*")) {
      return "x'" + HexFormat.of().formatHex(Base64.getDecoder().decode(value.asText())) + "'";
    }
    String text =
        type.equals("json")
            ? value.toString()
            : type.matches("(date)?time.*")
                ? value.asText().replace('T', ' ').replace("Z", "")
                : value.asText();
    return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
  }
}
