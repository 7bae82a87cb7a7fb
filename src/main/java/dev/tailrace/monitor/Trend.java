package dev.tailrace.monitor;

import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/// The last two minutes of a group, a sample a second.
public final class Trend {
  public static final int SAMPLES = 120;

  /// Oldest first. It has fewer samples at the start.
  public record Series(List<Double> eventsPerSecond, List<Double> lagSeconds) {
    public static final Series NONE = new Series(List.of(), List.of());

    /// The sum of both rates, and the greater lag.
    public Series with(Series other) {
      return new Series(
          merge(eventsPerSecond, other.eventsPerSecond, Double::sum),
          merge(lagSeconds, other.lagSeconds, Math::max));
    }

    private static List<Double> merge(
        List<Double> one, List<Double> other, BinaryOperator<Double> merger) {
      if (one.size() < other.size()) {
        return merge(other, one, merger);
      }
      int ahead = one.size() - other.size();
      return IntStream.range(0, one.size())
          .mapToObj(
              at -> at < ahead ? one.get(at) : merger.apply(one.get(at), other.get(at - ahead)))
          .toList();
    }
  }

  /// The present rate is the mean of this many samples.
  private static final int RECENT = 5;

  private final float[] rates = new float[SAMPLES];
  private final float[] lags = new float[SAMPLES];
  private long taken;
  private long lastEvents;
  private long lastNanos = System.nanoTime();

  synchronized void sample(long events, double lagSeconds) {
    long now = System.nanoTime();
    int at = (int) (taken++ % SAMPLES);
    rates[at] = (events - lastEvents) * 1e9f / Math.max(now - lastNanos, 1_000_000_000);
    lags[at] = (float) lagSeconds;
    lastEvents = events;
    lastNanos = now;
  }

  public synchronized Series series() {
    return new Series(last(SAMPLES, rates).boxed().toList(), last(SAMPLES, lags).boxed().toList());
  }

  public synchronized double eventsPerSecond() {
    return last(RECENT, rates).average().orElse(0);
  }

  private java.util.stream.DoubleStream last(int count, float[] values) {
    return LongStream.range(Math.max(0, taken - count), taken)
        .mapToDouble(at -> values[(int) (at % SAMPLES)]);
  }
}
