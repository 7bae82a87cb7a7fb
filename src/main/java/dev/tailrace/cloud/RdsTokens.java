package dev.tailrace.cloud;

import dev.tailrace.change.Failure;
import java.time.Clock;
import java.time.Duration;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4FamilyHttpSigner.AuthLocation;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.HttpSigner;

/// Passwords for IAM logins to RDS and Aurora, each of which is a presigned request. The SDK's
/// signer makes them, which spares the distribution the large client of RDS's whole API.
public final class RdsTokens {
  /// The most that RDS accepts.
  private static final Duration LIFE = Duration.ofMinutes(15);

  /// It keeps temporary credentials, and renews them before they expire.
  private static final AwsCredentialsProvider CREDENTIALS =
      DefaultCredentialsProvider.builder().build();

  private RdsTokens() {}

  /// May wait for AWS's credentials, and throws a [Failure] if there are none.
  public static String fresh(String host, int port, String user, String region) {
    try {
      return sign(CREDENTIALS.resolveCredentials(), Clock.systemUTC(), host, port, user, region);
    } catch (RuntimeException e) {
      String cause = Failure.causeOf(e);
      throw Failure.passing(
          "Cannot get an IAM token for %s: %s.\nGive the pod or the machine an IAM role, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
              .formatted(host, cause.lines().findFirst().orElse("no answer")));
    }
  }

  static String sign(
      AwsCredentials credentials, Clock clock, String host, int port, String user, String region) {
    SdkHttpRequest connect =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.GET)
            .protocol("https")
            .host(host)
            .port(port)
            .encodedPath("/")
            .putRawQueryParameter("DBUser", user)
            .putRawQueryParameter("Action", "connect")
            .build();
    return AwsV4HttpSigner.create()
        .sign(signing ->
            signing
                .identity(credentials)
                .request(connect)
                .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "rds-db")
                .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                .putProperty(AwsV4HttpSigner.AUTH_LOCATION, AuthLocation.QUERY_STRING)
                .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, LIFE)
                .putProperty(HttpSigner.SIGNING_CLOCK, clock))
        .request()
        .getUri()
        .toString()
        .substring("https://".length());
  }
}
