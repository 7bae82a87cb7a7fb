package dev.tailrace.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class RenewedTokenTest {
  private Instant now = Instant.EPOCH;
  private boolean down;
  private int requests;
  private final RenewedToken token = new RenewedToken(this::issue, () -> now);

  @Test
  void renewsAtHalfOfItsLife() {
    assertThat(List.of(atMinute(0), atMinute(29), atMinute(30), atMinute(59)))
        .containsExactly("token 1", "token 1", "token 2", "token 2");
  }

  @Test
  void outlastsAnOutageUntilItExpires() {
    assertThat(atMinute(0)).isEqualTo("token 1");
    down = true;
    assertThat(List.of(atMinute(40), atMinute(40))).containsOnly("token 1");
    assertThat(requests).isEqualTo(2);
    assertThatThrownBy(() -> atMinute(60)).hasMessage("down");
    down = false;
    assertThat(atMinute(60)).isEqualTo("token 4");
  }

  private String atMinute(int minute) {
    now = Instant.EPOCH.plus(Duration.ofMinutes(minute));
    return token.value();
  }

  private Token issue() {
    requests++;
    if (down) {
      throw Failure.passing("down");
    }
    return new Token("token " + requests, now.plus(Duration.ofHours(1)));
  }
}
