package dev.tailrace.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.rds.RdsUtilities;

class RdsTokensTest {
  private static final String HOST = "shop.abc.eu-west-1.rds.amazonaws.com";

  @Test
  void signsAsTheSdksRdsClientDoes() {
    for (AwsCredentials keys :
        List.of(
            AwsBasicCredentials.create("id", "secret"),
            AwsSessionCredentials.create("id", "secret", "a/b+c="))) {
      String expected =
          RdsUtilities.builder()
              .region(Region.EU_WEST_1)
              .credentialsProvider(StaticCredentialsProvider.create(keys))
              .build()
              .generateAuthenticationToken(
                  request -> request.hostname(HOST).port(5432).username("cdc é"));
      Instant signed =
          DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmssX")
              .parse(expected.replaceFirst(".*X-Amz-Date=(\\w+).*", "$1"), Instant::from);

      String token =
          RdsTokens.sign(
              keys, Clock.fixed(signed, ZoneOffset.UTC), HOST, 5432, "cdc é", "eu-west-1");

      assertThat(token.split("[?&]", -1)).containsExactlyInAnyOrder(expected.split("[?&]", -1));
    }
  }
}
