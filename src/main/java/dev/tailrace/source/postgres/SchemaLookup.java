package dev.tailrace.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Column;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.postgres.PostgresErrors;
import dev.tailrace.postgres.Sql;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.postgres.Relation.Attribute;
import dev.tailrace.source.postgres.Relation.TypeId;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Adds to a [Relation] what the log does not say: its types' names and shapes, its key, and the
/// generated columns that it leaves out. It runs between two reads, never in the middle of one.
final class SchemaLookup {
  /// @param earlier the same columns with the table's former key, if a change may be from then
  record Description(
      TableSchema schema, @Nullable TableSchema earlier, TableFacts.@Nullable FormerKey former) {
    TableSchema schemaIn(Transaction transaction) {
      return earlier != null && former != null && former.held(transaction) ? earlier : schema;
    }
  }

  /// Follows domains and arrays down to the type that is neither.
  private static final String TYPES =
      """
      WITH RECURSIVE chain (wanted, wanted_modifier, type, modifier, depth) AS (
        SELECT type, modifier, type::oid, modifier, 0
        FROM unnest($1::bigint[], $2::int[]) AS wanted (type, modifier)
        UNION ALL
        SELECT c.wanted, c.wanted_modifier,
               CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
               CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE c.modifier END,
               c.depth + (t.typtype <> 'd')::int
        FROM chain c JOIN pg_type t ON t.oid = c.type
        WHERE t.typtype = 'd' OR t.typoutput = 'array_out'::regproc)
      SELECT c.wanted, c.wanted_modifier, format_type(c.type, c.modifier) || repeat('[]', c.depth),
             c.type::bigint, c.depth, t.typdelim::int
      FROM chain c JOIN pg_type t ON t.oid = c.type
      WHERE t.typtype <> 'd' AND t.typoutput <> 'array_out'::regproc
      """;

  private static final String TABLES =
      """
      SELECT c.oid::bigint, coalesce(%s, '{}'), coalesce(g.names, '{}'), coalesce(g.types, '{}'), %s,
        (pg_current_wal_lsn() - '0/0')::bigint,
        ARRAY(SELECT k.attnum - 1 FROM pg_index i, unnest(i.indkey) WITH ORDINALITY k (attnum, n)
              WHERE i.indrelid = c.oid AND i.indisprimary AND i.indimmediate AND k.n <= i.indnkeyatts AND NOT EXISTS (
                SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum <= k.attnum AND (attisdropped OR attgenerated <> ''))
              ORDER BY k.n),
             coalesce(l.names, '{}'), coalesce(l.numbers, '{}'), coalesce(l.fillings, '{}'), coalesce(l.required, '{}'),
        ARRAY(SELECT attname::text FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
          WHERE adrelid = c.oid AND attgenerated = '' AND adbin::text LIKE '%%FUNCEXPR%%')
      FROM pg_class c, LATERAL (
        SELECT array_agg(attname::text ORDER BY attnum) AS names, array_agg(attnum::int ORDER BY attnum) AS numbers,
               array_agg((attmissingval::text::text[])[1] ORDER BY attnum) AS fillings,
               array_agg(attnotnull OR attgenerated <> '' ORDER BY attnum) AS required
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) l, LATERAL (
        SELECT array_agg(attname::text ORDER BY attnum) AS names,
               array_agg(format_type(atttypid, atttypmod) ORDER BY attnum) AS types
        FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '' AND NOT attisdropped) g
      WHERE c.oid = ANY ($1::bigint[]::oid[])
      """
          .formatted(Catalog.PRIMARY_KEY, Catalog.KEY_MAKER);

  record Known(String name, ValueCodec codec) {}

  /// A type that has been dropped since. Its values still have their text.
  private static final Known DROPPED = new Known("unknown", PostgresCodecs.TEXT);

  /// @param places of those of the key's columns that have always been in the same place in a row
  private record Facts(
      long id,
      List<String> primaryKey,
      List<String> generated,
      List<String> types,
      long keyMaker,
      long seenAt,
      List<Integer> places,
      List<String> names,
      List<Integer> numbers,
      List<@Nullable String> fillings,
      List<Boolean> required,
      List<String> computed) {}

  private final Sql sql;
  private final TableRegistry registry;

  SchemaLookup(Sql sql, TableRegistry registry) {
    this.sql = sql;
    this.registry = registry;
  }

  Uni<Map<Relation, Description>> describe(Set<Relation> relations) {
    if (relations.isEmpty()) {
      return Uni.createFrom().item(Map.of());
    }
    return Uni.combine()
        .all()
        .unis(types(sql, relations), facts(relations))
        .with((types, facts) ->
            relations.stream()
                .collect(
                    Collectors.toMap(
                        relation -> relation,
                        relation -> schema(relation, types, facts.get(relation.id())))));
  }

  /// Waits for the reply.
  TableSchema schemaOf(Relation relation, PostgresErrors errors) {
    return requireNonNull(errors.await(describe(Set.of(relation))).get(relation)).schema();
  }

