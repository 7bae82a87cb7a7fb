package dev.tailrace.diff;

import dev.tailrace.settings.Settings;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// @param key empty for the primary key, or for no key if there is none
/// @param ignore columns that are not compared, and that one side may lack
/// @param where a condition that both sides' rows must meet
/// @param tolerance by how much two numbers may differ and still be equal
public record DiffOptions(
    List<String> key, List<String> ignore, @Nullable String where, BigDecimal tolerance) {
  public DiffOptions {
    key = List.copyOf(key);
    ignore = List.copyOf(ignore);
  }

  public static DiffOptions read(Settings settings) {
    String where = settings.get("where").text("");
    Settings given = settings.get("tolerance");
    BigDecimal tolerance = Numbers.parse(given.text("0").strip());
    if (tolerance == null || tolerance.signum() < 0) {
      throw given.invalid("The tolerance is a number that is not negative, such as 0.01.");
    }
    return new DiffOptions(
        names(settings.get("key")),
        names(settings.get("ignore")),
        where.isBlank() ? null : where,
        tolerance);
  }

  /// A list, or one text with commas.
  private static List<String> names(Settings setting) {
    List<Settings> items = setting.items();
    Stream<String> names =
        items.equals(List.of(setting))
            ? Stream.of(setting.text().split(",", -1))
            : items.stream().map(Settings::text);
    return names.filter(name -> !name.isBlank()).toList();
  }
}
