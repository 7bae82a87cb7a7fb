package dev.tailrace.stream;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.Home;
import dev.tailrace.store.JsonText;
import java.util.List;
import java.util.function.Function;

/// Making, dropping and listing streams. Each method waits, and is for a virtual thread. Its
/// session resolves names, which are spelled as in SQL.
public final class StreamOperations {
  private static final List<String> POINTS =
      List.of("at-timestamp", "before-timestamp", "at-stream");

  private record Table(String source, TableName name, boolean atHome) {}

  private final Home home;
  private final SourceFeeds feeds;
  private final SqlSessions sessions;
  private final Function<String, SourceDefinition> sources;

  /// @param sources gives a source by its name, enabled
  public StreamOperations(
      Home home,
      SourceFeeds feeds,
      SqlSessions sessions,
      Function<String, SourceDefinition> sources) {
    this.home = home;
    this.feeds = feeds;
    this.sessions = sessions;
    this.sources = sources;
  }

  /// Returns once every later commit to the table will be in the stream, which takes as long as the
  /// transactions that are open on it.
  public JsonNode create(SqlSession session, Settings request) {
    request.allowOnly(
        "name",
        "table",
        "replace",
        "if-not-exists",
        "copy-grants",
        "append-only",
        "show-initial-rows",
        "stale-after",
        "comment",
        "at-timestamp",
        "before-timestamp",
        "at-stream");
    var names = new Names(session);
    TableName name = names.toMake(request.get("name"));
    String view = Sql.literal(name.quoted());
    boolean replace = request.get("replace").flag(false);
    boolean initial = request.get("show-initial-rows").flag(false);
    boolean appendOnly = request.get("append-only").flag(false);
    boolean copyGrants = request.get("copy-grants").flag(false);
    boolean taken = names.exists(name);
    if (taken && !isStream(name)) {
      throw Rejection.conflict("name", name + " exists, and is not a stream.");
    }
    if (taken && !replace) {
      if (request.get("if-not-exists").flag(false)) {
        return get(session, name.quoted());
      }
      throw Rejection.conflict("name", "A stream is named " + name + " already.");
    }
    String staleAfter =
        names.value(
            request.get("stale-after"),
            "14 days",
            "SELECT extract(epoch FROM i) FROM (SELECT %s::interval) given (i) WHERE i > '0' AND i < '1000 years'",
            "an interval above zero");
    String point = point(names, request, initial);
    String comment =
        Sql.literal(request.get("comment").isAbsent() ? null : request.get("comment").text());
    Table table = table(names, request.get("table"));
    feeds.make(
        table.source(),
        new SourceFeeds.Plan(
            table.name().schema(),
            table.name().table(),
            table.atHome(),
            initial,
            view,
            "%s, %s, justify_hours(make_interval(secs => %s)), %s, %s, %s, %s, %s"
                .formatted(
                    appendOnly,
                    initial,
                    staleAfter,
                    point,
                    replace,
                    copyGrants,
                    comment,
                    Sql.literal(sessions.login()))));
    return get(session, name.quoted());
  }

  public void drop(SqlSession session, String name, boolean ifExists) {
    TableName found = new Names(session).find(Settings.of("name", name));
    if (found != null && isStream(found)) {
      alter(
          home,
          "SELECT tailrace.drop_stand_ins(); DROP VIEW %s; DELETE FROM tailrace.streams WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation)"
              .formatted(found.quoted()));

    } else if (found != null || !ifExists) {
      throw missing(name);
    }
  }

  public List<JsonNode> list(SqlSession session) {
    return session.documents("SELECT * FROM tailrace.stream_list ORDER BY schema_name, name");
  }

  /// Whoever may read them.
  public List<JsonNode> all() {
    return home.database()
        .sql()
        .list(
            "SELECT to_json(s)::text FROM tailrace.stream_list s ORDER BY schema_name, name",
            row -> JsonText.parse(row.getString(0)));
  }

  public JsonNode get(SqlSession session, String name) {
    TableName found = new Names(session).find(Settings.of("name", name));
    return session
        .documents(
            "SELECT * FROM tailrace.stream_list WHERE relation = to_regclass(%s)"
                .formatted(Sql.literal(found == null ? null : found.quoted())))
        .stream()
        .findFirst()
        .orElseThrow(() -> missing(name));
  }

  /// The two arguments of `tailrace.create_stream` that say where the stream starts.
  private String point(Names names, Settings request, boolean initial) {
    List<String> given = POINTS.stream().filter(key -> !request.get(key).isAbsent()).toList();
    if (given.isEmpty()) {
      return "NULL, NULL";
    }
    Settings point = request.get(given.getLast());
    if (given.size() > 1 || initial) {
      throw point.invalid("A stream starts at one point, and shows initial rows only of now.");
    }
    if (given.contains("at-stream")) {
      return "NULL, "
          + Sql.literal(
              (names.find(point) instanceof TableName other && isStream(other)
                      ? other
                      : throwMissing(point))
                  .quoted());
    }
    String micros =
        names.value(
            point,
            "",
            "SELECT (extract(epoch FROM t) * 1000000)::bigint FROM (SELECT %s::timestamptz) given (t) WHERE t <= clock_timestamp() AND isfinite(t)",
            "a time that has passed");
    return "timestamptz 'epoch' + interval '%s microseconds', NULL"
        .formatted(Long.parseLong(micros) - (given.contains("before-timestamp") ? 1 : 0));
  }

  private Table table(Names names, Settings setting) {
    List<String> parts = names.parts(setting, 3);
    SourceDefinition source =
        sources.apply(
            parts.size() == 3 && !parts.getFirst().equals(home.database().url().database())
                ? parts.getFirst()
                : SourceDefinition.MAIN);
    if (!source.url().toString().equals(home.database().url().toString())) {
      return new Table(
          source.name(),
          new TableName(
              parts.size() == 1 ? "public" : parts.get(parts.size() - 2), parts.getLast()),
          false);
    }
    TableName name = names.find(parts.subList(Math.max(0, parts.size() - 2), parts.size()));
    if (name == null) {
      throw setting.invalid("The table " + setting.text() + " does not exist.");
    }
    if (!names.mayRead(name)) {
      throw setting.invalid(
          "The role %s may not read %s.\nRun GRANT SELECT ON %2$s TO %1$s;"
              .formatted(TableName.quote(sessions.login()), name));
    }
    return new Table(source.name(), name, true);
  }

  private boolean isStream(TableName name) {
    return home.database()
        .sql()
        .row(
            "SELECT EXISTS (SELECT FROM tailrace.streams WHERE relation = to_regclass($1))",
            name.quoted())
        .getBoolean(0);
  }

  static void alter(Home home, String script) {
    try (var connection = TextConnection.open(home.database())) {
      connection.run("SET LOCAL lock_timeout = '10s';" + script);
    }
  }

  private static TableName throwMissing(Settings name) {
    throw name.invalid("No stream is named " + name.text() + ".");
  }

  private static Rejection missing(String name) {
    return Rejection.missing("name", "No stream is named " + name + ".");
  }
}
