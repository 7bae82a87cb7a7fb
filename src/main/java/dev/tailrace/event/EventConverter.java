package dev.tailrace.event;

import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/// Turns one group's changes into events. It may be used from any thread.
public final class EventConverter {

  private static final int RUN_BYTES = 64 * 1024;

  private final Provenance provenance;
  private final EventOptions options;
  private final Map<Long, TableTemplate> tables = new ConcurrentHashMap<>();

  public EventConverter(Provenance provenance, EventOptions options) {
    this.provenance = provenance;
    this.options = options;
  }

  public EventBatch toEvents(ChangeBatch batch) {
    return new EventBatch() {
      @Override
      public Iterator<List<EncodedEvent>> runs() {
        return new Runs(view(batch));
      }

      @Override
      public Set<TableName> tables() {
        return batch.tables();
      }

      @Override
      public boolean urgent() {
        return batch.live();
      }
    };
  }

  List<ChangeEvent> view(ChangeBatch batch) {
    var views = new ChangeEvents(this::template);
    var events = new ArrayList<ChangeEvent>(batch.changes().size());
    for (Change change : batch.changes()) {
      views.add(change, events);
    }
    return events;
  }

  private TableTemplate template(TableSchema schema) {
    TableTemplate template = tables.get(schema.id());
    if (template == null || !template.schema.equals(schema)) {
      template = new TableTemplate(provenance, schema, options);
      tables.put(schema.id(), template);
    }
    return template;
  }

  private final class Runs implements Iterator<List<EncodedEvent>> {

    private final List<ChangeEvent> events;
    private final Encoder encoder =
        switch (options.mode()) {
          case STRUCTURED -> new Encoder.Structured(options.format.open());
          case BINARY -> new Encoder.Binary();
        };
    private final @Nullable RecordEncoder records =
        options.records == null ? null : new RecordEncoder(options.records);
    private Iterator<EncodedEvent> segments = Collections.emptyIterator();
    private int next;

    Runs(List<ChangeEvent> events) {
      this.events = events;
    }

    @Override
    public boolean hasNext() {
      return next < events.size() || segments.hasNext();
    }

    @Override
    public List<EncodedEvent> next() {
      var run = new ArrayList<EncodedEvent>();
      for (long bytes = 0; bytes < RUN_BYTES && hasNext(); bytes += run.getLast().body().length) {
        run.add(segments.hasNext() ? segments.next() : firstMessage(events.get(next++)));
      }
      return run;
    }

    private EncodedEvent firstMessage(ChangeEvent event) {
      if (records != null) {
        return records.encode(event);
      }
      if (event.table.ownEvents) {
        return OwnEventEncoder.encode(event);
      }
      EncodedEvent whole = encoder.encode(event, null);
      if (options.messageBytes == 0 || Segments.sizeOf(whole) <= options.messageBytes) {
        return whole;
      }
      segments = new Segments(encoder, event, options.messageBytes);
      return segments.next();
    }
  }
}
