package dev.tailrace.group;

import dev.tailrace.capture.Capture;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Credentials;
import dev.tailrace.change.TableName;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EventBatch;
import dev.tailrace.event.EventConverter;
import dev.tailrace.event.Provenance;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/// Turns changes into a group's events: shaped, then encoded, and both only as they are read.
record GroupEvents(GroupDefinition group, EventConverter converter, Credentials credentials) {

  GroupEvents(GroupDefinition group, Capture source, Credentials credentials) {
    this(
        group,
        new EventConverter(
            new Provenance(
                source.address(),
                source.definition().name(),
                source.definition().url().scheme(),
                credentials,
                table -> table.fill(group.destination().topic().orElse("")),
                group.hasTopicEach()),
            group.events()),
        credentials);
  }

  EventBatch of(ChangeBatch batch) {
    return new EventBatch() {
      @Override
      public Iterator<List<EncodedEvent>> runs() {
        return converter.toEvents(group.shape().apply(batch, credentials)).runs();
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
}
