package dev.tailrace.postgres;

/// The server has refused a statement. The connection is still usable.
public final class SqlError extends RuntimeException {
  private static final long serialVersionUID = 1;
  private final transient ServerError error;

  public SqlError(ServerError error) {
    super(error.message(), null, false, false);
    this.error = error;
  }

  public ServerError error() {
    return error;
  }
}
