package dev.tailrace.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.Row;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;

class SorterTest {
  @Test
  void sortsThroughSeveralLevelsOfFilesAndCanBeReadTwice() {
    List<String> keys = new Random(1).ints(20_000, 0, 9000).mapToObj(Integer::toString).toList();
    try (var sorter = new Sorter(200)) {
      keys.forEach(
          key -> sorter.add(Keyed.pack(key.getBytes(UTF_8), Row.of(Arrays.asList(null, key)), 2)));
      for (int pass = 0; pass < 2; pass++) {
        assertThat(
                StreamSupport.stream(sorter.spliterator(), false)
                    .map(keyed -> new String(Keyed.row(keyed, 2).bytesOf(1), UTF_8))
                    .toList())
            .isEqualTo(keys.stream().sorted().toList());
      }
    }
  }
}
