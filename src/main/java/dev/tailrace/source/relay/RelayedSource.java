package dev.tailrace.source.relay;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.source.Source;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableRegistry;
import java.net.URI;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/// A source that is no more than its settings and its log.
///
/// @param checks of the server's settings, which ask it only when they are called
public record RelayedSource(
    URI address,
    Line line,
    Supplier<List<Failure>> checks,
    BiFunction<String, TableRegistry, SourceLog> logs)
    implements Source {
  @Override
  public void checkServer() {
    for (Failure failure : checks.get()) {
      throw failure;
    }
  }

  @Override
  public List<Finding> examine() {
    return checks.get().stream().map(failure -> new Finding(true, failure.getMessage())).toList();
  }

  @Override
  public SourceLog log(String name, TableRegistry registry) {
    return logs.apply(name, registry);
  }

  @Override
  public void close() {
    line.close();
  }
}
