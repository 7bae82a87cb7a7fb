package dev.tailrace.destination.eventhubs;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.cloud.EntraIdentity;
import dev.tailrace.cloud.Token;
import java.util.TreeMap;

/// What Event Hubs is shown. Groups with equal logins may share a connection.
public sealed interface Login {

  /// A shared access policy's name and key, also as a connection string.
  record SharedKey(String connectionString, String keyName, String key) implements Login {

    /// @param credential a connection string as the secret, or a policy's name and its key
    static SharedKey of(String host, Credential credential) {
      String secret = credential.secret().strip();
      var parts = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
      for (String part : secret.split(";", -1)) {
        if (part.split("=", 2) instanceof String[] pair && pair.length == 2) {
          parts.put(pair[0].strip(), pair[1].strip());
        }
      }
      if (parts.get("SharedAccessKeyName") instanceof String name
          && parts.get("SharedAccessKey") instanceof String key) {
        return new SharedKey(secret, name, key);
      }
      if (credential.identity().isBlank()
          || (credential.identity() + secret).contains(";")
          || secret.startsWith("SharedAccessSignature")) {
        throw Failure.invalid(
            "The credential for Event Hubs at %s holds no shared access key.\nGive a connection string with SharedAccessKeyName and SharedAccessKey as its secret, or the policy's name as its identity and the key as its secret."
                .formatted(host));
      }
      return new SharedKey(
          "Endpoint=sb://%s/;SharedAccessKeyName=%s;SharedAccessKey=%s"
              .formatted(host, credential.identity(), secret),
          credential.identity(),
          secret);
    }

    @Override
    public String toString() {
      return "a shared access key";
    }
  }

  /// An identity in Microsoft Entra ID.
  record Entra(String host, EntraIdentity identity) implements Login {

    /// Asks for a token for the namespace, and waits for it. Throws a [Failure] if there is none.
    public Token token() {
      return identity.token(host, "Check eventhubs.auth, the tenant and the credential.");
    }
  }
}
