package dev.tailrace.diff;

import dev.tailrace.change.Column;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Puts both sides' rows into the columns of NEW. Where the sides spell a column differently, each
/// value starts with a byte that says whose it is.
final class Layout {
  private static final byte OLD = 0;
  private static final byte NEW = 1;

  private final Pairing pairing;
  private final TableSchema schema;
  private final List<Pair> tagged;
  private final int[] ofNew;

  /// For each column, its place in OLD's rows.
  private final int[] ofOld;

  private final BitSet onlyInNew = new BitSet();

  Layout(Pairing pairing) {
    TableSchema now = pairing.now().schema();
    var columns = new ArrayList<>(now.columns());
    this.pairing = pairing;
    this.tagged = pairing.all().stream().filter(pair -> !pair.alike()).toList();
    this.ofNew = IntStream.range(0, columns.size()).toArray();
    this.ofOld = new int[columns.size()];
    onlyInNew.set(0, columns.size());
    for (Pair pair : pairing.all()) {
      ofOld[pair.now().index()] = pair.old().index();
      onlyInNew.clear(pair.now().index());
    }
    tagged.forEach(pair ->
        columns.set(pair.now().index(), eitherOf(pair.old().column(), pair.now().column())));
    this.schema =
        new TableSchema(
            now.id(),
            now.name(),
            columns,
            pairing.key().stream().map(pair -> pair.now().index()).toList());
  }

  TableSchema schema() {
    return schema;
  }

  /// For each column that is compared and not in the key, a pair of it with itself.
  Map<Integer, Pair> values() {
    List<Field> fields = Field.all(schema.columns());
    return pairing.values().stream()
        .collect(
            Collectors.toMap(
                pair -> pair.now().index(),
                pair ->
                    new Pair(
                        fields.get(pair.now().index()),
                        fields.get(pair.now().index()),
                        pair.kind(),
                        true)));
  }

  Difference of(@Nullable Row old, @Nullable Row now) {
    Row after = now == null ? null : now.copy(ofNew, tags(now, Version.NEW));
    if (old == null) {
      return new Difference(Operation.INSERT, null, after);
    }
    byte[] @Nullable [] values = tags(old, Version.OLD);
    if (after != null) {
      // Consumers tell by the bytes whether an update has changed the key.
      pairing.key().forEach(pair -> values[pair.now().index()] = after.bytesOf(pair.now().index()));
    }
    onlyInNew.stream().forEach(column -> values[column] = new byte[0]);
    return new Difference(
        after == null ? Operation.DELETE : Operation.UPDATE,
        old.copy(ofOld, values).omitting(onlyInNew::get),
        after);
  }

  private byte[] @Nullable [] tags(Row row, Version version) {
    byte[] @Nullable [] values = new byte[ofNew.length][];
    for (Pair pair : tagged) {
      int column = pair.in(version).index();
      if (row.hasValue(column)) {
        byte[] value = new byte[1 + row.size(column)];
        row.copyTo(column, ByteBuffer.wrap(value).put(version == Version.OLD ? OLD : NEW));
        values[pair.now().index()] = value;
      }
    }
    return values;
  }

  private static Column eitherOf(Column old, Column now) {
    return new Column(
        now.name(),
        now.type(),
        (bytes, start, end, out) ->
            (bytes[start] == OLD ? old : now).codec().write(bytes, start + 1, end, out));
  }
}
