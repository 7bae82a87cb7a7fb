package dev.tailrace.importer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.importer.Remark.Kind;
import java.util.List;

/// How keys and values are written: their encodings, and JSON or a registry's Avro.
record Converters(Ledger ledger, Draft draft) {
  private static final String JSON = "org.apache.kafka.connect.json.JsonConverter";
  private static final String AVRO = "io.confluent.connect.avro.AvroConverter";

  void carry() {
    mode("decimal.handling.mode", "decimals", "precise", "double", "string");
    mode(
        "time.precision.mode",
        "times",
        "adaptive",
        "adaptive_time_microseconds",
        "connect",
        "isostring",
        "microseconds",
        "nanoseconds");
    mode("binary.handling.mode", "binary", "bytes", "base64", "base64-url-safe", "hex");
    mode("interval.handling.mode", "intervals", "numeric", "string");
    mode("bigint.unsigned.handling.mode", "unsigned", "long", "precise");
    placeholder("unavailable.value.placeholder");
    if (ledger.peek("value.converter").equals(AVRO)) {
      avro();
    } else {
      json("key");
      json("value");
    }
  }

  private void mode(String key, String name, String... choices) {
    if (ledger.has(key)) {
      draft.debezium().put(name, ledger.choice(key, choices).replace('_', '-'));
    }
  }

  private void placeholder(String key) {
    if (ledger.peek(key).startsWith("hex:")) {
      ledger.remark(Kind.LEFT_OUT, key, "A placeholder is text. Write it under debezium.");
    } else if (ledger.has(key)) {
      draft.debezium().put("placeholder", ledger.text(key, ""));
    }
  }

  private void json(String side) {
    String key = side + ".converter";
    String enable = key + ".schemas.enable";
    boolean schemas = ledger.flag(enable, true);
    draft.debezium().put(side + "-schema", schemas);
    if (!ledger.has(key)) {
      ledger.remark(
          Kind.ASSUMED,
          key,
          "The worker's is JsonConverter with schemas.enable=%s. Look at a record, and correct %s-schema if not."
              .formatted(schemas, side));
    } else if (!ledger.take(key, "").equals(JSON)) {
      unknown(key);
    } else if (!ledger.has(enable)) {
      ledger.remark(Kind.ASSUMED, enable, "It is true, which is JsonConverter's default.");
    }
  }

  private void unknown(String key) {
    ledger.remark(
        Kind.UNRESOLVED,
        key,
        "Key and value are both written as by JsonConverter, or both as by Confluent's AvroConverter. Consumers would get other bytes.");
  }

  private void avro() {
    ledger.take("value.converter", "");
    if (!ledger.has("key.converter")) {
      ledger.remark(Kind.ASSUMED, "key.converter", "The worker's is AvroConverter too.");
    } else if (!ledger.take("key.converter", "").equals(AVRO)) {
      unknown("key.converter");
    }
    String key = "value.converter.schema.registry.url";
    ledger.require(key);
    if (ledger.peek(key).contains(",")) {
      ledger.remark(Kind.CHANGED, key, "Only the first URL is used.");
    }
    // A login may hold any character, so all up to the last @ goes.
    String url =
        ledger.text(
            key,
            "",
            urls ->
                urls.replaceFirst("(?s)(?<=://).*@", "").replaceFirst("(?s)[,?].*", "").strip());
    ObjectNode registry = draft.group().putObject("registry").put("url", url);
    List<String> logins =
        ledger.open("value\\.converter\\.(schema\\.registry\\.)?basic\\.auth\\.user\\.info");
    if (!logins.isEmpty() || ledger.peek(key).contains("@")) {
      logins.forEach(login -> ledger.take(login, ""));
      registry.put("credential", "registry");
      draft
          .credential("registry")
          .put("identity", ledger.variable("REGISTRY_USER", "the registry's user"))
          .put("secret", ledger.variable("REGISTRY_PASSWORD", "the registry's password"));
    } else if (ledger.has("value.converter.bearer.auth.token")) {
      registry.put("credential", "registry");
      draft
          .credential("registry")
          .put("secret", ledger.secret("value.converter.bearer.auth.token"));
    }
    if (registry.has("credential")) {
      ledger
          .open("value\\.converter\\..*auth\\.credentials\\.source")
          .forEach(source -> ledger.take(source, ""));
    }
    for (String ofKey :
        ledger.open("key\\.converter\\.(schema\\.registry|basic\\.auth|bearer\\.auth)\\..*")) {
      if (!ledger.take(ofKey, "").equals(ledger.peek("value" + ofKey.substring("key".length())))) {
        ledger.remark(Kind.LEFT_OUT, ofKey, "Keys use the registry and the login of values.");
      }
    }
  }
}
