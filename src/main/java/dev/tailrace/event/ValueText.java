package dev.tailrace.event;

import dev.tailrace.change.Row;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.change.ValueWriter;
import java.util.Base64;

/// Gives a value as the text that the CES formats hold in a string. An array is its JSON.
final class ValueText implements ValueWriter {

  /// The text of the last value. Whoever reads a value moves it out of here.
  final JsonBuffer text = new JsonBuffer();

  private final JsonValues json = new JsonValues(text);
  private int depth;
  private boolean isNull;
  private final boolean booleansAsWords;

  ValueText() {
    this(false);
  }

  ValueText(boolean booleansAsWords) {
    this.booleansAsWords = booleansAsWords;
  }

  /// @return false for SQL's null, which has no text
  boolean read(Row row, int column, ValueCodec codec) {
    isNull = false;
    row.write(column, codec, this);
    return !isNull;
  }

  @Override
  public void sqlNull() {
    if (depth > 0) {
      json.sqlNull();
    } else {
      isNull = true;
    }
  }

  /// SQL Server's boolean is `bit`.
  @Override
  public void bool(boolean value) {
    if (depth > 0 || booleansAsWords) {
      json.bool(value);
    } else {
      text.raw(value ? '1' : '0');
    }
  }

  @Override
  public void number(byte[] ascii, int start, int end) {
    json.number(ascii, start, end);
  }

  @Override
  public void text(byte[] utf8, int start, int end) {
    if (depth > 0) {
      json.text(utf8, start, end);
    } else {
      text.raw(utf8, start, end);
    }
  }

  @Override
  public void binary(byte[] value) {
    byte[] base64 = Base64.getEncoder().encode(value);
    text(base64, 0, base64.length);
  }

  @Override
  public void json(byte[] utf8, int start, int end) {
    if (depth > 0) {
      json.json(utf8, start, end);
    } else {
      text.raw(utf8, start, end);
    }
  }

  @Override
  public void jsonNull() {
    json.jsonNull();
  }

  @Override
  public void startArray() {
    json.startArray();
    depth++;
  }

  @Override
  public void endArray() {
    json.endArray();
    depth--;
  }
}
