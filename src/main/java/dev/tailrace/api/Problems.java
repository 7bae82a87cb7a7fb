package dev.tailrace.api;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.settings.InvalidSetting;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.Response.Status;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/// Turns what the operations throw into problem documents.
public final class Problems {

  @ServerExceptionMapper
  public Response invalid(InvalidSetting error) {
    return Problem.response(
        Status.BAD_REQUEST,
        error.path().isEmpty() ? "body" : String.join(".", error.path()),
        String.valueOf(error.getMessage()));
  }

  @ServerExceptionMapper
  public Response rejected(Rejection error) {
    var status = error.reason() == Rejection.Reason.MISSING ? Status.NOT_FOUND : Status.CONFLICT;
    return Problem.response(status, error.field(), String.valueOf(error.getMessage()));
  }

  @ServerExceptionMapper
  public Response failed(Failure error) {
    return Problem.response(
        error.kind() == Failure.Kind.TRANSIENT ? Status.SERVICE_UNAVAILABLE : Status.CONFLICT,
        null,
        error.getMessage());
  }

  @ServerExceptionMapper
  public Response refused(SqlError error) {
    return Problem.response(Status.CONFLICT, null, error.error().message());
  }

  @ServerExceptionMapper
  public Response unrouted(WebApplicationException error) {
    return Problem.response(
        error.getResponse().getStatusInfo(), null, "/q/openapi describes the API.");
  }
}
