package dev.tailrace.importer;

import dev.tailrace.importer.Remark.Kind;
import java.util.List;
import java.util.regex.Pattern;

/// Says why each setting that nothing took was not carried over. The first rule that fits decides.
final class Leftovers {
  /// @param values those that the rule is for
  private record Rule(String keys, String values, Kind kind, String reason) {
    Rule(String keys, Kind kind, String reason) {
      this(keys, ".*", kind, reason);
    }
  }

  private static final String SAME = "Tailrace does the same.";

  private static final List<Rule> RULES =
      List.of(
          new Rule(".*", "", Kind.NOT_NEEDED, "It is empty."),
          new Rule(
              "include\\.(schema\\.changes|schema\\.comments|query)|provide\\.transaction\\.metadata|skip\\.messages\\.without\\.change",
              "false",
              Kind.NOT_NEEDED,
              SAME),
          new Rule("(schema|field)\\.name\\.adjustment\\.mode", "none", Kind.NOT_NEEDED, SAME),
          new Rule(
              "topic\\.naming\\.strategy",
              "io\\.debezium\\.schema\\.(Schema|Default)TopicNamingStrategy",
              Kind.NOT_NEEDED,
              SAME),
          new Rule(
              "topic\\.naming\\.strategy",
              Kind.UNRESOLVED,
              "It chooses the topics. Write them in destination."),
          new Rule(
              "message\\.key\\.columns",
              Kind.UNRESOLVED,
              "A record's key is the table's own, so keys and partitions would change."),
          new Rule(
              "snapshot\\.(select\\.statement\\.overrides.*|include\\.collection\\.list)",
              Kind.UNRESOLVED,
              "It keeps data out of snapshots. Write a filter or an exclude in table-options, which hold for changes too."),
          new Rule(
              "include\\.(schema\\.changes|schema\\.comments|query)|provide\\.transaction\\.metadata|topic\\.transaction|message\\.prefix\\..*",
              Kind.LEFT_OUT,
              "Only row changes are sent: no DDL, queries, messages or transaction markers."),
          new Rule(
              "include\\.unknown\\.datatypes",
              "true",
              Kind.LEFT_OUT,
              "Columns of every type are sent, but may be encoded differently."),
          new Rule(
              "heartbeat\\..*|topic\\.heartbeat\\..*",
              Kind.LEFT_OUT,
              "Tailrace moves an idle position on by itself, and writes no heartbeat topic."),
          new Rule(
              "signal\\..*|incremental\\.snapshot\\..*|notification\\..*",
              Kind.LEFT_OUT,
              "Use tailrace snapshot and tailrace status."),
          new Rule(
              "schema\\.history\\..*|database\\.history\\..*",
              Kind.NOT_NEEDED,
              "Tailrace keeps no history topic."),
          new Rule(
              "errors\\..*|.*\\.failure\\.handling\\.mode",
              Kind.LEFT_OUT,
              "Tailrace retries what may pass, and otherwise stops: see on-refusal."),
          new Rule(
              "publication\\.autocreate\\.mode|replica\\.identity\\.autoset\\.values",
              Kind.LEFT_OUT,
              "On a slot that it takes over, Tailrace runs no DDL. tailrace doctor prints what to run."),
          new Rule(
              "predicates(\\..*)?", Kind.LEFT_OUT, "A predicate acts only through a transform."),
          new Rule(
              "tasks\\.max|max\\.(batch|queue)\\.size.*|poll\\.interval\\.ms|database\\.server\\.id.*|offset\\..*|status\\.update\\.interval\\.ms|slot\\.(max\\.retries|retry\\.delay\\.ms)|snapshot\\.(fetch\\.size|max\\.threads|delay\\.ms|lock.*)|producer\\.override\\.(acks|batch\\.size|linger\\.ms|buffer\\.memory|max\\.request\\.size)",
              Kind.NOT_NEEDED,
              "Tailrace sees to this itself."),
          new Rule(
              "topic\\.creation\\..*",
              Kind.LEFT_OUT,
              "Topics that exist stay as they are. Create new ones beforehand if they need this."),
          new Rule(
              "database\\.ssl.*|driver\\.(trust|key)Store.*",
              Kind.LEFT_OUT,
              "The URL takes PEM files with no password, as sslrootcert, sslcert and sslkey."),
          new Rule(
              "(?i).*(mask|redact|filter|clude|(black|white|allow|deny)list|truncate|skip|ignore|encrypt|interceptor|\\.rule|transform|post\\.?processor).*|converters|column\\.(?!propagate).*",
              Kind.UNRESOLVED,
              "It may hide data, and has no counterpart. Do the same with tables and table-options."),
          new Rule(".*", Kind.LEFT_OUT, "Tailrace has no such setting."));

  private Leftovers() {}

  static void report(Ledger ledger) {
    for (Rule rule : RULES) {
      var fits =
          Pattern.compile(rule.values(), Pattern.DOTALL | Pattern.CASE_INSENSITIVE)
              .asMatchPredicate();
      ledger.open(rule.keys()).stream()
          .filter(key -> fits.test(ledger.peek(key)))
          .forEach(key -> ledger.remark(rule.kind(), key, rule.reason()));
    }
  }
}
