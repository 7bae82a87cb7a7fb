package dev.tailrace.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.Debezium;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.MariaDbServer;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Real Debezium is the oracle: both read the same changes, and write topics of their own.
class DebeziumFormatIT extends ServiceScenario {
  /// A type, and its values in three rows.
  private static final String POSTGRES =
      """
      boolean | true | false | NULL
      smallint | -32768 | 7 | NULL
      integer | 2147483647 | 0 | NULL
      bigint | -9223372036854775808 | 1 | NULL
      real | 1.5 | 0.1 | 'NaN'
      double precision | 1e300 | -0.1 | 'Infinity'
      numeric(10,2) | 299.99 | -0.01 | 0
      numeric(38,0) | 12345678901234567890123456789012345678 | -128 | 128
      numeric | 1.2300 | -123456789012345678901234567890.5 | 100
      money | 12.34 | -0.5 | NULL
      text | E'a"\\\\\\n\\u00e9\\U0001F600' | '' | NULL
      varchar(10) | 'abc' | ' ' | NULL
      char(5) | 'ab' | 'abcde' | NULL
      bytea | '\\x00ff10' | '' | NULL
      bit(1) | B'1' | B'0' | NULL
      bit(12) | B'101000000011' | B'000000000001' | NULL
      date | '2027-01-05' | '1969-12-31' | '0001-01-01'
      time | '10:30:45.123456' | '00:00' | NULL
      time(3) | '23:59:59.999' | '00:00:01' | NULL
      timetz | '10:30:45.12+02' | '00:00:00+00' | NULL
      timestamp | '2027-01-05 10:30:45.123456' | '1969-12-31 23:59:59.5' | '2000-01-01'
      timestamp(3) | '2027-01-05 10:30:45.12' | '1900-01-01' | NULL
      timestamptz | '2027-01-05 10:30:45.1234+02' | '2000-01-01 00:00+00' | 'infinity'
      timestamptz(0) | '2027-01-05 10:30:45+00' | '1950-06-01 00:00+00' | NULL
      interval | '1 year 2 mons 3 days 04:05:06.78' | '-1 day' | '0'
      uuid | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | '00000000-0000-0000-0000-000000000000' | NULL
      json | '{"b": 1,  "a": [null]}' | 'null' | NULL
      jsonb | '{"b": 1, "a": 1.50}' | '"x"' | NULL
      inet | '192.168.0.1/24' | '::1' | NULL
      cidr | '10.0.0.0/8' | '::/0' | NULL
      macaddr | '08:00:2b:01:02:03' | '00:00:00:00:00:00' | NULL
      point | '(1.5,-2)' | '(0,0)' | NULL
      int4range | '[1,5)' | 'empty' | NULL
      daterange | '[2027-01-01,2027-02-01)' | '(,)' | NULL
      mood | 'calm' | 'cross' | NULL
      positive | 5 | 1 | NULL
      integer[] | '{1,NULL,3}' | '{}' | NULL
      text[] | '{"a,b","",NULL}' | '{x}' | NULL
      numeric(6,2)[] | '{1.5,-2}' | '{}' | NULL
      uuid[] | '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}' | '{}' | NULL
      boolean[] | '{t,f}' | '{}' | NULL
      date[] | '{2027-01-05}' | '{}' | NULL
      """;

  private static final String MARIADB =
      """
      tinyint | -128 | 1 | NULL
      tinyint unsigned | 255 | 0 | NULL
      smallint unsigned | 65535 | 0 | NULL
      mediumint | -8388608 | 0 | NULL
      int unsigned | 4294967295 | 0 | NULL
      bigint | -9223372036854775808 | 1 | NULL
      bigint unsigned | 9223372036854775807 | 1 | NULL
      float | 1.5 | -0.25 | NULL
      double | 1e300 | -0.1 | NULL
      decimal(10,2) | 299.99 | -0.01 | 0
      varchar(20) | 'é😀"' | '' | NULL
      char(5) | 'ab' | 'abcde' | NULL
      text | 'long' | '' | NULL
      varbinary(9) | x'00ff10' | '' | NULL
      blob | x'01' | '' | NULL
      bit(1) | b'1' | b'0' | NULL
      bit(12) | b'101000000011' | b'1' | NULL
      date | '2027-01-05' | '1969-12-31' | NULL
      time(6) | '10:30:45.123456' | '-01:00:00' | '100:00:00'
      datetime | '2027-01-05 10:30:45' | '1900-01-01' | NULL
      datetime(6) | '2027-01-05 10:30:45.123456' | '2000-01-01' | NULL
      timestamp(3) NULL | '2027-01-05 10:30:45.12' | '2000-01-01' | NULL
      year | 2027 | 1901 | NULL
      enum('calm','cross') | 'calm' | 'cross' | NULL
      set('a','b','c') | 'a,c' | '' | NULL
      json | '{"b":1}' | '[]' | NULL
      """;

  private static final AtomicInteger NAMES = new AtomicInteger();

