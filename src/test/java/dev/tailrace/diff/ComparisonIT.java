package dev.tailrace.diff;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/// What counts as a difference, which is the same on every path.
@ParameterizedClass
@EnumSource(DiffScenario.Route.class)
class ComparisonIT extends DiffScenario {
  private final Route route;

  ComparisonIT(Route route) {
    this.route = route;
  }

  @Test
  void findsAnInsertAnUpdateAndADelete() {
    create(
        route,
        "product_id int PRIMARY KEY, product_name varchar(100), category varchar(100), price decimal(10, 2), updated_at date",
        "(1, 'Laptop', 'Electronics', 800, '2023-01-01'), (2, 'Smartphone', 'Electronics', 600, '2023-01-01'), (3, 'T-Shirt', 'Apparel', 20, '2023-01-01')",
        "(1, 'Laptop', 'Electronics', 850, '2023-02-01'), (2, 'Smartphone', 'Electronics', 600, '2023-02-01'), (4, 'Shoes', 'Footwear', 50, '2023-02-01')");
    assertThat(diff(route, options("'ignore': 'Updated_At'")))
        .containsExactlyInAnyOrder(
            "> 4|Shoes|Footwear|50.00|2023-02-01",
            "1|Laptop|Electronics|800.00|2023-01-01 > 1|Laptop|Electronics|850.00|2023-02-01",
            "3|T-Shirt|Apparel|20.00|2023-01-01 >");
  }

  @Test
  void tellsNullsAndSeparatorsFromValues() {
    create(
        route,
        "id int PRIMARY KEY, a text, b text",
        "(1, NULL, 'x'), (2, 'x', NULL), (3, NULL, NULL), (4, 'a,', 'b'), (5, NULL, 'x'), (6, '', 'x'), (7, 'NULL', 'x')",
        "(1, 'x', 'x'), (2, NULL, NULL), (3, NULL, NULL), (4, 'a', ',b'), (5, 'x', NULL), (6, NULL, 'x'), (7, NULL, 'x')");
    assertThat(changedKeys(PLAIN)).containsExactly("1", "2", "4", "5", "6", "7");
  }

  @Test
  void seesWhatTheServersOwnHashesDoNot() {
    create(
        route,
        "id int PRIMARY KEY, big bigint, amount numeric, at timestamp",
        "(1, 1, 1, NULL), (2, 1, 1, NULL), (3, 1, 1, '2000-01-01 00:00:00.000001'), (4, 1, 1, '2027-01-01 10:00:00.000001')",
        "(1, 4294967296, 1, NULL), (2, 1, -1, NULL), (3, 1, 1, '2000-01-01 01:11:34.967296'), (4, 1, 1, '2027-01-01 10:00:00.000002')");
    assertThat(changedKeys(PLAIN)).containsExactly("1", "2", "3", "4");
  }

  @Test
  void comparesTextByBytesWhateverTheCollation() {
    String blind =
        "CREATE COLLATION IF NOT EXISTS blind (provider = icu, locale = '@colStrength=primary', deterministic = false)";
    HERE.execute(blind);
    THERE.execute(blind);
    create(
        HERE,
        old,
        "id text COLLATE blind, v text COLLATE blind",
        "('a', 'x'), ('A', 'x'), ('～', 'x'), ('😀', 'é'), ('b', 'x')");
    create(
        route.ofNew(),
        now,
        "id text COLLATE \"C\", v text COLLATE blind",
        "('😀', 'e'), ('～', 'x'), ('A', 'x'), ('B', 'x')");
    assertThat(diff(route, options("'key': 'id'")))
        .containsExactlyInAnyOrder("a|x >", "b|x >", "> B|x", "😀|é > 😀|e");
    apply(route, options("'key': 'id'"));
    assertThat(rowsOf(HERE, old)).isEqualTo(rowsOf(route.ofNew(), now));
  }

  @Test
  void comparesNumbersByValue() {
    create(
        route,
        "id numeric PRIMARY KEY, d numeric, f float8, a numeric[]",
        "(1.0, 1.50, '-0', '{1.0}'), (2, 'NaN', 'NaN', NULL), (3, 1, 0.3, NULL), (4, 1, 'Infinity', NULL), (5, 1e30, 1, NULL)",
        "(1.00, 1.5, 0, '{1}'), (2, 'NaN', 'NaN', NULL), (3, 1, 0.30000000000000004, NULL), (4, 1, '-Infinity', NULL), (5, 1e30 + 1, 1, NULL)");
    assertThat(changedKeys(PLAIN)).containsExactly("3", "4", "5");
  }

  @Test
  void allowsAToleranceInValuesButNotInKeys() {
    create(
        route,
        "id numeric PRIMARY KEY, f float8, t text",
        "(1, 1.00, '1'), (2, 1, '1'), (3, NULL, '1'), (4, 1, '1'), (5, 'NaN', '1'), (6, 1, '1')",
        "(1, 1.01, '1'), (2, 1.011, '1'), (3, 0, '1'), (4, 1, '1.001'), (5, 1, '1'), (6.001, 1, '1')");
    assertThat(changedKeys(options("'tolerance': '0.01'")))
        .containsExactly("2", "3", "4", "5", "6", "6.001");
  }