  static Uni<Map<TypeId, Known>> types(Sql sql, Set<Relation> relations) {
    List<TypeId> wanted =
        relations.stream()
            .flatMap(relation -> relation.attributes().stream())
            .map(Attribute::type)
            .distinct()
            .toList();
    return sql.later(
            TYPES,
            row ->
                Map.entry(
                    new TypeId(row.getLong(0), row.getInteger(1)),
                    new Known(
                        row.getString(2),
                        PostgresCodecs.of(
                            row.getLong(3), row.getInteger(4), row.getInteger(5).byteValue()))),
            wanted.stream().map(TypeId::oid).toArray(Long[]::new),
            wanted.stream().map(TypeId::modifier).toArray(Integer[]::new))
        .map(rows ->
            rows.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  private Uni<Map<Long, Facts>> facts(Set<Relation> relations) {
    Object ids = relations.stream().map(Relation::id).toArray(Long[]::new);
    return sql.later(
            TABLES,
            row ->
                new Facts(
                    row.getLong(0),
                    List.of(row.getArrayOfStrings(1)),
                    List.of(row.getArrayOfStrings(2)),
                    List.of(row.getArrayOfStrings(3)),
                    row.getLong(4),
                    row.getLong(5),
                    List.of(row.getArrayOfIntegers(6)),
                    List.of(row.getArrayOfStrings(7)),
                    List.of(row.getArrayOfIntegers(8)),
                    Arrays.asList(row.getArrayOfStrings(9)),
                    List.of(row.getArrayOfBooleans(10)),
                    List.of(row.getArrayOfStrings(11))),
            ids)
        .map(rows -> rows.stream().collect(Collectors.toMap(Facts::id, facts -> facts)));
  }

  private Description schema(Relation relation, Map<TypeId, Known> types, @Nullable Facts facts) {
    List<String> names = relation.attributes().stream().map(Attribute::name).toList();
    var columns = new ArrayList<Column>();
    // The catalog is of now, and the relation may be older.
    boolean current =
        facts != null
            && facts.names().stream()
                .filter(name -> names.contains(name) || !facts.generated().contains(name))
                .toList()
                .equals(names);
    for (Attribute attribute : relation.attributes()) {
      Known type = types.getOrDefault(attribute.type(), DROPPED);
      int at = facts == null ? -1 : facts.names().indexOf(attribute.name());
      columns.add(
          facts == null || at < 0
              ? new Column(attribute.name(), type.name(), type.codec())
              : new Column(
                  attribute.name(),
                  type.name(),
                  type.codec(),
                  current ? facts.numbers().get(at) : 0,
                  true,
                  facts.fillings().get(at),
                  facts.required().get(at),
                  facts.computed().contains(attribute.name())));
    }
    for (int i = 0; facts != null && i < facts.generated().size(); i++) {
      if (!names.contains(facts.generated().get(i))) {
        columns.add(
            new Column(
                facts.generated().get(i),
                facts.types().get(i),
                PostgresCodecs.TEXT,
                0,
                false,
                null,
                false));
      }
    }
    CapturedTable known = registry.find(relation.id()).orElse(null);
    TableFacts.FormerKey former = formerKey(known, facts);
    Function<List<String>, TableSchema> keyed =
        key ->
            new TableSchema(
                relation.id(), relation.name(), columns, key.stream().map(names::indexOf).toList());
    // Unless the identity is FULL, the log itself says what the key was.
    boolean rekeyed =
        former != null
            && former.changedBy() != 0
            && relation.fullIdentity()
            && names.containsAll(former.columns());
    return new Description(
        keyed.apply(key(relation, names, facts, known, former)),
        rekeyed ? keyed.apply(requireNonNull(former).columns()) : null,
        former);
  }

  private static TableFacts.@Nullable FormerKey formerKey(
      @Nullable CapturedTable known, @Nullable Facts facts) {
    if (known == null) {
      return null;
    }
    return facts != null && !facts.primaryKey().equals(known.key()) && !facts.primaryKey().isEmpty()
        ? new TableFacts.FormerKey(known.key(), facts.keyMaker(), facts.seenAt())
        : TableFacts.formerKey(known).orElse(null);
  }

  /// The catalog's key, under the names that its columns had then, or else one that is remembered.
  /// Unless the identity is `FULL`, the log flags the key's columns, though not in the key's order.
  private static List<String> key(
      Relation relation,
      List<String> names,
      @Nullable Facts facts,
      @Nullable CapturedTable known,
      TableFacts.@Nullable FormerKey former) {
    var candidates = new ArrayList<List<String>>();
    if (facts != null
        && facts.places().size() == facts.primaryKey().size()
        && facts.places().stream().allMatch(place -> place < names.size())) {
      candidates.add(facts.places().stream().map(names::get).toList());
    }
    if (facts != null) {
      candidates.add(facts.primaryKey());
    }
    boolean dropped = facts != null && facts.primaryKey().isEmpty();
    if (known != null && (!dropped || TablePlan.hadIndexAsKey(known))) {
      candidates.add(known.key());
    }
    if (former != null && !dropped) {
      candidates.add(former.columns());
    }
    List<String> flagged =
        relation.attributes().stream().filter(Attribute::identity).map(Attribute::name).toList();
    return candidates.stream()
        .filter(key -> !key.isEmpty() && names.containsAll(key))
        .filter(key -> relation.fullIdentity() || Set.copyOf(key).equals(Set.copyOf(flagged)))
        .findFirst()
        .orElse(relation.fullIdentity() ? List.of() : flagged);
  }
}
