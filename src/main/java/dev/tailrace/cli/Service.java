package dev.tailrace.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tailrace.api.Api;
import dev.tailrace.capture.Backoff;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Signal;
import dev.tailrace.console.Console;
import dev.tailrace.monitor.Monitor;
import dev.tailrace.service.Instance;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.ShutdownEvent;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.mutiny.core.Vertx;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/// The running service: starts the configured groups, and drains them on SIGTERM.
@Singleton
public final class Service implements QuarkusApplication {

  private static final Logger LOG = Logger.getLogger(Service.class);

  /// Read before Quarkus starts, so that a mistake in it is reported at once.
  private static volatile @Nullable Configuration configured;

  private final Configuration configuration = requireNonNull(configured);
  private final Monitor monitor;
  private final Api api;
  private final Console console;
  private final Instance instance;
  private final Signal stopping = new Signal();
  private final Thread starter = Thread.ofVirtual().name("start-up").unstarted(this::start);
  private volatile int exitCode;

  Service(Vertx vertx, Monitor monitor, Api api, Console console) {
    this.console = console;
    this.monitor = monitor;
    this.api = api;
    this.instance =
        new Instance(
            vertx,
            configuration.home(),
            configuration.masterKey(),
            configuration.declared(),
            monitor);
  }

  static void configure(Configuration configuration) {
    configured = configuration;
  }

  @Override
  public int run(String... arguments) {
    // No request scope or transaction crosses a Mutiny callback here, and capturing them is slow.
    Infrastructure.clearInterceptors();
    starter.start();
    Quarkus.waitForExit();
    return exitCode;
  }

  void stop(@Observes ShutdownEvent event) {
    stopping.raise();
    starter.interrupt();
    Signal.join(starter);
    instance.close();
  }

  /// A database that is not up yet is waited for. A mistake ends the process.
  private void start() {
    var backoff = new Backoff();
    do {
      try {
        String token = requireNonNullElse(configuration.token(), instance.start());
        api.open(instance, token);
        console.open(instance, token);
        monitor.startUp().clear();
        monitor.started();
        LOG.info("Started.");
        awaitCapture();
        return;
      } catch (RuntimeException e) {
        if (e instanceof Failure failure && failure.kind() == Failure.Kind.INVALID) {
          System.err.println(failure.getMessage());
          exitCode = Tailrace.MISTAKE;
          Quarkus.asyncExit(exitCode);
          return;
        }
        if (!stopping.isRaised()) {
          monitor.startUp().report(e);
        }
      }
    } while (!stopping.await(backoff.next()));
  }

  private void awaitCapture() {
    for (Duration pause = Duration.ofMillis(20);
        !stopping.await(pause);
        pause = Collections.min(List.of(pause.plusMillis(5), Duration.ofSeconds(1)))) {
      if (instance.isCaptured()) {
        monitor.captured();
        return;
      }
    }
  }
}
