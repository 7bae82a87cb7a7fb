package dev.tailrace.diff;

import dev.tailrace.change.Failure;
import dev.tailrace.source.postgres.PostgresTables;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Two PostgreSQL tables whose servers can tell equal rows. Queries call them `old` and `new`.
record PostgresSides(Pairing pairing, List<PostgresImage> key, List<PostgresImage> values) {
  /// A query selects no more.
  private static final int MAX_COLUMNS = 1664;

  /// The quickest way that gives the right result.
  static Candidates choose(Pairing pairing) {
    List<PostgresImage> key = images(pairing.key());
    List<PostgresImage> values = images(pairing.values());
    boolean fit =
        Stream.of(pairing.old(), pairing.now())
                .allMatch(side ->
                    side instanceof TableInput table && table.tables() instanceof PostgresTables)
            && key.size() + values.size() == pairing.compared().size()
            && key.stream().allMatch(PostgresImage::exact);
    if (!fit) {
      return SortMerge.ofEveryRow(pairing);
    }
    var sides = new PostgresSides(pairing, key, values);
    if (BothSides.sharesConnection(pairing)
        && !key.isEmpty()
        && sides.width(Version.OLD) + sides.width(Version.NEW) <= MAX_COLUMNS) {
      return new FullJoin(sides);
    }
    return Buckets.hashAlike(sides) ? new Buckets(sides) : SortMerge.ofEveryRow(pairing);
  }

  PostgresTables tables(Version version) {
    return (PostgresTables) input(version).tables();
  }

  String from(Version version) {
    return rows(version) + " " + version;
  }

  long estimatedRows(Version version) {
    return tables(version).estimatedRows(rows(version));
  }

  String columns(Version version) {
    return PostgresTables.columns(input(version).schema(), version.name());
  }

  int width(Version version) {
    return input(version).schema().columns().size();
  }

  /// Fails on a null or duplicate key, which two sides may have in common.
  void checkKey(Version version) {
    List<Field> fields = pairing.key().stream().map(pair -> pair.in(version)).toList();
    if (key.isEmpty() || isGuaranteed(version, fields)) {
      return;
    }
    String images = PostgresImage.list(key, version);
    String nulls =
        fields.stream()
            .map(field -> version + "." + field.quoted())
            .collect(Collectors.joining(", ", "num_nulls(", ") > 0"));
    String rows = "SELECT " + columns(version) + " FROM " + from(version);
    String repeated =
        "SELECT %s FROM %s GROUP BY %1$s HAVING count(*) > 1 OR bool_or(%s) LIMIT 1"
            .formatted(images, from(version), nulls);
    if (tables(version).texts("SELECT true FROM (" + repeated + ") bad").isEmpty()) {
      return;
    }
    tables(version)
        .query(
            "%s WHERE %s OR (%s) IN (%s) LIMIT 1".formatted(rows, nulls, images, repeated),
            width(version),
            read -> {
              throw BadKey.of(pairing, version, read.rows().getFirst());
            });
    throw Failure.invalid(
        input(version).label()
            + " has a null or duplicate key, and gives other rows each time that it is read.\nName a key that is unique.");
  }

  /// To a constraint, two texts that differ only in the blanks at their ends are distinct.
  private boolean isGuaranteed(Version version, List<Field> fields) {
    return pairing.key().stream()
            .allMatch(pair ->
                pair.kind() != Kind.PADDED || Kind.of(pair.in(version).column()) == Kind.PADDED)
        && tables(version)
            .traitsOf(input(version).schema())
            .guarantees(fields.stream().map(Field::name).toList());
  }

  private String rows(Version version) {
    return tables(version).from(input(version).schema(), input(version).where());
  }

  private TableInput input(Version version) {
    return (TableInput) pairing.in(version);
  }

  private static List<PostgresImage> images(List<Pair> pairs) {
    return pairs.stream().flatMap(pair -> PostgresImage.of(pair).stream()).toList();
  }
}