  @Test
  void comparesTypesThatHaveNoEquality() {
    create(
        route,
        "id int PRIMARY KEY, j json, p point, x xml",
        "(1, '{\"a\": 1.0, \"b\": \"\\u0041\"}', '(1,2)', '<a/>'), (2, 'null', NULL, NULL), (3, '[1,2]', NULL, NULL), (4, NULL, '(1,2)', NULL), (5, '\"1\"', NULL, NULL), (6, '\"\\ud800\"', NULL, NULL)",
        "(1, '{\"b\":\"A\",\"a\":1}', '(1,2)', '<a/>'), (2, NULL, NULL, NULL), (3, '[2,1]', NULL, NULL), (4, NULL, '(1,3)', NULL), (5, '1', NULL, NULL), (6, '\"\\ud801\"', NULL, NULL)");
    assertThat(changedKeys(PLAIN)).containsExactly("2", "3", "4", "5", "6");
  }

  @Test
  void matchesColumnsByNameAcrossTypes() {
    create(
        HERE,
        old,
        "v varchar(9), id int PRIMARY KEY, n int, j json, c char(4), d date, gone int",
        "('a', 1, 5, '{ }', 'x', '2027-01-05', 0), ('b', 2, 5, '1', 'x', NULL, 0)");
    create(
        route.ofNew(),
        now,
        "\"ID\" bigint, v text, n numeric(5,2), j jsonb, c text, d timestamptz, added int",
        "(1, 'a', 5, '{}', 'x', '2027-01-05 00:00Z', 7), (2, 'b', 6, '1', 'x', NULL, 7)");
    DiffOptions options = options("'ignore': ['gone', 'added']");
    assertThat(diff(route, options)).containsExactly("2|b|5|1|x   |∅|∅ > 2|b|6.00|1|x|∅|7");
    apply(route, options);
    assertThat(diff(route, options)).isEmpty();
  }

  @Test
  void matchesKeysOfDifferentTypesAndWithLargeGaps() {
    String uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    create(
        HERE,
        old,
        "id uuid, n bigint, v int, PRIMARY KEY (id, n)",
        "('%s', -9223372036854775808, 1), ('%1$s', 9223372036854775807, 1)".formatted(uuid));
    create(
        route.ofNew(),
        now,
        "id text, n text, v int",
        "('%s', '-9223372036854775808', 1), ('%1$s', '9223372036854775807', 1), ('other', 'x', 1)"
            .formatted(uuid));
    assertThat(diff(route, PLAIN)).containsExactly("> other|x|1");
  }

  @Test
  void countsTheCopiesOfKeylessRows() {
    create(
        route,
        "a int, b numeric",
        "(1, 1), (1, 1), (1, 1), (2, NULL), (3, 1.0), (4, 4), (4, 4)",
        "(1, 1), (2, NULL), (2, NULL), (3, 1.00)");
    assertThat(diff(route, PLAIN))
        .containsExactlyInAnyOrder("1|1 >", "1|1 >", "> 2|∅", "4|4 >", "4|4 >");
  }

  @Test
  void refusesBadKeysThatBothSidesHave() {
    create(
        route,
        "id numeric, v text",
        "(7.0, 'a'), (7.00, 'a'), (1, 'b')",
        "(7.0, 'a'), (7.00, 'a'), (1, 'c')");
    try (Diff diff = open(route, options("'key': 'id'"))) {
      var given = new ArrayList<Difference>();
      assertRefused(() -> diff.run(given::add, _ -> {}), "duplicate key", "id = 7.0");
      assertThat(given).isEmpty();
    }
    create(route, "id int UNIQUE, v text", "(NULL, 'a')", "(NULL, 'a')");
    assertRefused(() -> diff(route, options("'key': 'id'")), "null key", "id = NULL, v = a");
  }

  @Test
  void filtersBothSidesAndRepairsNoOtherRow() {
    create(
        route,
        "id int, shop int, v text",
        "(1, 1, 'a'), (1, 2, 'a'), (2, 1, 'a'), (2, 2, 'a')",
        "(1, 1, 'b'), (1, 2, 'c')");
    var options = new DiffOptions(List.of("id"), List.of(), "shop % 2 = 1 -- odd", BigDecimal.ZERO);
    assertThat(apply(route, options)).isEqualTo(new Summary(0, 1, 1));
    assertThat(rowsOf(HERE, old)).containsExactly("(1,1,b)", "(1,2,a)", "(2,2,a)");
  }

  @Test
  void findsAFewChangesAmongManyRows() {
    create(
        route,
        "id bigint PRIMARY KEY, v text",
        "SELECT i, md5(i::text) FROM generate_series(1, 40000) i",
        "SELECT i, CASE WHEN i % 9999 > 0 THEN md5(i::text) END FROM generate_series(2, 40001) i");
    assertThat(changedKeys(PLAIN)).containsExactly("1", "19998", "29997", "39996", "40001", "9999");
  }

  private List<String> changedKeys(DiffOptions options) {
    return diff(route, options).stream()
        .map(line -> line.replaceFirst("^> ", "").replaceFirst("(?s)\\|.*", ""))
        .sorted()
        .toList();
  }
}
