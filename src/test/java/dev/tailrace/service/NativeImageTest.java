package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.ReferencedClassObject;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.tailrace.replica.Routing;
import dev.tailrace.statement.Results;
import dev.tailrace.statement.ScriptError;
import dev.tailrace.testing.Machine;
import io.quarkus.runtime.annotations.RegisterForProxy;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.quarkus.runtime.annotations.RegisterResources;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.junit.jupiter.api.Test;

/// No native binary is built in CI, so this holds the registrations to the code.
class NativeImageTest {

  private static final JavaClasses PRODUCT = new ClassFileImporter().importPath("target/classes");

  /// Loading them also fails on a name that no class has any more.
  private final List<Class<?>> registered =
      Stream.of(NativeImage.class.getDeclaredClasses())
          .flatMap(part -> Stream.of(part.getAnnotation(RegisterForReflection.class).classNames()))
          .<Class<?>>map(name ->
              Machine.unchecked(() -> Class.forName(name, false, getClass().getClassLoader())))
          .toList();

  @Test
  void registersEveryClassThatPicocliReads() {
    assertRegistered(
        PRODUCT.stream()
            .filter(type ->
                type.getDirectDependenciesFromSelf().stream()
                    .map(dependency -> dependency.getTargetClass().getName())
                    .anyMatch(name ->
                        name.matches(
                            "picocli.CommandLine.(Command|Option|Parameters|ITypeConverter)")))
            .map(JavaClass::reflect));
  }

  @Test
  void registersAProxyOfEveryRoutedInterface() {
    List<Class<?>> proxied =
        Stream.of(NativeImage.Routed.class.getAnnotationsByType(RegisterForProxy.class))
            .flatMap(proxy -> Stream.of(proxy.targets()))
            .toList();
    assertThat(proxied).containsExactlyInAnyOrderElementsOf(routed().toList());
  }

  @Test
  void registersEveryTypeThatTravelsAsJson() {
    var types = new HashSet<Class<?>>();
    Stream.concat(routed(), Stream.of(Results.Heading.class, ScriptError.class))
        .forEach(type -> collect(type, types));
    assertRegistered(types.stream());
  }

  @Test
  void registersKafkasCallbackHandlers() {
    assertRegistered(
        PRODUCT.stream()
            .filter(type -> type.isAssignableTo(AuthenticateCallbackHandler.class))
            .map(JavaClass::reflect));
  }

  /// Quarkus takes in its own configuration, templates and static files.
  @Test
  void registersEveryResource() throws IOException {
    Path root = Path.of("src/main/resources");
    var globs =
        Stream.concat(
                Stream.of(NativeImage.class.getAnnotation(RegisterResources.class).globs()),
                Stream.of("application.properties", "templates/**", "META-INF/**"))
            .map(glob -> root.getFileSystem().getPathMatcher("glob:" + glob))
            .toList();
    try (var files = Files.walk(root)) {
      assertThat(files.filter(Files::isRegularFile).map(root::relativize))
          .isNotEmpty()
          .allMatch(file -> globs.stream().anyMatch(glob -> glob.matches(file)));
    }
  }

  private void assertRegistered(Stream<Class<?>> types) {
    List<Class<?>> needed = types.toList();
    assertThat(needed).isNotEmpty();
    assertThat(needed.stream().filter(type -> !isRegistered(type)).map(Class::getName).sorted())
        .as("classes that NativeImage lacks")
        .isEmpty();
  }

  private boolean isRegistered(Class<?> type) {
    return type != null && (registered.contains(type) || isRegistered(type.getDeclaringClass()));
  }

  /// The interfaces that are named where [Routing#route] is called.
  private static Stream<Class<?>> routed() {
    return PRODUCT.get(Routing.class).getMethodCallsToSelf().stream()
        .filter(call -> call.getName().equals("route"))
        .flatMap(call -> call.getOrigin().getReferencedClassObjects().stream())
        .map(ReferencedClassObject::getValue)
        .filter(JavaClass::isInterface)
        .<Class<?>>map(JavaClass::reflect)
        .distinct();
  }

  private static void collect(Type type, Set<Class<?>> found) {
    partsOf(type, found).forEach(part -> collect(part, found));
  }

  private static Stream<? extends Type> partsOf(Type type, Set<Class<?>> found) {
    return switch (type) {
      case ParameterizedType generic ->
          Stream.concat(
              Stream.of(generic.getRawType()), Stream.of(generic.getActualTypeArguments()));
      case WildcardType wildcard -> Stream.of(wildcard.getUpperBounds());
      case Class<?> array when array.isArray() -> Stream.of(array.getComponentType());
      case Class<?> own when own.getName().startsWith("dev.tailrace.") && found.add(own) ->
          membersOf(own);
      default -> Stream.empty();
    };
  }

  private static Stream<Type> membersOf(Class<?> type) {
    if (type.isRecord()) {
      return Stream.of(type.getRecordComponents()).map(RecordComponent::getGenericType);
    }
    return type.isInterface()
        ? Stream.of(type.getMethods()).flatMap(NativeImageTest::signatureOf)
        : Stream.empty();
  }

  private static Stream<Type> signatureOf(Method method) {
    return Stream.concat(
        Stream.of(method.getDeclaringClass(), method.getGenericReturnType()),
        Stream.of(method.getGenericParameterTypes()));
  }
}
