package dev.tailrace.source.sqlserver;

import static dev.tailrace.source.sqlserver.ChangeRow.AFTER_UPDATE;
import static dev.tailrace.source.sqlserver.ChangeRow.BEFORE_UPDATE;
import static dev.tailrace.source.sqlserver.ChangeRow.DELETE;
import static dev.tailrace.source.sqlserver.ChangeRow.INSERT;
import static dev.tailrace.source.sqlserver.DocumentedCdc.lsn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.Change;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogScanTest extends ScanScenario {
  @Test
  void mergesTablesInCommitOrderAndThenInCommandOrder() {
    cdc.add("lines", 10, 1, INSERT, "1");
    cdc.add("orders", 11, 1, INSERT, "2", "a");
    cdc.add("lines", 11, 2, INSERT, "3");
    cdc.add("orders", 11, 3, DELETE, "2", "a");
    cdc.add("lines", 12, 1, DELETE, "1");

    assertThat(read())
        .containsExactly(
            "lines - > 1", "orders - > 2,a", "lines - > 3", "orders 2,a > -", "lines 1 > -");
    assertThat(delivered).extracting(Change::position).isSorted().doesNotHaveDuplicates();
    assertThat(delivered).extracting(Change::ordinal).containsExactly(1L, 1L, 2L, 3L, 1L);
    assertThat(delivered.getFirst().transaction().place()).isEqualTo("0000002A:0000000A:0001");
  }

  @Test
  void ordersAnUpdateOfKeysByCommandAndNotBySequence() {
    cdc.add("lines", 10, 1, 5, DELETE, "01", "1");
    cdc.add("lines", 10, 3, 5, INSERT, "01", "2");
    cdc.add("lines", 10, 2, 6, DELETE, "01", "2");
    cdc.add("lines", 10, 4, 6, INSERT, "01", "3");

    assertThat(read()).containsExactly("lines 1 > -", "lines 2 > -", "lines - > 2", "lines - > 3");
  }

  @Test
  void makesOneUpdateOfItsTwoRows() {
    cdc.add("orders", 10, 1, 1, BEFORE_UPDATE, "02", "1", null);
    cdc.add("orders", 10, 1, 1, AFTER_UPDATE, "02", "1", "paid");

    assertThat(read()).containsExactly("orders 1,null > 1,paid");
    assertThat(delivered.getFirst().operation()).isEqualTo(Operation.UPDATE);
  }

  @ParameterizedTest
  @ValueSource(ints = {BEFORE_UPDATE, AFTER_UPDATE})
  void stopsAtHalfAnUpdate(int half) {
    cdc.add("lines", 10, 1, half, "1");
    cdc.add("lines", 10, 2, INSERT, "2");

    assertGap(this::read, "only one of the two rows");
  }

  @Test
  void stopsAtAnUnknownOperation() {
    cdc.add("lines", 10, 1, 9, "1");

    assertThatThrownBy(this::read).hasMessageContaining("unknown operation 9");
  }

  @Test
  void takesAnUnchangedLargeValueFromTheNewRowButKeepsATrueNull() {
    cdc.enable(
        "files",
        FILES,
        3,
        "id int",
        "b int",
        "c int",
        "d int",
        "e int",
        "f int",
        "g int",
        "same varchar(max)",
        "set nvarchar(max)");
    capture(FILES);
    cdc.add("files", 10, 1, 1, BEFORE_UPDATE, "0100", "1", "", "", "", "", "", "", null, null);
    cdc.add("files", 10, 1, 1, AFTER_UPDATE, "0100", "1", "", "", "", "", "", "", "large", "new");

    assertThat(read()).containsExactly("files 1,,,,,,,large,null > 1,,,,,,,large,new");
  }

  @Test
  void callsTheOldValuesOfTextAndImageUnavailableAndNeverNull() {
    cdc.enable("files", FILES, 3, "id int", "changed text", "same image", "kept varchar(max)");
    capture(FILES);
    cdc.add("files", 10, 1, 1, BEFORE_UPDATE, "02", "1", null, null, null);
    cdc.add("files", 10, 1, 1, AFTER_UPDATE, "02", "1", "new", "picture", "large");
    cdc.add("files", 11, 1, DELETE, "1", null, null, "large");
    cdc.add("files", 12, 1, INSERT, "2", null, null, null);

    assertThat(read())
        .containsExactly(
            "files 1,?,picture,large > 1,new,picture,large",
            "files 1,?,?,large > -",
            "files - > 2,null,null,null");
  }

  @Test
  void callsANullInARequiredColumnUnavailable() {
    cdc.enable("files", FILES, 3, "id int", "size int", "added int required");
    capture(FILES);
    cdc.add("files", 10, 1, 1, BEFORE_UPDATE, "02", "1", "5", null);
    cdc.add("files", 10, 1, 1, AFTER_UPDATE, "02", "1", null, null);

    assertThat(read()).containsExactly("files 1,5,? > 1,null,?");
  }

  @Test
  void switchesInstanceAtTheNewStartAndGoesOnWhenTheOldIsDisabled() {
    cdc.add("lines", 10, 1, INSERT, "1");
    cdc.enable("lines_2", LINES, 11, "id int", "added int");
    for (int at : List.of(11, 12)) {
      cdc.add("lines", at, 1, INSERT, "" + at);
      cdc.add("lines_2", at, 1, INSERT, "" + at, "7");
    }
    assertThat(read()).containsExactly("lines - > 1", "lines - > 11,7", "lines - > 12,7");

    cdc.disable("lines");
    cdc.add("lines_2", 13, 1, INSERT, "13", "7");
    assertThat(read()).containsExactly("lines - > 13,7");
  }

  @Test
  void stopsIfTheOldInstanceIsDisabledBeforeItHasBeenRead() {
    cdc.enable("lines_2", LINES, 11, "id int");
    assertThat(read()).isEmpty();
    cdc.add("lines", 10, 1, INSERT, "1");
    cdc.disable("lines");

    assertGap(this::read, "dbo.lines", "disabled too soon");
  }

  @Test
  void stopsIfATableWasDisabledAndEnabledAgainThoughNoCommitShowsIt() {
    cdc.disable("lines");
    cdc.enable("lines", LINES, 11, "id int");

    assertGap(this::read, "capture instance of dbo.lines is gone");
  }

  @Test
  void stopsWhenCleanupHasPassedTheCheckpoint() {
    cdc.add("lines", 10, 1, INSERT, "1");
    cdc.add("lines", 20, 1, INSERT, "2");
    cdc.cleanUp(20);

    assertGap(() -> scan.verify(place, place.tick()), "Cleanup has passed", "@retention");
    assertGap(this::read, "Cleanup has passed");
  }

  @Test
  void stopsWhenOneTableAloneHasBeenCleanedUp() {
    cdc.add("lines", 10, 1, INSERT, "1");
    cdc.add("lines", 20, 1, INSERT, "2");
    cdc.cleanUp("lines", 20);

    assertGap(this::read, "dbo.lines", "Cleanup has passed");
  }

  @Test
  void stopsWhenCleanupHasPassedASourceThatBeganBeforeAnyCommit() {
    place = Place.FIRST;
    cdc.add("lines", 10, 1, INSERT, "1");
    cdc.add("lines", 20, 1, INSERT, "2");
    cdc.cleanUp(20);

    assertGap(this::read, "Cleanup has passed");
  }

  @Test
  void goesOnWhenCleanupTakesOnlyWhatHasBeenRead() {
    cdc.add("lines", 10, 1, INSERT, "1");
    read();
    cdc.cleanUp(10);
    cdc.add("lines", 20, 1, INSERT, "2");

    assertThat(read()).containsExactly("lines - > 2");
  }

  @Test
  void deliversNothingOfAPageThatCleanupOvertook() {
    cdc.add("lines", 10, 1, INSERT, "1");
    cdc.add("lines", 20, 1, INSERT, "2");
    cdc.beforePage = () -> cdc.cleanUp(20);

    assertGap(this::read, "while they were being read");
    assertThat(delivered).isEmpty();
  }

  @Test
  void noticesCleanupBetweenTwoPagesOfATransaction() {
    IntStream.rangeClosed(1, 9)
        .forEach(id -> cdc.add("orders", 10, id, INSERT, "" + id, "x".repeat(1 << 20)));
    cdc.add("orders", 20, 1, INSERT, "10", "");
    cdc.beforePage = () -> cdc.cleanUp(cdc.rowsServed > 2 ? 20 : 0);

    assertGap(this::read, "while they were being read");
    assertThat(delivered)
        .isNotEmpty()
        .allMatch(change -> change.transaction().commitMicros() == 10);
  }

  @Test
  void readsAgainIfAColumnChangedUnderAPage() {
    cdc.add("lines", 10, 1, INSERT, "1");
    cdc.beforePage = () -> cdc.alter("lines");

    assertThatThrownBy(this::read)
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.TRANSIENT));
    assertThat(read()).containsExactly("lines - > 1");
  }

  @Test
  void stopsAfterARestoreEvenIfTheLsnIsUsedAgain() {
    cdc.add("lines", 10, 1, INSERT, "1");
    read();
    cdc.restoreTo(2);
    assertGap(() -> scan.verify(place, place.tick()), "restored");

    cdc.commits.put(lsn(10), new Commit(lsn(10), "later", 99, false));
    assertGap(() -> scan.verify(place, place.tick()), "restored");
  }

  @Test
  void stopsAfterARestoreToBetweenTheBookmarkAndWhatWasDelivered() {
    Place bookmark = place;
    cdc.add("lines", 10, 1, INSERT, "1");
    read();
    long furthest = delivered.getLast().transaction().commit();
    assertThatCode(() -> scan.verify(bookmark, furthest)).doesNotThrowAnyException();

    cdc.restoreTo(2);
    assertGap(() -> scan.verify(bookmark, furthest), "fewer transactions");
  }

  @Test
  void givesAChangeTheSamePositionFromAnyBookmarkWithAnyOtherTables() {
    cdc.add("orders", 10, 1, INSERT, "1", "a");
    cdc.idle(11);
    Place first = place;
    read();
    Place second = Place.parse(place.bookmark());
    cdc.add("orders", 12, 1, INSERT, "2", "b");
    cdc.add("lines", 12, 2, INSERT, "3");
    read();
    Position position = delivered.getLast().position();

    registry.tables.remove(ORDERS.id());
    for (Place bookmark : List.of(first, second)) {
      place = bookmark;
      read();
      assertThat(delivered).extracting(Change::position).containsExactly(position);
    }
  }

  @Test
  void readsALateTableOnlyFromWhenItWasAdded() {
    cdc.enable("files", FILES, 5, "id int");
    cdc.add("lines", 4, 1, INSERT, "1");
    cdc.add("files", 10, 1, INSERT, "2");
    capture(FILES);
    cdc.add("files", 11, 1, INSERT, "3");

    assertThat(read()).containsExactly("lines - > 1", "files - > 3");
  }

  @Test
  void stopsAtAChangeThatBelongsToNoTransaction() {
    cdc.add("lines", 10, 1, INSERT, "1");
    cdc.add("lines", 11, 1, INSERT, "2");
    cdc.commits.remove(lsn(10));

    assertGap(this::read, "has no transaction");
  }

  @Test
  void streamsATransactionOfManyPagesWithoutReadingFarAhead() {
    int updates = 300;
    String note = "x".repeat(50_000);
    for (int id = 1; id <= updates; id++) {
      cdc.add("orders", 10, id, BEFORE_UPDATE, "" + id, note);
      cdc.add("orders", 10, id, AFTER_UPDATE, "" + id, note);
    }
    cdc.add("orders", 11, 1, INSERT, "0", "");
    var ahead = new ArrayList<Long>();
    cdc.beforePage =
        () -> {
          synchronized (delivered) {
            ahead.add((cdc.rowsServed - 2L * delivered.size()) * note.length());
          }
        };

    read();

    assertThat(delivered)
        .extracting(Change::ordinal)
        .isEqualTo(
            LongStream.concat(LongStream.rangeClosed(1, updates), LongStream.of(1))
                .boxed()
                .toList());
    assertThat(ahead).hasSizeGreaterThan(7).allMatch(bytes -> bytes < Merge.BYTES);
  }
}
