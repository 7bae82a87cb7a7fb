package dev.tailrace.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.monitor.Monitor;
import dev.tailrace.service.Overview;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

@Path("")
@RunOnVirtualThread
public class MonitoringResource {

  private final Api api;
  private final Monitor monitor;

  MonitoringResource(Api api, Monitor monitor) {
    this.api = api;
    this.monitor = monitor;
  }

  @GET
  @Path("status")
  @Operation(summary = "Every source and group at a glance")
  public Overview.Report status() {
    Overview overview = api.instance().overview();
    return overview.report(overview.views());
  }

  @GET
  @Path("errors")
  @Operation(summary = "The view change_feed_errors, newest first")
  public List<JsonNode> errors(
      @RestQuery @Nullable String limit, @RestQuery @Nullable String offset) {
    return monitor.journal().errors(Requests.limit(limit), Requests.number("offset", offset));
  }

  @GET
  @Path("scan-sessions")
  @Operation(summary = "The view change_feed_log_scan_sessions: the totals, then the newest first")
  public List<JsonNode> scanSessions(
      @RestQuery @Nullable String limit, @RestQuery @Nullable String offset) {
    return monitor.journal().scanSessions(Requests.limit(limit), Requests.number("offset", offset));
  }

  @GET
  @Path("tables")
  @Operation(summary = "The view change_feed_tables")
  public List<JsonNode> tables(
      @RestQuery @Nullable String limit, @RestQuery @Nullable String offset) {
    return monitor.journal().tables(Requests.limit(limit), Requests.number("offset", offset));
  }
}
