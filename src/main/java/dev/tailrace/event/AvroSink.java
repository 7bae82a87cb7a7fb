package dev.tailrace.event;

/// Writes a record in Avro, where what is optional is a union of null and its type.
final class AvroSink implements Sink {
  private final JsonBuffer out;
  private boolean optional;

  AvroSink(JsonBuffer out) {
    this.out = out;
  }

  @Override
  public Sink member(FieldType.Member member) {
    optional = member.optional();
    return this;
  }

  /// Each is a block of its own, so that they need not be counted first.
  @Override
  public Sink item() {
    Avro.number(out, 1);
    optional = true;
    return this;
  }

  @Override
  public boolean absent() {
    boolean allowed = optional;
    optional = false;
    Avro.number(out, 0);
    return allowed;
  }

  @Override
  public void open() {
    present();
  }

  @Override
  public void close() {}

  @Override
  public void startArray() {
    present();
  }

  @Override
  public void endArray() {
    out.raw(Avro.END);
  }

  @Override
  public boolean bool(boolean value) {
    Avro.bool(present(), value);
    return true;
  }

  @Override
  public boolean whole(long value) {
    Avro.number(present(), value);
    return true;
  }

  @Override
  public boolean single(float value) {
    return littleEndian(Float.floatToIntBits(value), Float.BYTES);
  }

  @Override
  public boolean real(double value) {
    return littleEndian(Double.doubleToLongBits(value), Double.BYTES);
  }

  @Override
  public boolean text(byte[] utf8, int start, int end) {
    Avro.number(present(), end - start).raw(utf8, start, end);
    return true;
  }

  @Override
  public boolean bytes(byte[] value) {
    return text(value);
  }

  private boolean littleEndian(long bits, int count) {
    present();
    for (int at = 0; at < count; at++) {
      out.raw((char) (bits >>> (8 * at) & 0xff));
    }
    return true;
  }

  private JsonBuffer present() {
    if (optional) {
      optional = false;
      Avro.number(out, 1);
    }
    return out;
  }
}
