package dev.tailrace.console;

import dev.tailrace.monitor.Trend;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// A trend, drawn in a box of 100 by 100 whose right edge is now.
///
/// @param top the value at the upper edge
/// @param line and `area` are the points of an SVG polyline and polygon
public record Chart(String title, String now, String unit, String top, String line, String area) {
  private static final int RECENT = 5;

  static List<Chart> of(Trend.Series trend) {
    List<Double> rates = trend.eventsPerSecond();
    double rate =
        rates.stream()
            .skip(Math.max(0, rates.size() - RECENT))
            .mapToDouble(each -> each)
            .average()
            .orElse(0);
    return List.of(
        of("Throughput", rate, "events/s", rates),
        of(
            "Lag",
            trend.lagSeconds().isEmpty() ? 0 : trend.lagSeconds().getLast(),
            "s",
            trend.lagSeconds()));
  }

  private static Chart of(String title, double now, String unit, List<Double> values) {
    double most = values.stream().reduce(1.0, Math::max);
    double power = Math.pow(10, Math.floor(Math.log10(most)));
    double top =
        Stream.of(1, 2, 5, 10)
            .mapToDouble(step -> step * power)
            .filter(round -> round >= most)
            .findFirst()
            .orElse(most);
    double step = 100.0 / (Trend.SAMPLES - 1);
    double left = 100 - step * (values.size() - 1);
    String line =
        IntStream.range(0, values.size())
            .mapToObj(at ->
                String.format(
                    Locale.ROOT, "%.2f,%.2f", left + at * step, 100 - 100 * values.get(at) / top))
            .collect(Collectors.joining(" "));
    return new Chart(
        title,
        Formats.amount(now),
        unit,
        Formats.count((long) top),
        line,
        String.format(Locale.ROOT, "%.2f,100 %s 100,100", left, line));
  }
}
