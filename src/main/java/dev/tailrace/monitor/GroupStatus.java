package dev.tailrace.monitor;

import dev.tailrace.store.BacklogStore.Size;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import java.util.concurrent.atomic.AtomicLong;

/// How one group is doing. Its delivery writes it; anyone may read it.
public final class GroupStatus {

  private final String name;
  private final Condition condition;
  private final Tracer tracer;
  private final Trend trend = new Trend();
  private final AtomicLong events = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();
  private volatile long oldestCommitMicros;
  private volatile Size backlog = Size.NONE;
  private volatile Size deadLetters = Size.NONE;
  private volatile boolean holdingLog;

  GroupStatus(String name, Condition condition, Tracer tracer) {
    this.name = name;
    this.condition = condition;
    this.tracer = tracer;
  }

  public Trend trend() {
    return trend;
  }

  public Condition condition() {
    return condition;
  }

  /// A span from a batch's sending to its acknowledgement.
  public Span startBatch() {
    return tracer
        .spanBuilder("deliver batch")
        .setNoParent()
        .setSpanKind(SpanKind.PRODUCER)
        .setAttribute("tailrace.group", name)
        .startSpan();
  }

  public void delivered(long eventCount, long byteCount) {
    events.addAndGet(eventCount);
    bytes.addAndGet(byteCount);
  }

  /// @param commitMicros when the oldest undelivered change was committed, or 0 if there is none
  public void behindSince(long commitMicros) {
    oldestCommitMicros = commitMicros;
  }

  public void stored(Size waiting, Size dead) {
    backlog = waiting;
    deadLetters = dead;
  }

  public void holdingLog(boolean holding) {
    holdingLog = holding;
  }

  public boolean isHoldingLog() {
    return holdingLog;
  }

  public long events() {
    return events.get();
  }

  public long bytes() {
    return bytes.get();
  }

  public Size backlog() {
    return backlog;
  }

  public Size deadLetters() {
    return deadLetters;
  }

  public double lagSeconds() {
    long oldest = oldestCommitMicros;
    return oldest == 0 ? 0 : Math.max(0, System.currentTimeMillis() / 1e3 - oldest / 1e6);
  }
}
