package dev.tailrace.event;

import dev.tailrace.change.Transaction;
import java.util.regex.Pattern;

/// The parts of a CES event that depend on the transaction alone.
final class CesTransaction {

  private static final int MICROS_AND_ZONE = "456Z".length();
  private static final Pattern REAL_LSN =
      Pattern.compile("\\p{XDigit}{8}:\\p{XDigit}{8}:\\p{XDigit}{4}");

  /// SQL Server's LSN has 20 hex digits. Any other position has its epoch in front, so that they
  /// sort across a gap.
  final byte[] lsn;

  /// The same digits as 8, 8 and 4, with colons between.
  final byte[] dividedLsn;

  /// The commit time in milliseconds.
  final byte[] time;

  CesTransaction(TransactionTemplate template, JsonBuffer out) {
    Transaction transaction = template.transaction;
    this.lsn =
        transaction.place() instanceof String place && REAL_LSN.matcher(place).matches()
            ? JsonData.ascii(place.replace(":", ""))
            : out.upperHex(transaction.epoch(), 4).upperHex(transaction.commit(), 16).take();
    this.dividedLsn = out.raw(lsn, 0, 8).raw(':').raw(lsn, 8, 16).raw(':').raw(lsn, 16, 20).take();
    this.time = out.raw(template.time, 0, template.time.length - MICROS_AND_ZONE).raw('Z').take();
  }
}
