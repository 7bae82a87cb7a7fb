package dev.tailrace.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class PassTest {
  private final Pass pass = new Pass("token");

  @Test
  void admitsOnlyItsOwnCookieAndOnlyForAWhile() {
    String cookie = pass.issue(" token\n", Instant.EPOCH).orElseThrow();
    assertThat(cookie).doesNotContain("token");
    assertThat(pass.admits(cookie, Instant.EPOCH.plusSeconds(60))).isTrue();
    assertThat(pass.admits(cookie, Instant.EPOCH.plus(Pass.LIFETIME))).isFalse();
    assertThat(pass.admits("9" + cookie, Instant.EPOCH)).isFalse();
    assertThat(pass.admits("x.y", Instant.EPOCH)).isFalse();
    assertThat(new Pass("rotated").admits(cookie, Instant.EPOCH)).isFalse();
    assertThat(pass.issue("other", Instant.EPOCH)).isEmpty();
  }
}
