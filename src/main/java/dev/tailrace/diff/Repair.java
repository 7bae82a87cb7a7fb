package dev.tailrace.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.postgres.Replies;
import dev.tailrace.postgres.ServerError;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.source.postgres.PostgresTables;
import dev.tailrace.source.postgres.TableTraits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Gathers the statements that turn OLD into NEW, and gives them only once the diff is whole:
/// deletes, then updates, then inserts, so that a unique value is free before it is used again.
final class Repair implements Candidates.Sink, AutoCloseable {
  /// Those under which the values were read, and an order of dates that guesses at none.
  private static final String SETTINGS =
      """
      SET LOCAL client_encoding = 'UTF8';
      SET LOCAL TimeZone = 'UTC';
      SET LOCAL DateStyle = 'ISO, YMD';
      SET LOCAL extra_float_digits = 3;
      SET LOCAL array_nulls = on;
      SET CONSTRAINTS ALL DEFERRED;
      """;

  /// Of one round trip, and of the rows that one keyless DELETE names.
  private static final int BATCH_CHARACTERS = 1 << 19;

  /// A serialization failure, and a deadlock.
  private static final Set<String> CONFLICTS = Set.of("40001", "40P01");

  private final Pairing pairing;
  private final Comparison comparison;
  private final PostgresTables tables;
  private final RepairSql sql;
  private final Spool deletes;
  private final Spool updates;
  private final Spool inserts;
  private final List<String> images = new ArrayList<>();
  private long imageCharacters;

  /// How many rows the statements should change.
  private long rows;

  Repair(Pairing pairing, Comparison comparison) {
    if (!(pairing.old() instanceof TableInput old
        && old.tables() instanceof PostgresTables postgres)) {
      throw Failure.invalid(
          "Cannot repair %s: OLD has to be a PostgreSQL table.".formatted(pairing.old().label()));
    }
    TableTraits traits = postgres.traitsOf(old.schema());
    if (pairing.key().isEmpty() && !traits.stored()) {
      throw Failure.invalid(
          "Cannot repair %s: only a key can tell a view's rows apart.\nName the key's columns."
              .formatted(old.label()));
    }
    this.pairing = pairing;
    this.comparison = comparison;
    this.tables = postgres;
    this.sql = new RepairSql(pairing, old, traits);
    this.deletes = new Spool();
    this.updates = new Spool();
    this.inserts = new Spool();
  }

  @Override
  public void accept(@Nullable Row old, @Nullable Row now) {
    if (old == null) {
      add(inserts, sql.insert(requireNonNull(now)), 1);
    } else if (now != null) {
      update(old, now);
    } else if (!pairing.key().isEmpty()) {
      add(deletes, sql.delete(old), 1);
    } else {
      images.add(sql.image(old));
      imageCharacters += images.getLast().length();
      if (imageCharacters > BATCH_CHARACTERS) {
        deleteCopies();
      }
    }
  }

  void print(Appendable out, Tally tally) {
    inBatches(
        tally,
        "BEGIN;\n" + SETTINGS,
        "COMMIT;\n",
        batch -> {
          try {
            out.append(batch);
          } catch (IOException e) {
            throw Failure.passing("Cannot write the SQL: " + Failure.causeOf(e) + ".");
          }
        });
  }

  /// @param opened is given the connection, so that another thread can close it
  void apply(Tally tally, Consumer<TextConnection> opened) {
    if (rows == 0 && images.isEmpty()) {
      return;
    }
    var changed = new AtomicLong();
    var counter =
        new Replies() {
          @Override
          public void done(String tag) {
            if (tag.matches("(INSERT|UPDATE|DELETE) .*")) {
              changed.addAndGet(Long.parseLong(tag.substring(tag.lastIndexOf(' ') + 1)));
            }
          }
        };
    try (TextConnection writer = tables.openWriter()) {
      opened.accept(writer);
      inBatches(tally, SETTINGS, "", batch -> writer.run(batch, counter));
      if (changed.get() != rows) {
        throw notApplied(
            "the statements changed %d rows and not %d".formatted(changed.get(), rows),
            "Look for a trigger, a rule or a cascade on it.");
      }
      tally.check();
      writer.run("COMMIT");
    } catch (SqlError e) {
      ServerError error = e.error();
      throw CONFLICTS.contains(error.state())
          ? notApplied("it changed while it was being compared", "Run the diff again.")
          : notApplied(
              error.message(),
              requireNonNullElse(error.detail(), "Correct that, and run the diff again."));
    }
  }

  @Override
  public void close() {
    Stream.of(deletes, updates, inserts).forEach(Spool::close);
  }

  private void update(Row old, Row now) {
    List<Pair> changed =
        pairing.values().stream()
            .filter(pair -> sql.isWritable(pair.old()) && comparison.differ(pair, old, now))
            .toList();
    if (changed.stream().map(Pair::old).anyMatch(sql::isFixed)) {
      add(deletes, sql.delete(old), 1);
      add(inserts, sql.insertChanged(old, now, changed), 1);
    } else if (!changed.isEmpty()) {
      add(updates, sql.update(old, now, changed), 1);
    }
  }

  private void deleteCopies() {
    if (!images.isEmpty()) {
      add(deletes, sql.deleteCopies(images), images.size());
    }
    images.clear();
    imageCharacters = 0;
  }

  private void add(Spool spool, String statement, int changes) {
    spool.add(statement.getBytes(UTF_8));
    rows += changes;
  }

  private void inBatches(Tally tally, String first, String last, Consumer<String> sink) {
    deleteCopies();
    if (rows == 0) {
      return;
    }
    var batch = new StringBuilder(first);
    for (Spool spool : List.of(deletes, updates, inserts)) {
      for (byte[] statement : spool) {
        if (batch.append(new String(statement, UTF_8)).length() > BATCH_CHARACTERS) {
          tally.check();
          sink.accept(batch.toString());
          batch.setLength(0);
        }
      }
    }
    sink.accept(batch.append(last).toString());
  }

  private Failure notApplied(String cause, String mend) {
    return Failure.invalid(
        "Nothing was applied to %s: %s.\n%s".formatted(pairing.old().label(), cause, mend));
  }
}
