package dev.tailrace.postgres;

import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import io.smallrye.mutiny.Uni;
import io.vertx.pgclient.PgException;
import java.util.Set;
import javax.net.ssl.SSLException;

/// Puts one database's errors into plain words, by their
/// [SQLSTATE](https://www.postgresql.org/docs/18/errcodes-appendix.html).
public final class PostgresErrors {

  private final PostgresUrl url;
  private final String purpose;
  private final Runnable onSilence;

  PostgresErrors(PostgresUrl url, String purpose, Runnable onSilence) {
    this.onSilence = onSilence;
    this.url = url;
    this.purpose = purpose;
  }

  public Failure invalid(String cause, String mend) {
    return Failure.invalid(sentence(cause) + "\n" + mend);
  }

  public Failure passing(String cause) {
    return Failure.passing(sentence(cause));
  }

  public Failure gap(String cause) {
    return Failure.gap(sentence(cause));
  }

  Failure behindPooler(String evidence) {
    return invalid(
        "this address seems to be a connection pooler such as PgBouncer (" + evidence + ")",
        "Give the database's own host and port. Tailrace needs whole sessions, for its settings, its locks and the log.");
  }

  public Failure explain(Throwable error) {
    if (error instanceof Failure failure) {
      return failure;
    }
    if (error instanceof PgException reply) {
      return explain(reply.getSqlState(), reply.getErrorMessage());
    }
    String cause = Failure.causeOf(error);
    if (error instanceof SSLException || cause.contains("SSL")) {
      return invalid(
          "TLS failed: " + cause,
          "Check the URL's sslmode and sslrootcert, and the server's certificate.");
    }
    if (cause.contains("password")) {
      return invalid("the server asks for a password", "Put it in the URL: user:password@host.");
    }
    return Failure.passing(sentence(cause) + "\nCheck that the server is up at that address.");
  }

  public Failure explain(String state, String message) {
    if (message.startsWith("unsupported startup parameter")
        || message.equals("unnamed prepared statement does not exist")) {
      return behindPooler(message);
    }
    if (state.equals("42704") && message.startsWith("publication ")) {
      return Failure.gap(
          sentence(message + " where the slot's next change was made, so the slot cannot be read")
              + "\nIf it is newer than a slot that Tailrace did not make, have a DBA drop that slot and make it again.");
    }
    if (state.startsWith("28") && url.loginMend().orElse(null) instanceof String mend) {
      return invalid(message, mend);
    }
    return switch (state) {
      case "28P01" ->
          invalid(message, "Correct the user or the password, in the URL or the credential.");
      case "28000" ->
          // With sslmode=prefer, Vert.x drops the error of its first try, which was over TLS.
          url.prefersTls() && message.endsWith("no encryption")
              ? invalid(
                  "the login failed, and so did a second try without TLS (" + message + ")",
                  "Check the URL's password, and pg_hba.conf. sslmode=require shows the first error.")
              : invalid(message, "Check the URL's user and sslmode, and pg_hba.conf.");
      case "3D000" -> invalid(message, "Create the database, or correct its name in the URL.");
      case "42501" -> invalid(message, "Grant that right to " + TableName.quote(url.user()) + ".");
      case "42704" ->
          message.contains("idle_session_timeout")
              ? invalid("the server is too old", "Tailrace needs PostgreSQL 14 or later.")
              : passing(message);
      // A standby may be about to be promoted.
      case "25006" ->
          Failure.passing(sentence("the server is read-only") + "\nConnect to the primary.");
      case "53400" -> invalid(message, "Raise that limit, and restart PostgreSQL.");
      default -> passing(message);
    };
  }

  /// Waits for a reply. Not for event loops.
  public <T> T await(Uni<T> reply) {
    return reply
        .ifNoItem()
        .after(Sql.TIMEOUT)
        .failWith(() -> {
          onSilence.run();
          return passing("no answer within " + Sql.TIMEOUT.toSeconds() + " s");
        })
        .onFailure()
        .transform(this::explain)
        .await()
        .indefinitely();
  }

  /// A lock was not granted in time, or the table was renamed or dropped a moment ago.
  static boolean isConflict(Throwable error) {
    return error instanceof PgException reply
        && Set.of("55P03", "40P01", "42P01").contains(reply.getSqlState());
  }

  private String sentence(String cause) {
    return purpose + " " + url + ": " + cause + ".";
  }
}
