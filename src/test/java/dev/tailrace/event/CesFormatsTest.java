package dev.tailrace.event;

import static dev.tailrace.event.Orders.change;
import static dev.tailrace.event.Orders.row;
import static dev.tailrace.event.Orders.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Change;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.testing.EventReader;
import dev.tailrace.testing.Json;
import io.cloudevents.core.format.EventFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CesFormatsTest {

  static final List<String> FORMATS = List.of("ces-json", "ces-avro");

  static List<String> formats() {
    return FORMATS;
  }

  @ParameterizedTest
  @MethodSource("formats")
  void writesTheElevenAttributesAndTheData(String format) {
    var event =
        Group.of(format)
            .events(change(row("1", "eu", Row.NULL), row("1", "eu", "paid")))
            .getFirst();

    assertThat(event.attributes().keySet())
        .containsExactly(
            "specversion",
            "type",
            "source",
            "id",
            "logicalid",
            "time",
            "datacontenttype",
            "operation",
            "segmentindex",
            "finalsegment");
    assertThat(event.attributes())
        .containsAllEntriesOf(
            Map.of(
                "specversion",
                "1.0",
                "type",
                "com.microsoft.SQL.CES.DML.V1",
                "source",
                "/",
                "time",
                "2027-01-05T10:30:45.123Z",
                "operation",
                "UPD",
                "segmentindex",
                "0",
                "finalsegment",
                "true"));
    assertThat(event.attributes().get("logicalid"))
        .matches("[0-9a-f-]{36}:00010000000001BCE458:00000000000000000001");
    UUID id = UUID.fromString(event.attributes().get("id"));
    assertThat(List.of(id.toString(), id.version(), id.variant()))
        .isEqualTo(List.of(event.attributes().get("id"), 8, 2));
    assertThat(event.data())
        .isEqualTo(
            Json.parse(
                """
                {"eventsource": {"db": "my shop", "schema": "public", "tbl": "orders",
                   "cols": [{"name": "id", "type": "text", "index": 0}, {"name": "region", "type": "text", "index": 1},
                            {"name": "note", "type": "text", "index": 2}],
                   "pkkey": [{"columnname": "id", "value": "1"}],
                   "transaction": {"commitlsn": "00010000:000001BC:E458", "beginlsn": "00010000:000001BC:E458",
                                   "sequencenumber": 1, "finalevent": false, "committime": "2027-01-05T10:30:45.123Z"}},
                 "eventrow": {"old": "{\\"id\\":\\"1\\",\\"region\\":\\"eu\\",\\"note\\":null}",
                              "current": "{\\"id\\":\\"1\\",\\"region\\":\\"eu\\",\\"note\\":\\"paid\\"}"}}
                """));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void givesTheRealLsnOfAChangeFromSqlServerButNoOtherSourcesPlace(String format) {
    var real = Group.of(format).events(insertAt("0000002A:000001F8:0003")).getFirst();
    var other = Group.of(format).events(insertAt("0-1-42")).getFirst();

    assertThat(real.attributes().get("logicalid")).contains(":0000002A000001F80003:");
    assertThat(real.data().at("/eventsource/transaction/commitlsn").asText())
        .isEqualTo("0000002A:000001F8:0003");
    assertThat(other.attributes().get("logicalid")).contains(":00010000000001BCE458:");
  }

  @Property(seed = "4", tries = 200)
  void anyNameAndValueSurvivesItsEscapes(@ForAll long seed) {
    var random = new Random(seed);
    List<String> names =
        List.of("a" + text(random, 9), "b" + text(random, 9), "c" + text(random, 9));
    List<String> values = List.of(text(random, 9), text(random, 300), text(random, 9));
    TableSchema table = Orders.table(text(random, 9), names, List.of(2, 0));

    for (String format : FORMATS) {
      JsonNode data =
          Group.of(format).events(change(table, 1, null, row(values.toArray()))).getFirst().data();

      JsonNode current = Json.parse(data.at("/eventrow/current").asText());
      assertThat(names.stream().map(name -> current.get(name).asText())).isEqualTo(values);
      assertThat(data.at("/eventrow/old").asText()).isEqualTo("{}");
      assertThat(data.at("/eventsource/tbl").asText()).isEqualTo(table.name().table());
      assertThat(data.at("/eventsource/cols").findValuesAsText("name")).isEqualTo(names);
      assertThat(data.at("/eventsource/pkkey").findValuesAsText("columnname"))
          .containsExactly(names.get(2), names.get(0));
      assertThat(data.at("/eventsource/pkkey").findValuesAsText("value"))
          .containsExactly(values.get(2), values.get(0));
    }
  }

  @ParameterizedTest
  @MethodSource("formats")
  void leavesOutUnavailableValuesAndNamesThem(String format) {
    var event =
        Group.of(format)
            .events(
                change(row("1", Row.UNAVAILABLE, Row.UNAVAILABLE), row("1", "eu", Row.UNAVAILABLE)))
            .getFirst();

    assertThat(event.data().at("/eventrow/old").asText()).isEqualTo("{\"id\":\"1\"}");
    assertThat(event.data().at("/eventrow/current").asText())
        .isEqualTo("{\"id\":\"1\",\"region\":\"eu\"}");
    assertThat(event.attributes())
        .containsEntry("unavailableold", "[\"region\",\"note\"]")
        .containsEntry("unavailablecurrent", "[\"note\"]");
  }

  @ParameterizedTest
  @MethodSource("formats")
  void doesNotMentionOmittedValues(String format) {
    var event =
        Group.of(format)
            .events(change(row(Row.OMITTED, Row.OMITTED, Row.OMITTED), row("1", Row.OMITTED, "x")))
            .getFirst();

    assertThat(event.toString()).doesNotContain("region", "unavailable");
    assertThat(event.data().at("/eventrow/old").asText()).isEqualTo("{}");
    assertThat(event.data().at("/eventsource/cols").findValuesAsText("index"))
        .containsExactly("0", "2");
  }

  @ParameterizedTest
  @MethodSource("formats")
  void stopsAtATruncateUnlessToldToSendIt(String format) {
    assertThatThrownBy(() -> Group.of(format).messages(change(null, null)))
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.REFUSED))
        .hasMessageContainingAll("public.orders", "on-truncate: send");

    var sent = Group.of(format, "on-truncate=send").events(change(null, null)).getFirst();
    assertThat(sent.attributes()).containsEntry("operation", "TRU");
    assertThat(sent.data().get("eventrow"))
        .isEqualTo(Json.parse("{\"old\": \"{}\", \"current\": \"{}\"}"));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void numbersTheHalvesOfAKeyChangeApart(String format) {
    var events =
        Group.of(format)
            .events(
                change(row("1", "", ""), row("2", "", "")),
                change(Orders.TABLE, 2, row("2", "", ""), null));

    assertThat(events)
        .map(event ->
            event.attributes().get("operation")
                + event.data().at("/eventsource/transaction/sequencenumber"))
        .containsExactly("DEL1", "INS2", "DEL3");
    assertThat(events)
        .map(event -> event.attributes().get("logicalid"))
        .doesNotHaveDuplicates()
        .isSorted();
    assertThatThrownBy(() ->
            Group.of(format).messages(change(Orders.TABLE, (1L << 30) + 1, null, row("1", "", ""))))
        .hasMessageContaining("more changes than the CES formats can count");
  }

  @Test
  void givesNeighbouringChangesDifferentIds() {
    Change[] changes =
        IntStream.range(0, 4096)
            .mapToObj(n ->
                new Change(
                    Operation.INSERT,
                    Orders.TABLE,
                    new Transaction(1, n & 15, 7, (n >> 4) & 15),
                    1 + (n >> 8),
                    null,
                    row("1", "", "")))
            .toArray(Change[]::new);

    assertThat(
            Group.of("ces-json").events(changes).stream()
                .map(event -> event.attributes().get("id"))
                .distinct())
        .hasSize(changes.length);
  }

  @ParameterizedTest
  @MethodSource("formats")
  void countsSegmentsFromOneIfAsked(String format) {
    Group group = Group.of(format, "first-segment=1");
    EventFormat sdk = group.options().format.open();

    assertThat(
            group.messages(
                change(null, row("1", "", "")), change(null, row("2", "", "x".repeat(300_000)))))
        .map(message -> sdk.deserialize(message.body()).getExtension("segmentindex"))
        .containsExactly(1, 1, 2);
  }

  @ParameterizedTest
  @MethodSource("formats")
  void writesAgainWhatItHasReadAsACloudEvent(String format) {
    Group group = Group.of(format);
    EventFormat sdk = group.options().format.open();
    Change change = change(null, row("1", "é\"", Row.NULL));
    var reader = new EventReader(format);

    reader.read(Map.of(), sdk.serialize(sdk.deserialize(group.messages(change).getFirst().body())));

    assertThat(reader.events()).isEqualTo(group.events(change));
  }

  private static Change insertAt(String place) {
    return new Change(
        Operation.INSERT,
        Orders.TABLE,
        Orders.TRANSACTION.at(place),
        1,
        null,
        row("1", "eu", "new"));
  }
}
