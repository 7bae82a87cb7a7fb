package dev.tailrace.source.sqlserver;

import java.math.BigInteger;
import java.util.HexFormat;

/// A log sequence number: ten bytes, as hex digits that sort as the bytes do.
record Lsn(String hex) implements Comparable<Lsn> {
  static final Lsn ZERO = new Lsn("0".repeat(20));
  static final Lsn LAST = new Lsn("F".repeat(20));

  static Lsn of(byte[] bytes) {
    return new Lsn(HexFormat.of().withUpperCase().formatHex(bytes));
  }

  Lsn next() {
    return new Lsn("%020X".formatted(new BigInteger(hex, 16).add(BigInteger.ONE)));
  }

  boolean isBefore(Lsn other) {
    return compareTo(other) < 0;
  }

  Lsn orLater(Lsn other) {
    return isBefore(other) ? other : this;
  }

  String literal() {
    return "0x" + hex;
  }

  @Override
  public int compareTo(Lsn other) {
    return hex.compareTo(other.hex);
  }

  /// As SQL Server shows it.
  @Override
  public String toString() {
    return hex.substring(0, 8) + ":" + hex.substring(8, 16) + ":" + hex.substring(16);
  }
}
