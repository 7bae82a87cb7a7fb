package dev.tailrace.replica;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Moved;
import dev.tailrace.change.Signal;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.store.CallStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;

/// Carries requests to another replica and its replies back, and answers the others' requests.
final class Calls implements AutoCloseable {
  /// A notification is missed only while the connection is down.
  private static final Duration POLL = Duration.ofSeconds(1);

  private final CallStore store;
  private final UnaryOperator<String> handler;
  private final Map<String, Alarm> alarms = new ConcurrentHashMap<>();
  private final Alarm called = new Alarm();
  private final Thread thread = Thread.ofVirtual().name("calls").unstarted(this::serve);

  Calls(CallStore store, UnaryOperator<String> handler) {
    this.store = store;
    this.handler = handler;
    alarms.put(Sessions.OWN.toString(), called);
  }

  void start() {
    thread.start();
  }

  void heard(String id) {
    if (alarms.get(id) instanceof Alarm alarm) {
      alarm.ring();
    }
  }

  /// Waits for as long as the callee lives and works on it.
  ///
  /// @param deadline for the callee to take it
  /// @throws Moved if the callee has not taken it
  String make(UUID callee, String request, Instant deadline) {
    var id = UUID.randomUUID();
    var answered = new Alarm();
    alarms.put(id.toString(), answered);
    try {
      store.add(id, callee, request);
      while (answered.sleep(POLL)) {
        if (store.collect(id, deadline.isBefore(Instant.now())).orElse(null)
            instanceof CallStore.End end) {
          if (end.reply() instanceof String reply) {
            return reply;
          }
          if (end.taken()) {
            break;
          }
          throw new Moved();
        }
      }
      throw Failure.passing(
          "The replica that ran the source stopped during this request.\nCheck whether it took effect before you repeat it.");
    } finally {
      alarms.remove(id.toString());
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    Signal.join(thread);
  }

  private void serve() {
    while (called.sleep(POLL)) {
      try {
        store
            .take()
            .forEach(call ->
                Thread.startVirtualThread(() -> answer(call.id(), handler.apply(call.request()))));
      } catch (Failure _) {
        // The sources report a home that is down.
      }
    }
  }

  private void answer(UUID id, String reply) {
    while (thread.isAlive()) {
      try {
        store.answer(id, reply);
        return;
      } catch (Failure _) {
        LockSupport.parkNanos(POLL.toNanos());
      }
    }
  }
}
