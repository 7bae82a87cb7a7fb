package dev.tailrace.event;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Change;
import dev.tailrace.change.Operation;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.settings.Settings;
import dev.tailrace.testing.Changes;
import dev.tailrace.testing.Json;
import io.cloudevents.jackson.JsonFormat;
import java.net.URI;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;

class JsonEventFormatTest {

  private final EventConverter converter =
      new EventConverter(
          Provenance.of(URI.create("sql://db1/shop")),
          EventOptions.read(new Settings(Json.parse("{}")), 0));

  @Provide
  Arbitrary<String> text() {
    return Arbitraries.of(
            "\"", "\\", "\n", "\u0001", "\u007f", "é", "水", "🚚", "a", " ", "[", "{", "/")
        .list()
        .ofMaxSize(40)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "1", tries = 300)
  void writesWhatTheSdkWritesForTheSameEvent(
      @ForAll("text") String name, @ForAll("text") String value) {
    var transaction = new Transaction(1, 4096, 7, 1_799_145_045_123_457L);
    var change =
        new Change(
            Operation.INSERT, Changes.table(1, name), transaction, 1, null, Changes.row(value));
    ChangeEvent event = converter.view(Changes.batch(change)).getFirst();

    JsonNode written = Json.parse(new JsonEventFormat().serialize(event));

    assertThat(written).isEqualTo(Json.parse(new JsonFormat().serialize(event)));
    assertThat(written.at("/data/after/id").asText()).isEqualTo(value);
    assertThat(written.get("time").asText()).isEqualTo("2027-01-05T10:30:45.123457Z");
  }

  @Property(seed = "2", tries = 300)
  void sequencesSortAsPositionsDo(
      @ForAll @LongRange(max = 1L << 50) long commit,
      @ForAll @LongRange(min = 1, max = 1L << 40) long ordinal,
      @ForAll @LongRange(max = 3) long commitsLater,
      @ForAll @LongRange(min = 1, max = 1L << 40) long otherOrdinal) {
    TableSchema table = Changes.table(1, "t");
    Change one = Changes.insert(table, commit, ordinal);
    Change other = Changes.insert(table, commit + commitsLater, otherOrdinal);
    var sequences =
        converter.view(Changes.batch(one, other)).stream()
            .map(event -> (String) event.getExtension("sequence"))
            .toList();

    assertThat(Integer.signum(sequences.get(0).compareTo(sequences.get(1))))
        .isEqualTo(one.position().compareTo(other.position()));
  }
}
