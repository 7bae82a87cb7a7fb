package dev.tailrace.diff;

import dev.tailrace.change.Row;
import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Decides whether two values are equal, on every path. For one thread.
final class Comparison {
  private final Pairing pairing;
  private final BigDecimal tolerance;
  private final Canonical canonical = new Canonical();

  /// Two files have no types, so any two texts that spell numbers have the tolerance.
  private final boolean untyped;

  Comparison(Pairing pairing, BigDecimal tolerance) {
    this.pairing = pairing;
    this.tolerance = tolerance;
    this.untyped = pairing.old() instanceof CsvInput && pairing.now() instanceof CsvInput;
  }

  /// Of two rows with the same key.
  boolean differ(Row before, Row after) {
    for (Pair pair : pairing.values()) {
      if (differ(pair, before, after)) {
        return true;
      }
    }
    return false;
  }

  boolean differ(Pair pair, Row before, Row after) {
    if (pair.alike() && before.agrees(pair.old().index(), after, pair.now().index())) {
      return false;
    }
    byte[] old = canonical.add(before, pair.old(), pair.kind()).take();
    byte[] now = canonical.add(after, pair.now(), pair.kind()).take();
    return !Arrays.equals(old, now)
        && !(tolerance.signum() > 0
            && (untyped || pair.kind() == Kind.NUMBER)
            && areClose(old, now));
  }

  private boolean areClose(byte[] old, byte[] now) {
    return numberIn(old) instanceof BigDecimal one
        && numberIn(now) instanceof BigDecimal other
        && one.subtract(other).abs().compareTo(tolerance) <= 0;
  }

  private static @Nullable BigDecimal numberIn(byte[] value) {
    return Canonical.textOf(value) instanceof String text ? Numbers.parse(text) : null;
  }
}
