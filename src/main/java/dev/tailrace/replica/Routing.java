package dev.tailrace.replica;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Moved;
import dev.tailrace.group.Registry;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.store.JsonText;
import dev.tailrace.store.ReplicaStore;
import dev.tailrace.store.StoredSource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Runs operations on the replica that has their source. Arguments and results travel as JSON,
/// through the home database, so none may hold a secret.
public final class Routing {
  /// Longer than a takeover.
  public static final Duration PATIENCE = Duration.ofSeconds(20);

  private static final Duration RETRY = Duration.ofMillis(50);

  /// Replicas of two releases meet during an upgrade.
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .addModule(new JavaTimeModule())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private record Offer(Object target, Method method) {
    @Nullable Object invoke(@Nullable Object[] arguments) {
      try {
        return method.invoke(target, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  final Calls calls;
  private final Registry registry;
  private final Map<String, Offer> offers = new ConcurrentHashMap<>();

  Routing(Registry registry) {
    this.registry = registry;
    this.calls = new Calls(registry.home().calls(), this::answer);
  }

  /// @param here does the work if this replica runs the source, or if none can
  /// @param sourceOf names the source, from a call's first argument. It is empty if there is none.
  /// @param patience how long to wait for a replica to take the call
  public <T> T route(
      Class<T> type, T here, Function<Object, Optional<String>> sourceOf, Duration patience) {
    for (Method method : type.getMethods()) {
      offers.put(nameOf(method), new Offer(requireNonNull(here), method));
    }
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> {
              Offer offer = requireNonNull(offers.get(nameOf(method)));
              return sourceOf.apply(arguments[0]).orElse(null) instanceof String source
                  ? call(source, offer, arguments, Instant.now().plus(patience))
                  : offer.invoke(arguments);
            }));
  }

  private @Nullable Object call(String source, Offer offer, Object[] arguments, Instant deadline) {
    do {
      try {
        if (registry.runs(source)
            || !(registry.home().sources().find(source).orElse(null)
                instanceof StoredSource stored)) {
          return offer.invoke(arguments);
        }
        if (stored.runBy() instanceof UUID owner && !owner.equals(Sessions.OWN)) {
          ObjectNode request =
              MAPPER
                  .createObjectNode()
                  .put("source", source)
                  .put("operation", nameOf(offer.method()));
          request.set("arguments", MAPPER.valueToTree(arguments));
          JsonNode reply = JsonText.parse(calls.make(owner, request.toString(), deadline));
          if (reply.has("error")) {
            throw Errors.read(reply);
          }
          return MAPPER.convertValue(
              reply.get("result"), MAPPER.constructType(offer.method().getGenericReturnType()));
        }
        if (new ReplicaStore(registry.home().database().sql())
            .members().stream().noneMatch(member -> Shares.mayRun(member, stored))) {
          return offer.invoke(arguments);
        }
      } catch (Moved _) {
        // It is on its way to another replica.
      }
      LockSupport.parkNanos(RETRY.toNanos());
    } while (deadline.isAfter(Instant.now()) && !Thread.currentThread().isInterrupted());
    throw Failure.passing(
        "The replica that runs the source "
            + source
            + " does not answer.\nAnother takes over within seconds, if there is one.");
  }

  private String answer(String text) {
    try {
      JsonNode request = JsonText.parse(text);
      if (!registry.runs(request.path("source").asText())) {
        throw new Moved();
      }
      if (!(offers.get(request.path("operation").asText()) instanceof Offer offer)) {
        throw Failure.passing(
            "The source is run by a replica of another release.\nFinish the upgrade first.");
      }
      var types = offer.method().getGenericParameterTypes();
      Object[] arguments =
          IntStream.range(0, types.length)
              .mapToObj(at ->
                  MAPPER.convertValue(
                      request.path("arguments").get(at), MAPPER.constructType(types[at])))
              .toArray();
      return MAPPER
          .createObjectNode()
          .set("result", MAPPER.valueToTree(offer.invoke(arguments)))
          .toString();
    } catch (RuntimeException e) {
      return Errors.write(e).toString();
    }
  }

  private static String nameOf(Method method) {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }
}
