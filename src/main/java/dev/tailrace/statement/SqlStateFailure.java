package dev.tailrace.statement;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.postgres.ServerError;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.settings.InvalidSetting;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/// A statement's failure, in the terms that PostgreSQL would report it in.
final class SqlStateFailure extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = Logger.getLogger(SqlStateFailure.class);

  final String state;

  /// In the script, or -1 until that is known.
  final int offset;

  SqlStateFailure(String state, String message) {
    this(state, message, -1);
  }

  private SqlStateFailure(String state, String message, int offset) {
    super(message, null, false, false);
    this.state = state;
    this.offset = offset;
  }

  static SqlStateFailure of(RuntimeException error, Statement.Placed placed) {
    String message = String.valueOf(error.getMessage());
    int offset = placed.offset();
    return switch (error) {
      case SqlStateFailure failure ->
          failure.offset < 0 ? new SqlStateFailure(failure.state, message, offset) : failure;
      case SqlError refusal -> ofServer(refusal.error(), placed);
      case InvalidSetting invalid ->
          new SqlStateFailure(
              "22023",
              invalid.path().isEmpty()
                  ? message
                  : optionOf(invalid.path().getFirst()) + ": " + message,
              offset);
      case Rejection rejection ->
          new SqlStateFailure(
              rejection.reason() == Rejection.Reason.MISSING ? "42704" : "55000", message, offset);
      case Failure failure ->
          new SqlStateFailure(
              failure.kind() == Failure.Kind.TRANSIENT ? "58000" : "55000", message, offset);
      default -> {
        LOG.error("A statement has failed unexpectedly.", error);
        yield new SqlStateFailure(
            "XX000", "Tailrace has failed unexpectedly. The service's log says why.", offset);
      }
    };
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  private static SqlStateFailure ofServer(ServerError error, Statement.Placed placed) {
    int offset = placed.offset();
    if (error.position() > 0 && placed.statement() instanceof Statement.Native(String text)) {
      offset +=
          text.offsetByCodePoints(
              0, Math.min(error.position() - 1, text.codePointCount(0, text.length())));
    }
    return new SqlStateFailure(
        error.state(),
        Stream.of(error.message(), error.detail(), error.hint())
            .filter(Objects::nonNull)
            .collect(Collectors.joining("\n")),
        offset);
  }

  private static String optionOf(String key) {
    return key.startsWith("@") ? key : key.toUpperCase(Locale.ROOT).replace('-', '_');
  }
}
