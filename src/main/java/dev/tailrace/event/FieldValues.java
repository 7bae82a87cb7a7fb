package dev.tailrace.event;

import dev.tailrace.change.Row;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.change.ValueWriter;

/// Puts a row's values into a [Sink], each as its field's type has it. Not thread-safe.
final class FieldValues implements ValueWriter {
  private static final byte[] TRUE = JsonData.ascii("true");
  private static final byte[] FALSE = JsonData.ascii("false");

  private final JsonBuffer buffer;
  private final Sink out;
  private FieldType type = FieldType.STRING;
  private int depth;
  private boolean fits;

  /// @param buffer the sink's
  FieldValues(JsonBuffer buffer, Sink out) {
    this.buffer = buffer;
    this.out = out;
  }

  /// Returns false, with nothing written, if the field's type has no such value.
  boolean write(FieldType.Member member, Row row, int column, ValueCodec codec) {
    int start = buffer.size();
    type = member.type();
    fits = true;
    out.member(member);
    row.write(column, codec, this);
    if (!fits) {
      buffer.cutTo(start);
    }
    return fits;
  }

  @Override
  public void sqlNull() {
    fits &= (depth == 0 ? out : out.item()).absent();
  }

  @Override
  public void bool(boolean value) {
    text(value ? TRUE : FALSE, 0, (value ? TRUE : FALSE).length);
  }

  @Override
  public void number(byte[] ascii, int start, int end) {
    text(ascii, start, end);
  }

  @Override
  public void text(byte[] utf8, int start, int end) {
    if (depth == 0) {
      fits = type.conversion().write(utf8, start, end, out);
    } else if (fits) {
      fits = type.members().getFirst().type().conversion().write(utf8, start, end, out.item());
    }
  }

  @Override
  public void binary(byte[] value) {
    text(value, 0, value.length);
  }

  @Override
  public void json(byte[] utf8, int start, int end) {
    text(utf8, start, end);
  }

  @Override
  public void jsonNull() {
    text(JsonValues.NULL, 0, JsonValues.NULL.length);
  }

  /// A schema has one dimension.
  @Override
  public void startArray() {
    fits &= depth++ == 0 && type.kind() == FieldType.Kind.ARRAY;
    out.startArray();
  }

  @Override
  public void endArray() {
    depth--;
    out.endArray();
  }
}
