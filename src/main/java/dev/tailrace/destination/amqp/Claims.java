package dev.tailrace.destination.amqp;

import dev.tailrace.change.Failure;
import dev.tailrace.cloud.Token;
import dev.tailrace.destination.eventhubs.Login;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.proton.ProtonLink;
import io.vertx.proton.ProtonReceiver;
import io.vertx.proton.ProtonSender;
import io.vertx.proton.ProtonSession;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.message.Message;

/// Claims-based security on one connection: a token for each hub is put to the node `$cbs`, and put
/// again before it expires, since Event Hubs would then drop the hub's links.
final class Claims {

  private static final String NODE = "$cbs";
  private static final String REPLY_TO = "tailrace-cbs";
  private static final Set<Integer> GRANTED = Set.of(200, 202);
  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(20);
  private static final long MIN_RENEWAL_MILLIS = 500;

  private final Context context;
  private final Broker broker;
  private final Wire wire;
  private final TokenSource tokens;
  private final ProtonSender requests;
  private final Map<String, Future<Instant>> claims = new HashMap<>();
  private final Map<String, Promise<Message>> awaited = new HashMap<>();
  private final Set<Long> timers = new HashSet<>();

  Claims(Context context, Broker broker, Login login, Wire wire, ProtonSession session) {
    this.context = context;
    this.broker = broker;
    this.wire = wire;
    this.tokens = new TokenSource(context, login);
    this.requests = essential(session.createSender(NODE)).open();
    var target = new Target();
    target.setAddress(REPLY_TO);
    ProtonReceiver replies = essential(session.createReceiver(NODE)).setTarget(target);
    replies
        .handler((_, reply) -> {
          if (awaited.remove(String.valueOf(reply.getCorrelationId()))
              instanceof Promise<Message> request) {
            request.complete(reply);
          }
        })
        .open();
    wire.watch(this, _ -> timers.forEach(context.owner()::cancelTimer));
  }

  /// @return when the hub's token expires
  Future<Instant> claim(String hub) {
    Future<Instant> claim = claims.get(hub);
    if (claim == null || claim.failed()) {
      claim = put(hub);
      claims.put(hub, claim);
      claim.onSuccess(expiry -> renewBefore(hub, expiry));
    }
    return claim;
  }

  /// Half-way there, which leaves time to try again. Once that is spent, the next link to the hub
  /// asks afresh, and its group reports what goes wrong.
  private void renewBefore(String hub, Instant expiry) {
    long left = Duration.between(Instant.now(), expiry).toMillis();
    if (left < 2 * MIN_RENEWAL_MILLIS) {
      claims.remove(hub);
    } else {
      after(
          left / 2,
          () ->
              put(hub).onComplete(later -> renewBefore(hub, later), _ -> renewBefore(hub, expiry)));
    }
  }

  private Future<Instant> put(String hub) {
    String audience = "amqp://" + broker.host() + "/" + hub;
    return tokens
        .tokenFor(audience)
        .compose(token -> ask(request(audience, token)).map(reply -> granted(hub, token, reply)));
  }

  @SuppressWarnings("JavaUtilDate") // Proton's type for a timestamp.
  private Message request(String audience, Token token) {
    Message request = Message.Factory.create();
    request.setReplyTo(REPLY_TO);
    request.setApplicationProperties(
        new ApplicationProperties(
            Map.of(
                "operation",
                "put-token",
                "type",
                tokens.type(),
                "name",
                audience,
                "expiration",
                Date.from(token.expiry()))));
    request.setBody(new AmqpValue(token.value()));
    return request;
  }

  private Future<Message> ask(Message request) {
    if (wire.hasEnded()) {
      return Future.failedFuture(Failure.passing("The connection is closed."));
    }
    String id = UUID.randomUUID().toString();
    Promise<Message> reply = Promise.promise();
    awaited.put(id, reply);
    request.setMessageId(id);
    requests.send(request);
    after(
        REPLY_TIMEOUT.toMillis(),
        () -> {
          if (awaited.remove(id) != null) {
            reply.fail(
                Failure.passing(
                    "No answer to a token from %s.\nCheck that this is an Event Hubs namespace."
                        .formatted(broker)));
          }
        });
    return reply.future();
  }

  private Instant granted(String hub, Token token, Message reply) {
    Map<String, Object> answer =
        reply.getApplicationProperties() == null
            ? Map.of()
            : reply.getApplicationProperties().getValue();
    if (answer.get("status-code") instanceof Number code && GRANTED.contains(code.intValue())) {
      return token.expiry();
    }
    String why = String.valueOf(answer.get("status-description")).replace(token.value(), "***");
    throw Failure.passing(
        "Cannot log in to %s for %s: %s %s.\nCheck that the hub exists, and that the group's credential has the right to send to it."
            .formatted(broker, hub, answer.get("status-code"), why));
  }

  private void after(long millis, Runnable action) {
    if (!wire.hasEnded()) {
      timers.add(
          context
              .owner()
              .setTimer(
                  millis,
                  timer -> {
                    timers.remove(timer);
                    action.run();
                  }));
    }
  }

  /// With either link gone no token can be renewed, so the connection is of no more use.
  private <L extends ProtonLink<L>> L essential(L link) {
    return link.closeHandler(_ -> wire.lose(link.getRemoteCondition()))
        .detachHandler(_ -> wire.lose(link.getRemoteCondition()));
  }
}
