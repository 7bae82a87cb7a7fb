package dev.tailrace.diff;

import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The path for two PostgreSQL servers, and for keyless tables in one. Each server puts its rows
/// into buckets by a hash of the key, and sends one sum of row hashes a bucket. Only the rows of
/// buckets whose sums differ are then read.
///
/// A bucket with equal sums holds the same rows on both sides, so leaving it out is right however
/// rows fall into buckets. Two sums are equal by accident once in 2^64, and the seed is new each
/// time.
record Buckets(PostgresSides sides) implements Candidates {
  /// Fewer mean more sums to send, and more mean more equal rows to read beside each that differs.
  private static final int ROWS_A_BUCKET = 4;

  /// Their bitmap takes 2 MB. Beyond it, buckets grow.
  private static final int MAX_BUCKETS = 1 << 24;

  /// Sums come in pages of this many buckets: two bytes for a bucket's place in its page, and eight
  /// for its sum.
  private static final int PAGE_BUCKETS = 1 << 12;

  /// A page's number, its count of rows, and its sums.
  private static final int PAGE_WIDTH = 3;

  /// The planner cannot know how few the buckets are, and would sort every row.
  private static final String SETTINGS =
      "SET LOCAL enable_sort = off; SET LOCAL work_mem = '32MB';";

  private static final SecureRandom SEEDS = new SecureRandom();

  /// Hashes depend on the processor's byte order. Were they to differ, so would every bucket.
  static boolean hashAlike(PostgresSides sides) {
    String probe =
        "SELECT hashint8extended(1234567890123, 0) # "
            + hashOf("1234567890123, 1.5, 'text'::text, timestamptz '2000-01-02 03:04:05+00'", 1);
    return sides.tables(Version.OLD).texts(probe).equals(sides.tables(Version.NEW).texts(probe));
  }

  @Override
  public void find(Sink sink, Tally tally) {
    long rows = Math.max(sides.estimatedRows(Version.OLD), sides.estimatedRows(Version.NEW));
    int count = Math.clamp(rows / ROWS_A_BUCKET, 1, MAX_BUCKETS);
    BitSet differing = compareSums(count, tally);
    if (differing.isEmpty()) {
      return;
    }
    String bitmap =
        HexFormat.of()
            .formatHex(Arrays.copyOf(differing.toByteArray(), Math.ceilDiv(count, Byte.SIZE)));
    new SortMerge(
            sides.pairing(),
            (version, reader) ->
                sides
                    .tables(version)
                    .query(
                        "SELECT %s FROM %s WHERE get_bit('\\x%s'::bytea, %s) = 1"
                            .formatted(
                                sides.columns(version),
                                sides.from(version),
                                bitmap,
                                bucket(version, count)),
                        sides.width(version),
                        read -> reader.accept(read.rows())))
        .find(sink, tally.uncounted());
  }

  private BitSet compareSums(int count, Tally tally) {
    long seed = SEEDS.nextLong();
    var differing = new BitSet();
    try (var old = new Sorter();
        var now = new Sorter()) {
      BothSides.run(
          sides.pairing(),
          version -> {
            sides.checkKey(version);
            sides
                .tables(version)
                .queryBinary(
                    SETTINGS,
                    sums(version, count, seed),
                    PAGE_WIDTH,
                    page -> {
                      tally.add(ByteBuffer.wrap(page.bytesOf(1)).getLong());
                      (version == Version.OLD ? old : now)
                          .add(Keyed.pack(page.bytesOf(0), page, PAGE_WIDTH));
                    });
          });
      Sorter.merge(
          old,
          now,
          (before, after) -> {
            int first =
                PAGE_BUCKETS
                    * ByteBuffer.wrap(
                            Keyed.row(requireNonNullElse(before, after), PAGE_WIDTH).bytesOf(0))
                        .getInt();
            long[] oldSums = sumsIn(before);
            long[] newSums = sumsIn(after);
            for (int at = 0; at < PAGE_BUCKETS; at++) {
              if (oldSums[at] != newSums[at]) {
                differing.set(first + at);
              }
            }
          });
    }
    return differing;
  }

  private static long[] sumsIn(byte @Nullable [] page) {
    long[] sums = new long[PAGE_BUCKETS];
    ByteBuffer in =
        ByteBuffer.wrap(page == null ? new byte[0] : Keyed.row(page, PAGE_WIDTH).bytesOf(2));
    while (in.hasRemaining()) {
      sums[in.getShort()] = in.getLong();
    }
    return sums;
  }

  /// Rows with a key are all distinct, so they may be summed without carries, which is quicker. Two
  /// equal rows would cancel out.
  private String sums(Version version, int count, long seed) {
    String hash =
        hashOf(
            PostgresImage.list(
                Stream.concat(sides.key().stream(), sides.values().stream()).toList(), version),
            seed);
    String sum =
        sides.key().isEmpty()
            ? "(mod(sum("
                + hash
                + "::numeric + 9223372036854775808), 18446744073709551616) - 9223372036854775808)::bigint"
            : "bit_xor(" + hash + ")";
    return """
    SELECT bucket / %d, sum(size)::bigint, string_agg(int2send(mod(bucket, %1$d)::smallint) || int8send(total), '')
    FROM (SELECT %s, count(*), %s FROM %s GROUP BY 1) sums (bucket, size, total)
    GROUP BY 1
    """
        .formatted(PAGE_BUCKETS, bucket(version, count), sum, sides.from(version));
  }

  private String bucket(Version version, int count) {
    List<PostgresImage> identity = sides.key().isEmpty() ? sides.values() : sides.key();
    String images = PostgresImage.list(identity, version);
    String hash =
        sides.key().size() == 1 && identity.getFirst().isInteger()
            ? "hashint8extended(" + images + ", 0)"
            : hashOf(images, 0);
    return "mod(%s & 9223372036854775807, %d)::integer".formatted(hash, count);
  }

  /// Hashes the row's binary form, in which each value has its type and length, and null its own.
  /// The types' own hash functions give some distinct values the same hash, whatever the seed.
  private static String hashOf(String images, long seed) {
    return "hash_record_extended(ROW(record_send(ROW(%s))), '%d')".formatted(images, seed);
  }
}
