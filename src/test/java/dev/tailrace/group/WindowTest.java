package dev.tailrace.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.TableSchema;
import dev.tailrace.testing.Changes;
import org.junit.jupiter.api.Test;

class WindowTest {

  @Test
  void neverPassesABatchThatIsStillWaiting() {
    var window = new Window();
    TableSchema table = Changes.table(1, "t");
    Chunk none = Chunk.of(_ -> {});
    var first = window.add(Changes.batch(Changes.insert(table, 10, 1)), none, null);
    var second = window.add(Changes.batch(Changes.insert(table, 20, 1)), none, null);

    window.release(second);
    assertThat(window.durable()).isEmpty();
    window.release(first);
    assertThat(window.durable()).contains(Changes.at(10, 1));
    window.abandon();
    window.release(second);
    assertThat(window.durable()).contains(Changes.at(10, 1));
  }
}
