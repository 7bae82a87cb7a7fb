package dev.tailrace.event;

import dev.tailrace.event.FieldType.Member;
import java.util.List;

/// A record whose first two members are the old row and the new.
sealed interface Envelope permits Envelope.Native, DebeziumEnvelope {
  FieldType type();

  /// Writes the members after those.
  void writeRest(ChangeEvent event, Sink out);

  /// The rest of the event's attributes are headers.
  record Native(FieldType type) implements Envelope {
    private static final Member OPERATION = FieldType.STRING.required("operation");
    private static final Member TRANSACTION = FieldType.STRING.required("transaction");
    private static final Member ORDINAL = FieldType.INT64.required("ordinal");

    Native(String prefix, FieldType row) {
      this(
          FieldType.struct(
              prefix + "Change",
              List.of(
                  row.optional("before"), row.optional("after"), OPERATION, TRANSACTION, ORDINAL)));
    }

    @Override
    public void writeRest(ChangeEvent event, Sink out) {
      out.member(OPERATION).text(event.change.operation().name());
      out.member(TRANSACTION).text(event.transaction.number);
      out.member(ORDINAL).whole(event.change.ordinal());
    }
  }
}
