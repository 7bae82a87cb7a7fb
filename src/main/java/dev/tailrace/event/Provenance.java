package dev.tailrace.event;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Credentials;
import dev.tailrace.change.TableName;
import java.net.URI;
import java.util.function.Function;

/// What a group's events say of their source, and what their schemas are registered with.
///
/// @param database the start of every event's `source`, such as `sql://db1/shop`
/// @param scheme of the source's URL
/// @param topics gives a table's topic
/// @param topicEach whether no two tables share one
public record Provenance(
    URI database,
    String source,
    String scheme,
    Credentials credentials,
    Function<TableName, String> topics,
    boolean topicEach) {
  /// For formats that say no more than where their events are from.
  public static Provenance of(URI database) {
    return new Provenance(
        database, "main", "postgresql", _ -> new Credential("", ""), TableName::toString, true);
  }
}
