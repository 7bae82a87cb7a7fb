package dev.tailrace.console;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.monitor.Monitor;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.service.Instance;
import dev.tailrace.settings.InvalidSetting;
import dev.tailrace.settings.Settings;
import dev.tailrace.stream.SqlSession;
import io.quarkus.qute.TemplateInstance;
import io.vertx.core.Handler;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/// The console's addresses, and who may see them.
@Singleton
public final class Console {
  private static final Logger LOG = Logger.getLogger(Console.class);
  private static final String COOKIE = "tailrace";
  private static final int MAX_FORM_BYTES = 16 * 1024;
  private static final String POLICY =
      "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  private record Opened(Instance instance, Pass pass) {}

  private final Monitor monitor;
  private volatile @Nullable Opened opened;

  Console(Monitor monitor) {
    this.monitor = monitor;
  }

  public void open(Instance instance, String token) {
    opened = new Opened(instance, new Pass(token));
  }

  void route(@Observes Router router) {
    page(router, "/", (pages, _) -> pages.overview());
    page(router, "/groups/:name", Pages::group);
    page(router, "/dead-letters", (pages, _) -> pages.deadLetters());
    page(router, "/streams", (pages, _) -> pages.streams());
    page(router, "/tasks", (pages, _) -> pages.tasks());
    page(router, "/tasks/:name", Pages::task);
    page(router, "/errors", (pages, _) -> pages.errors());

    action(
        router,
        "/groups/:name/pause",
        (instance, exchange) -> instance.groups().setPaused(nameIn(exchange), true));
    action(
        router,
        "/groups/:name/resume",
        (instance, exchange) -> instance.groups().setPaused(nameIn(exchange), false));
    action(
        router,
        "/groups/:name/replay",
        (instance, exchange) -> {
          String id = field(exchange, "id");
          instance
              .groups()
              .replayDeadLetters(
                  nameIn(exchange),
                  id.isEmpty() ? null : Settings.of("id", id).number(0, 0, Long.MAX_VALUE));
        });
    action(
        router,
        "/tasks/:name/run",
        (instance, exchange) -> {
          try (SqlSession session = instance.sessions().open()) {
            instance
                .tasks()
                .execute(
                    session,
                    Pages.find(instance.tasks().outlines(), nameIn(exchange)).name().quoted(),
                    false,
                    false);
          }
        });
    action(router, "/sign-out", (_, exchange) -> setCookie(exchange, "", Duration.ZERO));
    post(
        router,
        "/sign-in",
        serve((exchange, service) -> {
          if (service.pass().issue(field(exchange, "token"), Instant.now()).orElse(null)
              instanceof String cookie) {
            setCookie(exchange, cookie, Pass.LIFETIME);
            goBack(exchange);
          } else {
            send(exchange, 401, new Pages.SignIn(field(exchange, "back"), true));
          }
        }));
  }

  private void page(Router router, String path, BiFunction<Pages, String, TemplateInstance> page) {
    router
        .get(path)
        .handler(
            signedIn((exchange, service) -> {
              var frame =
                  new Pages.Frame(
                      exchange.normalizedPath(), service.pass().formKey(cookie(exchange)));
              send(
                  exchange,
                  200,
                  page.apply(
                      new Pages(service.instance(), monitor.journal(), frame), nameIn(exchange)));
            }));
  }

  private void action(Router router, String path, BiConsumer<Instance, RoutingContext> action) {
    post(
        router,
        path,
        signedIn((exchange, service) -> {
          if (Pass.same(field(exchange, "key"), service.pass().formKey(cookie(exchange)))) {
            action.accept(service.instance(), exchange);
            goBack(exchange);
          } else {
            send(
                exchange,
                403,
                new Pages.Trouble(
                    "This form is not from a page of your present sign-in. Load the page again."));
          }
        }));
  }

  private static void post(Router router, String path, Handler<RoutingContext> handler) {
    router
        .post(path)
        .handler(BodyHandler.create(false).setBodyLimit(MAX_FORM_BYTES))
        .handler(handler);
  }

  private Handler<RoutingContext> signedIn(BiConsumer<RoutingContext, Opened> work) {
    return serve((exchange, service) -> {
      if (service.pass().admits(cookie(exchange), Instant.now())) {
        work.accept(exchange, service);
      } else {
        send(
            exchange,
            401,
            new Pages.SignIn(
                exchange.request().method().equals(HttpMethod.GET)
                    ? exchange.normalizedPath()
                    : "/",
                false));
      }
    });
  }

  private Handler<RoutingContext> serve(BiConsumer<RoutingContext, Opened> work) {
    return exchange ->
        Thread.startVirtualThread(() -> {
          try {
            if (!(opened instanceof Opened service)) {
              throw Failure.passing("The service is starting. Its log says what it waits for.");
            }
            work.accept(exchange, service);
          } catch (Failure | Rejection | InvalidSetting | SqlError e) {
            int status =
                switch (e) {
                  case Rejection rejection when rejection.reason() == Rejection.Reason.MISSING ->
                      404;
                  case Failure failure when failure.kind() == Failure.Kind.TRANSIENT -> 503;
                  default -> 409;
                };
            send(exchange, status, new Pages.Trouble(String.valueOf(e.getMessage())));
          } catch (RuntimeException e) {
            LOG.error("A page of the console failed.", e);
            send(exchange, 500, new Pages.Trouble("The page failed. The service's log has more."));
          }
        });
  }

  private static void send(RoutingContext exchange, int status, TemplateInstance page) {
    String html = page.render();
    exchange
        .response()
        .setStatusCode(status)
        .putHeader("Content-Type", "text/html; charset=utf-8")
        .putHeader("Content-Security-Policy", POLICY)
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader("Cache-Control", "no-store")
        .end(html);
  }

  /// Only ever to a path of the console.
  private static void goBack(RoutingContext exchange) {
    String back = field(exchange, "back");
    exchange
        .response()
        .setStatusCode(303)
        .putHeader("Location", back.matches("/[a-z-]+(/[\\w.-]+)?") ? back : "/")
        .end();
  }

  private static void setCookie(RoutingContext exchange, String value, Duration lifetime) {
    exchange
        .response()
        .addCookie(
            Cookie.cookie(COOKIE, value)
                .setPath("/")
                .setMaxAge(lifetime.toSeconds())
                .setHttpOnly(true)
                .setSameSite(CookieSameSite.STRICT)
                .setSecure(
                    exchange.request().isSSL()
                        || "https"
                            .equalsIgnoreCase(exchange.request().getHeader("X-Forwarded-Proto"))));
  }

  private static String cookie(RoutingContext exchange) {
    return exchange.request().getCookie(COOKIE) instanceof Cookie cookie ? cookie.getValue() : "";
  }

  private static String nameIn(RoutingContext exchange) {
    return requireNonNullElse(exchange.pathParam("name"), "");
  }

  private static String field(RoutingContext exchange, String name) {
    return requireNonNullElse(exchange.request().getFormAttribute(name), "");
  }
}
