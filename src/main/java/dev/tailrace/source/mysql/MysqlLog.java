package dev.tailrace.source.mysql;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.change.Signal;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSelection;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.relay.Dialect;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.Relay;
import dev.tailrace.source.relay.RelayedLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// A server's binlog.
final class MysqlLog extends RelayedLog {
  private static final Duration POLL = Duration.ofMillis(200);

  private final MysqlDialect dialect;
  private final MysqlServer server;
  private final Supplier<MysqlDialect> connect;
  private final Function<Place, BinlogConnection> connections;

  /// In whose terms the log is read.
  private volatile @Nullable Place kind;

  MysqlLog(
      MysqlDialect dialect,
      Supplier<MysqlDialect> connect,
      TableRegistry registry,
      Function<Place, BinlogConnection> connections) {
    super(dialect, registry);
    this.dialect = dialect;
    this.server = new MysqlServer(dialect.line());
    this.connect = connect;
    this.connections = connections;
  }

  @Override
  public void checkRoom() {
    connections.apply(server.endOfFile()).probe();
  }

  /// The rows of a prepared transaction are in the log already, and its commit is yet to come.
  @Override
  public Start open() {
    Place from = server.end();
    Place start = from;
    var waiting = new HashSet<>(server.prepared());
    while (!waiting.isEmpty()) {
      if (new Signal().await(POLL)) {
        throw dialect.line().passing("it waits for prepared XA transactions to end");
      }
      waiting.retainAll(server.prepared());
      start = server.end();
    }
    return new Start(new Bookmark(from, 0, 0, 0).text(), start.tick(), server.clockMicros());
  }

  @Override
  public String verify(String history, long commit, long furthest) {
    Bookmark bookmark = Bookmark.parse(history);
    Place place = bookmark.place();
    if (server.isMariaDb() != place instanceof MariaDbGtids && !(place instanceof FileOffset)) {
      throw dialect
          .line()
          .gap("it is another kind of server than that of the checkpoint at " + place.text());
    }
    Place end = server.endLike(place);
    if (!end.covers(place) || end.tick() + Relay.SLOTS <= furthest) {
      throw dialect
          .line()
          .gap(
              "its binlog ends at %s, before what has been read from the checkpoint at %s. The database was restored, or has failed over to a replica that was behind"
                  .formatted(end.text(), place.text()));
    }
    if (!place.covers(server.startLike(place))) {
      throw dialect
          .line()
          .gap("its binlog has been purged, so changes after " + place.text() + " are gone");
    }
    if (wasReset(bookmark)) {
      throw dialect
          .line()
          .gap(
              "its binlog has been reset since the checkpoint at "
                  + place.text()
                  + ", so changes may be gone");
    }
    return history;
  }

  @Override
  public List<Finding> examine(TableSelection selection) {
    var findings = new ArrayList<>(super.examine(selection));
    long seconds =
        dialect.line().row("SELECT CAST(@@global.binlog_expire_logs_seconds AS SIGNED)").getLong(0);
    if (seconds > 0 && seconds < Duration.ofDays(1).toSeconds()) {
      findings.add(
          Finding.advice(
              "The binlog is kept for only %d s, whether or not Tailrace has read it."
                  .formatted(seconds),
              "Run SET GLOBAL binlog_expire_logs_seconds = 604800;"));
    }
    if (server.end() instanceof FileOffset) {
      findings.add(
          Finding.advice(
              "gtid_mode is not ON, so a failover is a gap.",
              "Turn GTIDs on before the source is first enabled."));
    }
    return findings;
  }

  @Override
  public Map<TableName, String> incomplete(Predicate<TableName> tables) {
    return dialect.cascaded(tables);
  }

  @Override
  public long end() {
    return (kind instanceof Place place ? server.endLike(place) : server.end()).tick();
  }

  @Override
  protected List<Dialect.Entry> entries() {
    Predicate<String> logged = server.logged();
    return dialect.entries().stream()
        .map(entry ->
            logged.test(entry.name().schema())
                ? entry
                : new Dialect.Entry(
                    entry.name(),
                    entry.view(),
                    "is in a database that the binlog leaves out\nChange binlog_do_db or binlog_ignore_db, and restart the server."))
        .toList();
  }

  @Override
  protected void start(Relay target, Resume from) {
    Bookmark bookmark = Bookmark.parse(from.history());
    kind = bookmark.place();
    var decoder =
        new TransactionDecoder(
            target, registry, dialect, dialect.line(), from.checkpoint().position().commit());
    var reader = new BinlogReader(target, bookmark, decoder, dialect.line());
    BinlogConnection connection = connections.apply(bookmark.place());
    target.start(
        () -> {
          try (reader) {
            connection.read(reader::accept);
          }
        },
        connection::close);
  }

  @Override
  protected LongPredicate committed() {
    return before(kind instanceof MariaDbGtids ? server.visible().number() : idAt(server));
  }

  @Override
  protected Dialect connect() {
    return connect.get();
  }

  /// MariaDB says what a snapshot shows. On MySQL, only holding the table's writers off for a
  /// moment does.
  @Override
  protected Sight beginScan(Dialect connection, Dialect.Table table, boolean exact) {
    var own = new MysqlServer(connection.line());
    String lock = "SELECT 1 FROM " + table.from() + " LIMIT 0";
    boolean consistent = dialect.isTransactional(table.schema().name());
    if (exact && !consistent) {
      throw Failure.refused(
          "%s has neither a key nor transactions, so it cannot be read beside its changes.\nGive it a primary key, or cancel the snapshot."
              .formatted(table.schema().name()));
    }
    if (kind instanceof MariaDbGtids) {
      connection.begin();
      connection.line().rows(lock);
      return new Sight(before(own.visible().number()), exact);
    }
    try (Line holder = connect.get().line()) {
      if (exact) {
        holder.rows("SET lock_wait_timeout = 1; LOCK TABLES " + table.from() + " READ");
      }
      long shown = idAt(own);
      connection.begin();
      connection.line().rows(lock);
      return new Sight(before(shown), exact);
    }
  }

  /// A new binlog gives out the old one's names and GTIDs again, so only the age of the bookmark's
  /// file tells them apart. If that is purged, nothing may have come between it and the bookmark.
  private boolean wasReset(Bookmark bookmark) {
    if (bookmark.fileSeconds() == 0 || bookmark.serverId() != server.id()) {
      return false;
    }
    List<FileOffset> files = server.files();
    return files.stream()
        .filter(file -> file.number() == bookmark.fileNumber())
        .findAny()
        .map(file ->
            connections.apply(new FileOffset(file.file(), FileOffset.FIRST_EVENT)).fileSeconds()
                != bookmark.fileSeconds())
        .orElseGet(() -> !server.startLike(bookmark.place()).covers(bookmark.place()));
  }

  /// See [BinlogReader] for ids.
  private long idAt(MysqlServer connection) {
    Place end = connection.endLike(requireNonNull(kind));
    return end instanceof FileOffset file ? file.number() : end.tick() / Relay.SLOTS + 1;
  }

  private static LongPredicate before(long end) {
    return id -> id < end;
  }
}
