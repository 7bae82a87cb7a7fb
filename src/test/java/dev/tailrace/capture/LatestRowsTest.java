package dev.tailrace.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.Change;
import dev.tailrace.change.Column;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.source.PortableType;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LatestRowsTest {
  private static final TableSchema TABLE =
      new TableSchema(
          1,
          new TableName("s", "t"),
          Stream.of("id", "n").map(name -> new Column(name, "text", PortableType.TEXT)).toList(),
          List.of(0));

  @Test
  void givesTheLastStateOfAKeyWhicheverChangesTheScanShows() {
    var amending =
        new LatestRows(
            TABLE,
            List.of(
                change(null, "a 1"),
                change("a 1", "a 2"),
                change("b 1", "c 1"),
                change("c 1", "d 1")));
    assertThat(amending.apply(row("a 1")).bytesOf(1)).asString().isEqualTo("2");
    assertThat(amending.apply(row("b 1"))).isNull();
    assertThat(amending.apply(row("c 1"))).isNull();
    assertThat(amending.apply(row("z 9")).bytesOf(1)).asString().isEqualTo("9");
    assertThat(amending.others())
        .singleElement()
        .satisfies(other -> assertThat(other.bytesOf(0)).asString().isEqualTo("d"));
  }

  @Test
  void forgetsWhatCameBeforeATruncate() {
    assertThat(
            new LatestRows(
                    TABLE,
                    List.of(
                        change(null, "a 1"), change(null, null).as(Operation.TRUNCATE, null, null)))
                .others())
        .isEmpty();
  }

  private static Change change(String before, String after) {
    return new Change(Operation.UPDATE, TABLE, Transaction.NONE, 1, row(before), row(after));
  }

  private static Row row(String values) {
    return values == null ? null : Row.of(List.of(values.split(" ", -1)));
  }
}
