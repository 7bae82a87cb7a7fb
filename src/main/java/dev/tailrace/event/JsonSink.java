package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;

/// Writes a record as Kafka Connect's `JsonConverter` does.
final class JsonSink implements Sink {
  private static final JsonFactory JACKSON = new JsonFactory();

  private final JsonBuffer out;
  private final boolean key;

  /// @param key whether it has to have the very same bytes, since they choose its partition
  JsonSink(JsonBuffer out, boolean key) {
    this.out = out;
    this.key = key;
  }

  @Override
  public Sink member(FieldType.Member member) {
    out.separator().raw(member.json());
    return this;
  }

  @Override
  public Sink item() {
    out.separator();
    return this;
  }

  @Override
  public boolean absent() {
    out.raw(JsonValues.NULL);
    return true;
  }

  @Override
  public void open() {
    out.raw('{');
  }

  @Override
  public void close() {
    out.raw('}');
  }

  @Override
  public void startArray() {
    out.raw('[');
  }

  @Override
  public void endArray() {
    out.raw(']');
  }

  @Override
  public boolean bool(boolean value) {
    out.bool(value);
    return true;
  }

  @Override
  public boolean whole(long value) {
    if (value < 0) {
      out.raw(Long.toString(value));
    } else {
      out.decimal(value, 1);
    }
    return true;
  }

  @Override
  public boolean single(float value) {
    return number(Float.toString(value), Float.isFinite(value));
  }

  @Override
  public boolean real(double value) {
    return number(Double.toString(value), Double.isFinite(value));
  }

  /// Jackson has its own escapes for control characters, and for those beyond 16 bits.
  @Override
  public boolean text(byte[] utf8, int start, int end) {
    for (int at = start; key && at < end; at++) {
      if (utf8[at] >= (byte) 0xf0 && utf8[at] < ' ') {
        var written = new ByteArrayOutputStream();
        try (var generator = JACKSON.createGenerator(written)) {
          generator.writeString(new String(utf8, start, end - start, UTF_8));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        out.raw(written.toByteArray());
        return true;
      }
    }
    out.string(utf8, start, end);
    return true;
  }

  @Override
  public boolean bytes(byte[] value) {
    out.raw('"').raw(Base64.getEncoder().encode(value)).raw('"');
    return true;
  }

  private boolean number(String text, boolean finite) {
    out.raw(finite ? text : '"' + text + '"');
    return true;
  }
}
