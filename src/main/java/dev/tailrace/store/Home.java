package dev.tailrace.store;

import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.postgres.Sql;
import io.vertx.mutiny.core.Vertx;
import org.jspecify.annotations.Nullable;

/// The PostgreSQL database whose schema `tailrace` holds all of Tailrace's state.
public final class Home implements AutoCloseable {

  private final Lease lease = new Lease();
  private final Database database;

  public Home(Vertx vertx, PostgresUrl url) {
    this.database = new Database(vertx, url, "Cannot use the home database");
  }

  public Database database() {
    return database;
  }

  public boolean isInstalled() {
    return Migrations.haveRun(database.sql());
  }

  /// Says whether Tailrace's schema is there and up to date, and fails if it could not be made so.
  public boolean check() {
    return Migrations.check(database);
  }

  public void migrate() {
    Migrations.run(database);
  }

  /// The API's token where none is configured. It is made on first use.
  public String token() {
    return new RandomProperty(database.sql(), "token").get();
  }

  public SourceStore sources() {
    return new SourceStore(this);
  }

  public Lease lease() {
    return lease;
  }

  public CallStore calls() {
    return new CallStore(database.sql());
  }

  /// Statements that run only while this replica runs a source.
  public Sql asOwnerOf(String source) {
    return database.guardedBy(
        "SELECT tailrace.require_owner(%s, '%s')".formatted(Sql.literal(source), Sessions.OWN));
  }

  public GroupStore groups() {
    return new GroupStore(this);
  }

  public BacklogStore backlog(StoredGroup group) {
    return new BacklogStore(asOwnerOf(group.source()), group.name());
  }

  /// A name for a group that no other installation's has. Only its source's owner is told.
  public String writerName(StoredGroup group) {
    return "tailrace-"
        + new RandomProperty(asOwnerOf(group.source()), "installation").get().substring(0, 12)
        + "-"
        + group.source()
        + "-"
        + group.name();
  }

  public CredentialStore credentials(@Nullable String masterKey) {
    return new CredentialStore(
        database.sql(), new MasterKey(masterKey, new RandomProperty(database.sql(), "salt")));
  }

  public JournalStore journal() {
    return new JournalStore(database.sql());
  }

  @Override
  public void close() {
    database.close();
  }
}
