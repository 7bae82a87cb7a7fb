package dev.tailrace.importer;

import dev.tailrace.importer.Remark.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/// Which changes are sent, and in what shape. Any transform but flattening may hide data.
record Transforms(Ledger ledger, Draft draft) {
  private static final String FLATTEN = "io.debezium.transforms.ExtractNewRecordState";

  void carry() {
    var operations = new ArrayList<>(List.of("insert", "update", "delete", "truncate"));
    for (String code : NameExpression.items(ledger.take("skipped.operations", "t"))) {
      switch (code.toLowerCase(Locale.ROOT)) {
        case "c" -> operations.remove("insert");
        case "u" -> operations.remove("update");
        case "d" -> operations.remove("delete");
        case "t" -> operations.remove("truncate");
        case "none" -> {}
        default ->
            ledger.remark(
                Kind.UNRESOLVED,
                "skipped.operations",
                "Only c, u, d, t and none are known. Correct operations.");
      }
    }
    boolean tombstones = ledger.flag("tombstones.on.delete", true);
    for (String alias : NameExpression.items(ledger.take("transforms", ""))) {
      String prefix = "transforms." + alias + ".";
      String type = ledger.take(prefix + "type", "");
      if (type.equals(FLATTEN) && !ledger.has(prefix + "predicate") && !draft.group().has("flat")) {
        String deletes = deletes(prefix);
        operations.remove("truncate");
        if (deletes.equals("drop")) {
          operations.remove("delete");
        }
        if (deletes.startsWith("rewrite")) {
          draft.group().put("flat", "marked");
          tombstones &= deletes.equals("rewrite-with-tombstone");
        } else {
          draft.group().put("flat", true);
          tombstones = true;
        }
        ledger
            .open(Pattern.quote(prefix) + "(add\\..*|replace\\.null\\.with\\.default)")
            .forEach(key ->
                ledger.remark(Kind.LEFT_OUT, key, "A flat row has only its columns, as they are."));
      } else {
        ledger.remark(Kind.UNRESOLVED, prefix + "type", mend(type));
        ledger
            .open(Pattern.quote(prefix) + ".*")
            .forEach(key -> ledger.remark(Kind.LEFT_OUT, key, "Its transform is unresolved."));
      }
    }
    if (!tombstones) {
      draft.topic().put("tombstones", false);
    }
    operations.forEach(draft.group().putArray("operations")::add);
    if (operations.isEmpty()) {
      ledger.remark(
          Kind.UNRESOLVED,
          "skipped.operations",
          "No operation is left. Name one under operations.");
    }
  }

  /// What flattening does with a delete, by the present setting or by the two that it replaced.
  private String deletes(String prefix) {
    String key = prefix + "delete.tombstone.handling.mode";
    List<String> older =
        ledger.open(Pattern.quote(prefix) + "(delete\\.handling\\.mode|drop\\.tombstones)");
    if (ledger.has(key) || older.isEmpty()) {
      older.forEach(each -> ledger.remark(Kind.NOT_NEEDED, each, key + " takes its place."));
      return ledger.choice(
          key, "tombstone", "drop", "rewrite", "rewrite-with-tombstone", "delete-to-tombstone");
    }
    older.forEach(each ->
        ledger.remark(
            Kind.ASSUMED,
            each,
            "Your Debezium still reads this. The latest ignores it, and sends a tombstone for a delete."));
    boolean dropped = ledger.flag(prefix + "drop.tombstones", true);
    return switch (ledger.choice(prefix + "delete.handling.mode", "drop", "rewrite", "none")) {
      case "rewrite" -> dropped ? "rewrite" : "rewrite-with-tombstone";
      case "drop" -> dropped ? "drop" : "tombstone";
      default -> "tombstone";
    };
  }

  private static String mend(String type) {
    return switch (type.replaceAll(".*\\.|\\$.*", "")) {
      case "Filter" -> "It drops events. Write its condition as a filter in table-options.";
      case "MaskField" -> "It hides fields. Write them as a mask in table-options.";
      case "ReplaceField" ->
          "It may drop fields. Write them as include or exclude in table-options.";
      case "EventRouter" ->
          "It sends only a payload. Use a group with outbox, whose events are CloudEvents.";
      case "RegexRouter", "ByLogicalTableRouter", "ToLogicalTopicRouter" ->
          "It chooses the topics. Write them in destination, with {schema} and {table}.";
      case "ExtractNewRecordState" ->
          "A group is flat once, and for all its tables. Use a group for each shape.";
      default ->
          "Tailrace runs no transforms, and this one may hide data. Do the same with table-options, or in a consumer.";
    };
  }
}
