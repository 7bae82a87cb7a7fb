package dev.tailrace.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.importer.Remark.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportedConnectorTest {
  @Test
  void keepsDebeziumsDefaults() {
    var connector = Connector.with();
    assertThat(connector.source("url")).isEqualTo("postgresql://cdc@db:5432/shop");
    assertThat(connector.source("slot")).isEqualTo("debezium");
    assertThat(connector.source("publication")).isEqualTo("dbz_publication");
    assertThat(connector.group("destination"))
        .isEqualTo("'kafka://broker:9092/pg.{schema}.{table}'");
    assertThat(connector.group("debezium"))
        .isEqualTo("{'name':'pg','key-schema':true,'value-schema':true}");
    assertThat(connector.group("operations")).isEqualTo("['insert','update','delete']");
    assertThat(connector.listedAs(Kind.ASSUMED))
        .contains("key.converter", "value.converter", "snapshot.mode");
  }

  @Test
  void takesOverOnlyASlotOfPgoutput() {
    assertThat(Connector.with("slot.name=own").source("slot")).isEqualTo("own");
    var other = Connector.with("slot.name=own", "plugin.name=decoderbufs");
    assertThat(other.source("slot")).isEmpty();
    assertThat(other.listedAs(Kind.CHANGED)).containsExactly("plugin.name");
    assertThat(other.listedAs(Kind.LEFT_OUT)).containsExactly("slot.name");
  }

  @Test
  void listsEachSettingThatItDidNotUse() {
    var connector = Connector.with("unheard.of=1", "heartbeat.interval.ms=10", "tasks.max=1");
    assertThat(connector.listedAs(Kind.LEFT_OUT))
        .containsExactlyInAnyOrder("unheard.of", "heartbeat.interval.ms");
    assertThat(connector.listedAs(Kind.NOT_NEEDED)).containsExactly("tasks.max");
    assertThat(connector.imported().yaml()).contains("# LEFT OUT unheard.of: ");
  }

  @Test
  void saysThatTheDefaultTopicOfSchemaChangesEnds() {
    String mysql = "connector.class=io.debezium.connector.mysql.MySqlConnector";
    assertThat(Connector.with(mysql).listedAs(Kind.LEFT_OUT)).contains("include.schema.changes");
    assertThat(Connector.with(mysql, "include.schema.changes=false").listedAs(Kind.LEFT_OUT))
        .doesNotContain("include.schema.changes");
  }

  @Test
  void turnsAProvidersReferenceIntoAVariable() {
    assertThat(Connector.with("database.hostname=${file:/etc/db:host}").source("url"))
        .isEqualTo("postgresql://cdc@${DATABASE_HOSTNAME}:5432/shop");
  }

  @Test
  void keepsALineBreakInAKeyInsideItsComment() {
    assertThat(Connector.with("a\nbacklog: 1\n#=1").file().has("backlog")).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          tombstone              ; true     ; ""                   ; ['insert','update','delete']
          drop                   ; true     ; ""                   ; ['insert','update']
          rewrite                ; 'marked' ; {'tombstones':false} ; ['insert','update','delete']
          rewrite-with-tombstone ; 'marked' ; ""                   ; ['insert','update','delete']
          """)
  void flattensRows(String deletes, String flat, String topic, String operations) {
    var connector =
        Connector.with(
            "transforms=u",
            "transforms.u.type=io.debezium.transforms.ExtractNewRecordState",
            "transforms.u.delete.tombstone.handling.mode=" + deletes);
    assertThat(connector.group("flat")).isEqualTo(flat);
    assertThat(connector.group("topic")).isEqualTo(topic);
    assertThat(connector.group("operations")).isEqualTo(operations);
  }
}
