package dev.tailrace;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// Holds the package table of docs/architecture.md.
class ArchitectureTest {

  private static final JavaClasses PRODUCT = new ClassFileImporter().importPath("target/classes");

  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          Map.entry("change", ""),
          Map.entry("settings", ""),
          Map.entry("cloud", ""),
          Map.entry("postgres", "cloud"),
          Map.entry("importer", ""),
          Map.entry("source", "postgres"),
          Map.entry("event", "settings"),
          Map.entry("destination", "event cloud settings"),
          Map.entry("store", "postgres"),
          Map.entry("monitor", "store"),
          Map.entry("capture", "source store monitor postgres settings"),
          Map.entry("group", "source event destination store monitor capture postgres settings"),
          Map.entry("stream", "source store monitor capture postgres settings"),
          Map.entry("task", "stream store monitor capture postgres settings"),
          Map.entry("diff", "group capture store source event postgres settings"),
          Map.entry("replica", "group capture store monitor postgres settings"),
          Map.entry(
              "service", "replica group stream task diff capture store monitor postgres settings"),
          Map.entry("statement", "service group stream task postgres settings"),
          Map.entry(
              "api",
              "service replica statement group stream task diff capture monitor postgres settings"),
          Map.entry("console", "service replica group stream task monitor postgres settings"),
          Map.entry(
              "cli",
              "importer console api service statement group diff capture monitor source event postgres settings"));

  static Set<String> packages() {
    return MAY_USE.keySet();
  }

  @ParameterizedTest
  @MethodSource("packages")
  void usesOnlyWhatTheTableAllows(String name) {
    var allowed = List.of((MAY_USE.get(name) + " change " + name).strip().split(" ", -1));
    noClasses()
        .that()
        .resideInAPackage(tree(name))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            trees(MAY_USE.keySet().stream().filter(other -> !allowed.contains(other))))
        .check(PRODUCT);
  }

  @Test
  void hasNoPackageOutsideTheTable() {
    classes().should().resideInAnyPackage(trees(MAY_USE.keySet().stream())).check(PRODUCT);
  }

  @Test
  void reachesIntoVertxFromOneClass() {
    noClasses()
        .that()
        .doNotHaveSimpleName("VertxChannel")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.vertx..impl..")
        .check(PRODUCT);
  }

  private static String tree(String name) {
    return "dev.tailrace." + name + "..";
  }

  private static String[] trees(Stream<String> names) {
    return names.map(ArchitectureTest::tree).toArray(String[]::new);
  }
}
