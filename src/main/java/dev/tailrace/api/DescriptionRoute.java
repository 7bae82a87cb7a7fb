package dev.tailrace.api;

import static java.util.Objects.requireNonNullElse;

import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Locale;

/// Serves the API's description, which the build has written in both forms.
@Singleton
final class DescriptionRoute {
  void register(@Observes Router router) {
    router
        .get("/q/openapi")
        .handler(context -> {
          String wanted =
              context
                  .request()
                  .getParam(
                      "format", requireNonNullElse(context.request().getHeader("Accept"), ""));
          context.reroute(
              wanted.toLowerCase(Locale.ROOT).contains("json")
                  ? "/q/openapi.json"
                  : "/q/openapi.yaml");
        });
  }
}
