package dev.tailrace.importer;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;

/// The parts of the file that is being made, which has one source and one group.
record Draft(ObjectNode source, ObjectNode credentials, ObjectNode group) {
  Draft() {
    this(
        JsonNodeFactory.instance.objectNode(),
        JsonNodeFactory.instance.objectNode(),
        JsonNodeFactory.instance.objectNode());
  }

  ObjectNode credential(String name) {
    return credentials.withObjectProperty(name);
  }

  ObjectNode debezium() {
    return group.withObjectProperty("debezium");
  }

  ObjectNode topic() {
    return group.withObjectProperty("topic");
  }
}
