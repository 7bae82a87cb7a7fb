package dev.tailrace.destination.eventhubs;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import dev.tailrace.settings.Settings;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// `eventhubs://namespace-host[:port]/hub`, and a group's `eventhubs:` block.
public final class EventHub {

  private enum Protocol {
    KAFKA,
    AMQP
  }

  private static final Pattern URL =
      Pattern.compile("(?i:eventhubs)://([\\w.-]+)(?::(\\d{1,5}))?/([^/]+)");
  private static final Pattern HUB = Pattern.compile("(?:[\\w.-]|\\{schema}|\\{table}){1,249}");

  /// The Standard and Premium tiers' limit. Basic has 256, and Dedicated up to 20 MB.
  private static final int DEFAULT_KB = 1024;

  private static final int MIN_KB = 16;
  private static final int MAX_KB = 20 * 1024;

  /// Event Hubs' "1 MB" ends at 1,046,528 bytes with framing, and Microsoft advises 1,000,000.
  private static final long USABLE_BYTES_PER_MB = 1_000_000;

  /// An event's key and headers count against the limit too.
  private static final int HEADROOM_BYTES = 4096;

  private record Address(String host, int port, String hub) {}

  private final Address address;
  private final int maxPublicationBytes;
  private final @Nullable Path caFile;
  private final Authentication authentication;

  private EventHub(Settings group) {
    Settings own = group.get("eventhubs");
    own.allowOnly(
        "protocol", "auth", "tenant", "authority", "token-endpoint", "max-event-kb", "ca-file");
    own.get("protocol").choice(Protocol.KAFKA);
    address = group.get("destination").parse(EventHub::address);
    maxPublicationBytes =
        (int)
            (own.get("max-event-kb").number(DEFAULT_KB, MIN_KB, MAX_KB)
                * USABLE_BYTES_PER_MB
                / 1024);
    caFile = own.get("ca-file").file();
    authentication = Authentication.read(own);
    if (authentication.method().needsSecret() && group.get("credential").isAbsent()) {
      throw group
          .get("credential")
          .invalid(
              "Event Hubs needs a credential, unless eventhubs.auth is managed-identity or workload-identity.");
    }
  }

  /// @param group the group's settings, which name a `credential` if the login needs one
  public static EventHub read(Settings group) {
    return new EventHub(group);
  }

  public String host() {
    return address.host();
  }

  public int port(int otherwise) {
    return address.port() == 0 ? otherwise : address.port();
  }

  /// The hub's name, which may hold `{schema}` and `{table}`.
  public String hub() {
    return address.hub();
  }

  /// The most that may be sent at once: one message with its key and headers, or a batch of them.
  public int maxPublicationBytes() {
    return maxPublicationBytes;
  }

  /// The largest body that leaves room for a key and headers.
  public int maxEventBytes() {
    return maxPublicationBytes - HEADROOM_BYTES;
  }

  /// PEM certificates to trust instead of the JVM's.
  public @Nullable Path caFile() {
    return caFile;
  }

  /// Does no I/O. Throws a [Failure] if the credential does not suit `auth`.
  public Login login(@Nullable Credential credential) {
    Credential given = requireNonNullElse(credential, new Credential("", ""));
    if (authentication.method().needsSecret() && given.secret().isBlank()) {
      throw Failure.invalid("The credential for Event Hubs at %s has no secret.".formatted(host()));
    }
    return authentication.method() == Authentication.Method.SHARED_KEY
        ? Login.SharedKey.of(host(), given)
        : new Login.Entra(host(), authentication.identity(given));
  }

  private static Address address(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw Failure.invalid(
          "This is not an Event Hubs URL. Write eventhubs://NAMESPACE.servicebus.windows.net/HUB, and put the key in a credential.");
    }
    int port = UrlText.port(url.group(2), 0);
    if (!HUB.matcher(url.group(3)).matches()) {
      throw Failure.invalid(
          "A hub's name has up to 249 letters, digits, dots, dashes and underscores, and may hold {schema} and {table}.");
    }
    return new Address(url.group(1), port, url.group(3));
  }
}
