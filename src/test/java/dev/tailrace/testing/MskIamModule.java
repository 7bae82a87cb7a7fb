package dev.tailrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.security.Provider;
import java.security.Security;
import java.util.Map;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.plain.PlainLoginModule;

/// Gives a broker MSK's mechanism. It checks whose key signed a login and for what, but not the
/// signature.
public final class MskIamModule extends PlainLoginModule {
  public static final String ACCESS_KEY = "AKIDTAILRACE";
  public static final String REGION = "eu-west-1";
  private static final String MECHANISM = "AWS_MSK_IAM";

  static {
    Security.addProvider(new Offer());
  }

  private static final class Offer extends Provider {
    private static final long serialVersionUID = 1;

    Offer() {
      super(MECHANISM, "1", MECHANISM);
      put("SaslServerFactory." + MECHANISM, Factory.class.getName());
    }
  }

  public static final class Factory implements SaslServerFactory {
    @Override
    public SaslServer createSaslServer(
        String mechanism,
        String protocol,
        String server,
        Map<String, ?> properties,
        CallbackHandler handler) {
      return new Exchange();
    }

    @Override
    public String[] getMechanismNames(Map<String, ?> properties) {
      return new String[] {MECHANISM};
    }
  }

  private static final class Exchange implements SaslServer {
    private boolean complete;

    @Override
    public byte[] evaluateResponse(byte[] response) {
      JsonNode login = Json.parse(new String(response, UTF_8));
      complete =
          login.path("action").asText().equals("kafka-cluster:Connect")
              && login
                  .path("x-amz-credential")
                  .asText()
                  .matches(ACCESS_KEY + "/\\d{8}/" + REGION + "/kafka-cluster/aws4_request");
      if (!complete) {
        throw new SaslAuthenticationException("Access denied");
      }
      return "{\"version\": \"2020_10_22\", \"request-id\": \"1\"}".getBytes(UTF_8);
    }

    @Override
    public boolean isComplete() {
      return complete;
    }

    @Override
    public String getMechanismName() {
      return MECHANISM;
    }

    @Override
    public String getAuthorizationID() {
      return SecureKafka.USER;
    }

    @Override
    public byte[] unwrap(byte[] bytes, int offset, int length) {
      throw new IllegalStateException("No security layer");
    }

    @Override
    public byte[] wrap(byte[] bytes, int offset, int length) {
      throw new IllegalStateException("No security layer");
    }

    @Override
    public Object getNegotiatedProperty(String name) {
      return null;
    }

    @Override
    public void dispose() {}
  }
}
