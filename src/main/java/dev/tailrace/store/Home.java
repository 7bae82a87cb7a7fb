package dev.tailrace.store;

import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresUrl;
import io.vertx.mutiny.core.Vertx;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// The PostgreSQL database whose schema `tailrace` holds all of Tailrace's state.
public final class Home implements AutoCloseable {

  private final UUID instance = UUID.randomUUID();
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
    return new SourceStore(database.sql(), instance);
  }

  /// This process, among the replicas.
  public UUID instance() {
    return instance;
  }

  public GroupStore groups() {
    return new GroupStore(database.sql());
  }

  public BacklogStore backlog(String group) {
    return new BacklogStore(database.sql(), group);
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
