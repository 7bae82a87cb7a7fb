package dev.tailrace.diff;

import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.PortableType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Which columns of the two sides belong together, and what each is for.
///
/// @param key empty if the sides are multisets
/// @param values compared, and not in the key
record Pairing(Input old, Input now, List<Pair> key, List<Pair> values, List<Pair> ignored) {
  static Pairing of(Input old, Input now, DiffOptions options) {
    List<Pair> all = match(old, now);
    var skipped = new HashSet<Field>();
    for (String name : options.ignore()) {
      List<Field> found =
          Stream.of(old, now)
              .flatMap(side -> Field.named(name, side.schema().columns()).stream())
              .toList();
      if (found.isEmpty()) {
        throw Failure.invalid(
            "Cannot ignore %s: neither side has such a column.\n%s has %s."
                .formatted(name, now.label(), names(now)));
      }
      skipped.addAll(found);
    }
    requireMatched(old, now, all.stream().map(Pair::old).toList(), skipped);
    requireMatched(now, old, all.stream().map(Pair::now).toList(), skipped);
    List<Pair> ignored =
        all.stream()
            .filter(pair -> skipped.contains(pair.old()) || skipped.contains(pair.now()))
            .toList();
    List<Pair> compared = all.stream().filter(pair -> !ignored.contains(pair)).toList();
    if (compared.isEmpty()) {
      throw Failure.invalid("No column is left to compare.\nIgnore fewer.");
    }
    List<Pair> key =
        keyNames(old, now, options).stream()
            .map(name -> keyColumn(name, compared, now))
            .distinct()
            .toList();
    if (key.isEmpty() && options.tolerance().signum() > 0) {
      throw Failure.invalid(
          "A tolerance needs a key to say which rows belong together, and neither side has one.\nName the key's columns.");
    }
    return new Pairing(
        old, now, key, compared.stream().filter(pair -> !key.contains(pair)).toList(), ignored);
  }

  Input in(Version version) {
    return version == Version.OLD ? old : now;
  }

  List<Pair> compared() {
    return Stream.concat(key.stream(), values.stream()).toList();
  }

  List<Pair> all() {
    return Stream.concat(compared().stream(), ignored.stream()).toList();
  }

  /// The columns in which two rows agree if they are the same row.
  List<Pair> identity() {
    return key.isEmpty() ? values : key;
  }

  private static List<Pair> match(Input old, Input now) {
    var pairs = new ArrayList<Pair>();
    for (Field field : Field.all(now.schema().columns())) {
      Field.named(field.name(), old.schema().columns())
          .filter(other ->
              Field.named(other.name(), now.schema().columns()).filter(field::equals).isPresent())
          .ifPresent(other ->
              pairs.add(
                  new Pair(
                      other,
                      field,
                      old.dialect() == null
                          ? Kind.ofText(other.column(), field.column())
                          : now.dialect() == null
                              ? Kind.ofText(field.column(), other.column())
                              : Kind.of(other.column(), field.column()),
                      other.column().codec().equals(field.column().codec())
                          || (!(field.column().codec() instanceof PortableType)
                              && other.column().type().equals(field.column().type())
                              && old.dialect() != null
                              && Objects.equals(old.dialect(), now.dialect())))));
    }
    return pairs;
  }

  private static void requireMatched(
      Input side, Input other, List<Field> matched, Set<Field> ignored) {
    for (Field field : Field.all(side.schema().columns())) {
      if (!matched.contains(field) && !ignored.contains(field)) {
        throw Failure.invalid(
            "The columns do not match: %s has %s, and %s has only %s.\nRename that column, or ignore it."
                .formatted(side.label(), field.name(), other.label(), names(other)));
      }
    }
  }

  private static List<String> keyNames(Input old, Input now, DiffOptions options) {
    TableSchema keyed = now.schema().key().isEmpty() ? old.schema() : now.schema();
    return options.key().isEmpty()
        ? keyed.key().stream().map(at -> keyed.columns().get(at).name()).toList()
        : options.key();
  }

  private static Pair keyColumn(String name, List<Pair> compared, Input now) {
    return Field.named(name, compared.stream().map(pair -> pair.now().column()).toList())
        .map(found -> compared.get(found.index()))
        .orElseThrow(() ->
            Failure.invalid(
                "The key's column %s is ignored, or does not exist.\nName a key among the columns of %s: %s."
                    .formatted(
                        name,
                        now.label(),
                        compared.stream()
                            .map(pair -> pair.now().name())
                            .collect(Collectors.joining(", ")))));
  }

  private static String names(Input side) {
    return side.schema().columns().stream().map(Column::name).collect(Collectors.joining(", "));
  }
}
