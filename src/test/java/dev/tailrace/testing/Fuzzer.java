package dev.tailrace.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.sun.management.ThreadMXBean;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Feeds a parser seeded corruptions of good inputs. Each must be accepted or clearly refused, in
/// time and memory that go with its size.
///
/// @param refusal the kind of error that names a cause
public record Fuzzer(Class<? extends RuntimeException> refusal, Consumer<byte[]> parser) {
  private static final int ROUNDS = Integer.getInteger("fuzz", 10_000);
  private static final byte[] AWKWARD =
      "\0\1\177\200\377\n '\"\\{}()[],;:@/%$*-.?&=".getBytes(ISO_8859_1);
  private static final int BYTES_FOR_EACH = 2000;

  /// Enough for the classes that a first call loads.
  private static final int BYTES_BESIDES = 16 << 20;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  public void run(String... samples) {
    run(Stream.of(samples).map(sample -> sample.getBytes(UTF_8)).toList());
  }

  public void run(List<byte[]> samples) {
    var random = new Random(Long.getLong("seed", 1));
    var current = new AtomicReference<byte[]>();
    assertTimeoutPreemptively(
        Duration.ofSeconds(60).plusMillis(ROUNDS),
        () -> {
          samples.forEach(parser);
          int refused = 0;
          for (int round = 0; round < ROUNDS; round++) {
            byte[] input = samples.get(random.nextInt(samples.size()));
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
              // Repeating a piece gives long inputs, and deep nesting.
              input = corrupt(input, random, edits > 1 ? 2 : round % 100 == 0 ? 50_000 : 8);
            }
            current.set(input);
            refused += accepts(input) ? 0 : 1;
          }
          assertThat(refused).as("inputs refused").isBetween(1, ROUNDS - 1);
        },
        () -> "It hangs on " + show(current.get()));
  }

  private boolean accepts(byte[] input) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    Throwable error = catchThrowable(() -> parser.accept(input));
    assertThat(THREADS.getCurrentThreadAllocatedBytes() - before)
        .as(() -> "bytes allocated for " + show(input))
        .isLessThan(BYTES_BESIDES + (long) BYTES_FOR_EACH * input.length);
    if (error != null && (!refusal.isInstance(error) || error.getMessage().isBlank())) {
      throw new AssertionError("No clear error for " + show(input), error);
    }
    return error == null;
  }

  private static byte[] corrupt(byte[] input, Random random, int mostRepeats) {
    int from = random.nextInt(input.length + 1);
    int to = Math.min(input.length, from + random.nextInt(5));
    int resume = to;
    var out = new ByteArrayOutputStream();
    out.write(input, 0, from);
    switch (mostRepeats > 8 ? 0 : random.nextInt(5)) {
      case 0 ->
          IntStream.range(0, 1 + random.nextInt(mostRepeats))
              .forEach(_ -> out.write(input, from, to - from));
      case 1 -> IntStream.range(from, to).forEach(_ -> out.write(random.nextInt(256)));
      case 2 ->
          IntStream.range(from, to)
              .forEach(_ -> out.write(AWKWARD[random.nextInt(AWKWARD.length)]));
      case 3 -> out.write(AWKWARD[random.nextInt(AWKWARD.length)]);
      default -> resume = random.nextBoolean() ? to : input.length;
    }
    out.write(input, resume, input.length - resume);
    return out.toByteArray();
  }

  private static String show(byte[] input) {
    return input.length
        + " bytes: "
        + JsonNodeFactory.instance.textNode(
            new String(input, 0, Math.min(300, input.length), ISO_8859_1));
  }
}
