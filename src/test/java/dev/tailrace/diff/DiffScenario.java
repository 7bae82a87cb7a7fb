package dev.tailrace.diff;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.event.ChangeData;
import dev.tailrace.settings.Settings;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.DatabaseUrls;
import dev.tailrace.source.Tables;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TestDatabase;
import io.vertx.mutiny.core.Vertx;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;

/// Two databases that the diff's tests share, and short ways to compare their tables.
abstract class DiffScenario {
  static final Vertx VERTX = Vertx.vertx();
  static final TestDatabase HERE = Servers.postgres().newDatabase();
  static final TestDatabase THERE = Servers.postgres().newDatabase();
  static final DiffOptions PLAIN = options("");

  private static final AtomicInteger NAMES = new AtomicInteger();

  /// How the sides meet.
  enum Route {
    ONE_DATABASE,
    TWO_DATABASES,
    /// As two kinds of database would.
    GENERAL;

    TestDatabase ofNew() {
      return this == TWO_DATABASES ? THERE : HERE;
    }
  }

  /// Hides that a database is PostgreSQL.
  private static DatabaseUrl foreign(DatabaseUrl url) {
    return disguise(DatabaseUrl.class, url);
  }

  private static <T> T disguise(Class<T> face, T real) {
    return face.cast(
        Proxy.newProxyInstance(
            face.getClassLoader(),
            new Class<?>[] {face},
            (_, method, arguments) -> {
              try {
                Object result = method.invoke(real, arguments);
                return result instanceof Tables tables ? disguise(Tables.class, tables) : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  final String old = "old_" + NAMES.incrementAndGet();
  final String now = "new_" + NAMES.get();

  /// @param json the members of a request, with ' for "
  static DiffOptions options(String json) {
    return DiffOptions.read(
        new Settings(
            Machine.unchecked(
                () -> new ObjectMapper().readTree("{" + json.replace('\'', '"') + "}"))));
  }

  static Side table(TestDatabase database, String name) {
    return new Side.Table(DatabaseUrls.parse(database.url()), name);
  }

  static Side file(String text) {
    return new Side.File(Machine.write(Machine.folder("csv").resolve("rows.csv"), text));
  }

  static void create(TestDatabase database, String name, String columns, String rows) {
    database.execute(
        "DROP TABLE IF EXISTS %s; CREATE TABLE %1$s (%s)".formatted(name, columns),
        rows.isEmpty()
            ? ""
            : "INSERT INTO %s OVERRIDING SYSTEM VALUE %s%s"
                .formatted(name, rows.startsWith("(") ? "VALUES " : "", rows));
  }

  void create(Route route, String columns, String oldRows, String newRows) {
    create(HERE, old, columns, oldRows);
    create(route.ofNew(), now, columns, newRows);
  }

  Side newSide(Route route) {
    return route == Route.GENERAL
        ? new Side.Table(foreign(DatabaseUrls.parse(HERE.url())), now)
        : table(route.ofNew(), now);
  }

  Diff open(Route route, DiffOptions options) {
    return Diff.open(VERTX, table(HERE, old), newSide(route), options);
  }

  List<String> diff(Route route, DiffOptions options) {
    return diff(table(HERE, old), newSide(route), options);
  }

  /// Each difference as `1|a > 1|b`, with nothing for a row that is not there.
  static List<String> diff(Side old, Side now, DiffOptions options) {
    try (Diff diff = Diff.open(VERTX, old, now, options)) {
      var data = new ChangeData(diff.schema());
      Function<@Nullable Row, String> show =
          row ->
              row == null
                  ? ""
                  : IntStream.range(0, diff.schema().columns().size())
                      .mapToObj(at -> requireNonNullElse(data.text(row, at), "∅"))
                      .collect(Collectors.joining("|"));
      var lines = new ArrayList<String>();
      Summary summary =
          diff.run(
              each ->
                  lines.add((show.apply(each.before()) + " > " + show.apply(each.after())).strip()),
              _ -> {});
      assertThat(summary.total()).isEqualTo(lines.size());
      return lines;
    }
  }

  Summary apply(Route route, DiffOptions options) {
    try (Diff diff = open(route, options)) {
      return diff.apply(_ -> {});
    }
  }

  static List<String> rowsOf(TestDatabase database, String table) {
    return database.texts("SELECT ROW(t.*)::text FROM " + table + " t ORDER BY 1");
  }

  static void assertRefused(ThrowingCallable action, String... words) {
    assertThatThrownBy(action)
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.INVALID))
        .hasMessageContainingAll(words);
  }
}
