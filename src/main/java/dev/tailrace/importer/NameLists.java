package dev.tailrace.importer;

import dev.tailrace.importer.Remark.Kind;
import java.util.ArrayList;
import java.util.List;

/// Reads a list of expressions so that any doubt sends less, never more.
final class NameLists {
  private NameLists() {}

  /// Names to send. These match no more than Debezium's did.
  static List<List<String>> shown(Ledger ledger, String key, int parts) {
    var names = new ArrayList<List<String>>();
    for (String item : NameExpression.items(ledger.take(key, ""))) {
      List<List<String>> all = NameExpression.names(item, parts);
      List<List<String>> plain =
          all.stream().filter(name -> !String.join("", name).contains(NameExpression.ANY)).toList();
      if (plain.isEmpty()) {
        refuse(ledger, key, item);
      } else if (plain.size() < all.size()) {
        ledger.remark(
            Kind.CHANGED,
            key,
            "In %s, a bare dot is read as a dot. To Debezium it was any character."
                .formatted(item));
      }
      names.addAll(plain);
    }
    return names;
  }

  /// Names to hide. These match no less than Debezium's did.
  static List<List<String>> hidden(Ledger ledger, String key, int parts) {
    var names = new ArrayList<List<String>>();
    for (String item : NameExpression.items(ledger.take(key, ""))) {
      List<List<String>> all = NameExpression.names(item, parts);
      if (all.isEmpty()) {
        refuse(ledger, key, item);
      }
      all.forEach(
          name -> names.add(name.stream().map(part -> part.replaceAll("[?*]+", "*")).toList()));
    }
    return names;
  }

  private static void refuse(Ledger ledger, String key, String item) {
    ledger.remark(
        Kind.UNRESOLVED,
        key,
        "No pattern of full names with * says the same as %s. Name what it matches."
            .formatted(item));
  }
}
