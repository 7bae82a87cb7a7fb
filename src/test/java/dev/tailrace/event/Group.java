package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.change.Change;
import dev.tailrace.settings.Settings;
import dev.tailrace.testing.Changes;
import dev.tailrace.testing.EventReader;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// A group's events, as a destination and then a consumer see them.
///
/// @param format a group's `format`, or `binary`
record Group(String format, EventOptions options) {

  static final List<String> FORMATS = List.of("json", "binary", "avro", "ces-json", "ces-avro");
  static final URI DATABASE = URI.create("sql://db1/my%20shop");

  /// @param settings each as `key=value`
  static Group of(String format, int maxEventBytes, String... settings) {
    ObjectNode group =
        JsonNodeFactory.instance
            .objectNode()
            .put(format.equals("binary") ? "mode" : "format", format);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      group.put(parts[0], parts[1]);
    }
    return new Group(format, EventOptions.read(new Settings(group), maxEventBytes));
  }

  static Group of(String format, String... settings) {
    return of(format, 0, settings);
  }

  Group with(Map<String, String> extensions) {
    return new Group(format, options.withExtensions(extensions));
  }

  EventBatch batch(Change... changes) {
    return new EventConverter(Provenance.of(DATABASE), options).toEvents(Changes.batch(changes));
  }

  List<EncodedEvent> messages(Change... changes) {
    var messages = new ArrayList<EncodedEvent>();
    batch(changes).forEach(messages::add);
    return messages;
  }

  List<EventReader.Event> events(Change... changes) {
    var reader = new EventReader(format);
    messages(changes).forEach(message -> reader.read(headers(message), message.body()));
    return reader.events();
  }

  static Map<String, String> headers(EncodedEvent message) {
    return message.attributes().stream()
        .collect(
            Collectors.toMap(
                EncodedEvent.Attribute::name, each -> new String(each.value(), UTF_8)));
  }

  static String key(EncodedEvent message) {
    return message.key() == null ? null : new String(message.key(), UTF_8);
  }
}
