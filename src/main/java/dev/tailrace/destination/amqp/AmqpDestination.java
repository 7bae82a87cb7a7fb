package dev.tailrace.destination.amqp;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import dev.tailrace.destination.Channel;
import dev.tailrace.destination.Destination;
import dev.tailrace.settings.Settings;
import io.smallrye.mutiny.Uni;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.qpid.proton.amqp.Symbol;
import org.jspecify.annotations.Nullable;

/// `amqp[s]://host:port/address`
public final class AmqpDestination implements Destination {

  private static final int PORT = 5672;
  private static final int TLS_PORT = 5671;
  private static final Pattern URL =
      Pattern.compile(
          "(?i:amqp(s)?)://(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+)])(?::(\\d{1,5}))?/([^?#]+)");

  /// What a broker that makes addresses on demand should make. Told nothing, Artemis makes a topic,
  /// and accepts and drops every message until someone subscribes.
  private enum AddressType {
    QUEUE,
    TOPIC
  }

  private record Url(String host, int port, boolean tls, AddressTemplate address) {}

  private final Url url;
  private final @Nullable Path caFile;
  private final Route route;

  /// @param settings the group's
  public AmqpDestination(String group, Settings settings) {
    Settings own = settings.get("amqp");
    own.allowOnly("address-type", "ca-file", "pipeline");
    url = settings.get("destination").parse(AmqpDestination::url);
    if (!url.tls() && !own.get("ca-file").isAbsent()) {
      throw own.get("ca-file").invalid("amqp:// has no TLS. Write amqps://.");
    }
    caFile = own.get("ca-file").file();
    String type = own.get("address-type").choice(AddressType.QUEUE).name().toLowerCase(Locale.ROOT);
    route =
        new Route(
            group,
            url.address(),
            Symbol.valueOf(type),
            Messages.KeyField.GROUP_ID,
            own.get("pipeline").flag(false),
            Long.MAX_VALUE);
  }

  @Override
  public AmqpChannel open(Channel.Terms terms) {
    return new AmqpChannel(
        new Broker(url.host(), url.port(), url.tls(), caFile, access(terms.credential())),
        route,
        terms);
  }

  @Override
  public Uni<Void> check(Channel.Terms terms) {
    AmqpChannel channel = open(terms);
    return channel.reach(false).eventually(channel::close);
  }

  private static Broker.Access access(@Nullable Credential credential) {
    if (credential == null) {
      return new Broker.Anonymous();
    }
    if (credential.identity().isEmpty() || credential.secret().isEmpty()) {
      throw Failure.invalid(
          "The credential for an AMQP broker lacks its identity or its secret.\nGive the user's name and password.");
    }
    return new Broker.Password(credential);
  }

  private static Url url(String text) {
    Matcher url = URL.matcher(text.strip());
    // A password with a slash in it can pass for a port and an address.
    if (text.contains("@")) {
      throw Failure.invalid(
          "An AMQP URL holds no user or password: put them in a credential. In an address, write @ as %40.");
    }
    if (!url.matches()) {
      throw Failure.invalid(
          "This is not an AMQP URL. Write amqp://host:5672/address or amqps://host:5671/address.");
    }
    boolean tls = url.group(1) != null;
    int port = UrlText.port(url.group(4), tls ? TLS_PORT : PORT);
    return new Url(
        requireNonNullElse(url.group(2), url.group(3)),
        port,
        tls,
        new AddressTemplate(UrlText.decode(url.group(5))));
  }
}
