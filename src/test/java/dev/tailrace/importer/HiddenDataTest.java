package dev.tailrace.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.importer.Remark.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// What Debezium kept from consumers stays hidden, or the file does not start.
class HiddenDataTest {
  @Test
  void carriesExclusionsAndMasks() {
    var connector =
        Connector.with(
            "column.exclude.list=public.customers.(password|pin)",
            "column.mask.with.12.chars=public\\.customers\\.ssn, public.customers.pin",
            "column.truncate.to.4.chars=public.orders.card",
            "column.mask.hash.v2.SHA-256.with.salt.pepper=public.customers.email");
    assertThat(connector.group("table-options/public.customers"))
        .isEqualTo(
            "{'exclude':['password','pin'],'mask':{'ssn':'redact','email':{'hash':'mask'}}}");
    assertThat(connector.group("table-options/public.orders"))
        .isEqualTo("{'mask':{'card':'redact'}}");
    assertThat(connector.listedAs(Kind.CHANGED)).hasSize(3);
    assertThat(connector.listedAs(Kind.ASSUMED)).contains("column.exclude.list");
    assertThat(connector.imported().isResolved()).isTrue();
  }

  @Test
  void carriesAListOfTheOnlyColumnsToSend() {
    var connector =
        Connector.with("column.include.list=public.customers.(id|name),public\\.orders\\..*");
    assertThat(connector.group("table-options"))
        .isEqualTo("{'public.customers':{'include':['id','name']}}");
    assertThat(connector.imported().isResolved()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "column.exclude.list=public.customers.secret_.*",
        "column.exclude.list=.*.ssn",
        "column.exclude.list=public.customers.card[0-9]+",
        "column.exclude.list=${file:/etc/lists:columns}",
        "column.mask.with.3.chars=ssn",
        "column.mask.with.some.chars=public.customers.ssn",
        "column.include.list=public.customers.id",
        "column.blacklist=public.customers.ssn",
        "Column.Exclude.List=public.customers.ssn",
        "table.whitelist=public.orders",
        "table.include.list=public.orders_\\d+",
        "table.exclude.list=public.(?!orders).*",
        "snapshot.select.statement.overrides=public.orders",
        "message.key.columns=public.orders:customer",
        "skipped.operations=x",
        "post.processors=reselect",
        "converters=own",
        "producer.override.interceptor.classes=com.example.Scrub",
        "value.converter=io.confluent.connect.protobuf.ProtobufConverter",
        "slot.drop.on.stop=true"
      })
  void blocksTheFileOnWhatItCannotSay(String setting) {
    var connector = Connector.with(setting);
    assertThat(connector.imported().isResolved()).isFalse();
    assertThat(connector.file().get("unresolved-debezium-settings").toString())
        .contains(setting.substring(0, setting.indexOf('=')));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "io.debezium.transforms.Filter",
        "org.apache.kafka.connect.transforms.MaskField$Value",
        "com.example.Own",
        ""
      })
  void blocksTheFileOnATransform(String type) {
    var connector =
        Connector.with("transforms=t", "transforms.t.type=" + type, "transforms.t.fields=ssn");
    assertThat(connector.listedAs(Kind.UNRESOLVED)).containsExactly("transforms.t.type");
    assertThat(connector.listedAs(Kind.LEFT_OUT)).containsExactly("transforms.t.fields");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          ^public\\.(a|b)$  ; tasks.max=1                 ; ['public.a','public.b'] ; true
          sales\\..*        ; tasks.max=1                 ; ['sales.*']             ; true
          ""                ; schema.include.list=a,b     ; ['a.*','b.*']           ; true
          a.x,b.x           ; schema.include.list=a       ; ['a.x']                 ; true
          a.x,b.x           ; schema.exclude.list=a       ; ['b.x']                 ; true
          a.x,a.y           ; table.exclude.list=A.Y      ; ['a.x']                 ; true
          a\\..*            ; table.exclude.list=a.secret ; ['a.*']                 ; false
          ""                ; schema.exclude.list=hr      ; ['*.*']                 ; false
          """)
  void narrowsTheTablesOrBlocksTheFile(
      String included, String other, String tables, boolean resolved) {
    var connector = Connector.with("table.include.list=" + included, other);
    assertThat(connector.group("tables")).isEqualTo(tables);
    assertThat(connector.imported().isResolved()).isEqualTo(resolved);
  }

  @Test
  void hidesAColumnWhoseNameHasCombiningMarks() {
    assertThat(
            Connector.with("column.exclude.list=public.customers.नाम")
                .group("table-options/public.customers/exclude"))
        .isEqualTo("['नाम']");
  }

  @Test
  void printsNoSecret() {
    var imported =
        Connector.with(
                "database.password=hunter2",
                "database.sslpassword=hunter2",
                "column.mask.hash.SHA-256.with.salt.hunter2=public.customers.e.*",
                "producer.override.ssl.key.password=hunter2",
                "producer.override.sasl.jaas.config=a.PlainLoginModule required username=\"u\" password=\"hunter2\";",
                "value.converter=io.confluent.connect.avro.AvroConverter",
                "value.converter.schema.registry.url=https://u:hunter2@registry",
                "unheard.of=hunter2")
            .imported();
    assertThat(imported.yaml()).doesNotContainIgnoringCase("hunter2");
    assertThat(imported.variables())
        .containsKeys("DATABASE_PASSWORD", "KAFKA_PASSWORD", "REGISTRY_PASSWORD");
  }
}