  private final String name = "theirs" + NAMES.incrementAndGet();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          precise | adaptive | bytes | numeric | false
          string  | connect  | hex   | string  | true
          """)
  void equalsDebeziumOnPostgres(
      String decimals, String times, String binary, String intervals, boolean keySchema) {
    db.execute(
        "CREATE TYPE mood AS ENUM ('calm', 'cross')",
        "CREATE DOMAIN positive AS integer CHECK (VALUE > 0)");
    Debezium debezium = own(new Debezium(name, db, "public\\..*", Servers.kafka()));
    debezium.connector.putAll(
        Map.of(
            "decimal.handling.mode", decimals,
            "time.precision.mode", times,
            "binary.handling.mode", binary,
            "interval.handling.mode", intervals,
            "publication.autocreate.mode", "filtered"));
    debezium.worker.put("key.converter.schemas.enable", "" + keySchema);

    compare(
        db,
        debezium,
        POSTGRES,
        "serial",
        "decimals: %s, times: %s, binary: %s, intervals: %s, key-schema: %s"
            .formatted(decimals, times, binary, intervals, keySchema));
  }

  @Test
  void equalsDebeziumOnMariaDb() {
    // Debezium parses every table of its server, and stops at some that other tests leave.
    MariaDbServer.Schema shop = own(new MariaDbServer()).newDatabase();

    compare(
        shop,
        own(new Debezium(name, shop, shop.name() + "\\..*", Servers.kafka())),
        MARIADB,
        "int",
        "");
  }

  private void compare(
      AnyDatabase source, Debezium debezium, String types, String idType, String options) {
    List<List<String>> columns =
        types.lines().map(line -> List.of(line.split(" \\| ", -1))).toList();
    source.execute(
        IntStream.range(0, columns.size())
            .mapToObj(at -> "c" + at + " " + columns.get(at).getFirst())
            .collect(
                Collectors.joining(
                    ", ", "CREATE TABLE typed (id " + idType + " PRIMARY KEY, ", ")")),
        "CREATE TABLE keyed (name varchar(9), day date, amount decimal(6,2), n int, PRIMARY KEY (day, name, amount))",
        "CREATE TABLE keyless (n int)");
    // First, or Tailrace's connection to the binlog could pass for Debezium's.
    debezium.startReading(source);
    String ours = "kafka://%s/ours-%s.{table}".formatted(Servers.kafka().address(), name);
    TailraceProcess service =
        serve(
            (source.equals(db) ? "" : "sources: {shop: {url: '" + source.url() + "'}}\n")
                + TailraceProcess.oneGroup(
                    "'" + source.schema() + ".*'",
                    ours,
                    source.equals(db) ? "" : "source: shop",
                    "format: debezium",
                    "debezium: {name: " + name + ", " + options + "}"));

    for (int row = 1; row <= 3; row++) {
      int id = row;
      source.execute(
          columns.stream()
              .map(values -> values.get(id))
              .collect(Collectors.joining(", ", "INSERT INTO typed VALUES (" + id + ", ", ")")));
    }
    source.execute(
        "UPDATE typed SET c1 = 9 WHERE id = 1",
        "UPDATE typed SET id = 20 WHERE id = 2",
        "DELETE FROM typed WHERE id = 3");
    for (int n = 0; n < 12; n++) {
      source.execute(
          "INSERT INTO keyed VALUES ('é\"%d', '2027-01-%02d', %1$d.5, 0)".formatted(n, n + 1));
    }
    source.execute("DELETE FROM keyed", "INSERT INTO keyless VALUES (1)");

    var all = new SoftAssertions();
    Map.of("typed", 9, "keyed", 36, "keyless", 1)
        .forEach((table, count) -> {
          var theirs = new Topic(Servers.kafka(), name + "." + source.schema() + "." + table);
          var mine = new Topic(Servers.kafka(), "ours-" + name + "." + table);
          Awaitility.await(table)
              .atMost(Duration.ofSeconds(90))
              .ignoreExceptions()
              .failFast(() -> !service.process().isAlive())
              .until(() -> theirs.size() == count && mine.size() == count);
          all.assertThat(facts(mine, table))
              .containsExactlyInAnyOrderElementsOf(facts(theirs, table));
        });
    all.assertAll();
  }

  /// A line for each key and value, so that a failure names the column.
  private static List<String> facts(Topic topic, String table) {
    var facts = new ArrayList<String>();
    topic.forEach(record -> {
      // A record with no key may go to any partition.
      String place =
          record.key() == null ? table : table + " " + record.partition() + "@" + record.offset();
      facts.add(place + " key " + record.key());
      if (record.value() != null) {
        JsonNode value = Json.parse(record.value());
        facts.add(
            place
                + " "
                + value.get("op")
                + " "
                + value.properties().stream().map(Map.Entry::getKey).toList());
        for (String fact : List.of("name", "db", "schema", "table", "snapshot", "txId")) {
          facts.add(place + " source." + fact + " " + value.get("source").get(fact));
        }
        for (String image : List.of("before", "after")) {
          facts.add(place + " " + image + " " + value.get(image).getNodeType());
          value
              .get(image)
              .forEachEntry(
                  (column, cell) -> facts.add(place + " " + image + "." + column + " " + cell));
        }
      }
    });
    return facts;
  }
}
