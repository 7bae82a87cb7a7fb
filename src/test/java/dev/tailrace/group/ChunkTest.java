package dev.tailrace.group;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableName;
import dev.tailrace.event.EncodedEvent;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChunkTest {
  private static final List<EncodedEvent> EVENTS =
      List.of(
          new EncodedEvent(
              new TableName("public", "a"),
              "k".getBytes(UTF_8),
              false,
              true,
              List.of(new EncodedEvent.Attribute("id", "é".getBytes(UTF_8))),
              "application/json",
              "{}".getBytes(UTF_8)),
          new EncodedEvent(
              new TableName("sales", "Zoë"),
              null,
              true,
              false,
              List.of(),
              "text/plain",
              new byte[] {0, -1}));

  @Test
  void givesBackWhatWasStored() {
    var many = Collections.nCopies(50_000, EVENTS).stream().flatMap(List::stream).toList();
    List<EncodedEvent> read = read(Chunk.of(many::forEach).bytes());
    assertThat(read).hasSameSizeAs(many);
    assertThat(read.subList(many.size() - 2, many.size()))
        .usingRecursiveComparison()
        .isEqualTo(EVENTS);
  }

  @Test
  void opensAChunkOfVersionOne() {

    assertThat(
            read(
                Base64.getDecoder()
                    .decode(
                        "AQAAAAIAAAACAAAABnB1YmxpYwAAAAFhAAAABXNhbGVzAAAABFpvw6sEIk0YYECCSQAAACIFAAEA8A8BawAAABBhcHBsaWNhdGlvbi9qc29uAAEAAAACaWQGACDDqQYAUXt9AgAAFwDwBAp0ZXh0L3BsYWluAAAAAAACAP8AAAAA")))
        .usingRecursiveComparison()
        .isEqualTo(EVENTS);
  }

  @Test
  void keepsAnEventsPlace() {
    EncodedEvent placed = EVENTS.getFirst().at(new Checkpoint(new Position(1, 2, 3), 4));

    assertThat(read(Chunk.of(sink -> sink.accept(placed)).bytes()))
        .singleElement()
        .usingRecursiveComparison()
        .isEqualTo(placed);
  }

  private static List<EncodedEvent> read(byte[] stored) {
    var events = new ArrayList<EncodedEvent>();
    new Chunk(stored).forEach(events::add);
    return events;
  }
}
