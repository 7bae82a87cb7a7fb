package dev.tailrace.testing;

import dev.tailrace.change.TableName;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EventBatch;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/// Events that are encoded already.
public record Batch(Iterable<List<EncodedEvent>> events, Set<TableName> tables, boolean urgent)
    implements EventBatch {
  @Override
  public Iterator<List<EncodedEvent>> runs() {
    return events.iterator();
  }
}
