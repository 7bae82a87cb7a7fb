package dev.tailrace.destination.eventhubs;

import dev.tailrace.change.Credential;
import dev.tailrace.cloud.EntraIdentity;
import dev.tailrace.settings.Settings;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// How a group logs in to Event Hubs.
///
/// @param tenant empty to leave it to the environment
/// @param authority a national cloud's Entra ID, or empty for the public one
/// @param tokenEndpoint a server on loopback that gets every request for a token, or null
public record Authentication(
    Method method, String tenant, String authority, @Nullable URI tokenEndpoint) {

  public enum Method {
    SHARED_KEY,
    CLIENT_SECRET,
    MANAGED_IDENTITY,
    WORKLOAD_IDENTITY;

    boolean needsSecret() {
      return this == SHARED_KEY || this == CLIENT_SECRET;
    }
  }

  static Authentication read(Settings block) {
    Method method = block.get("auth").choice(Method.SHARED_KEY);
    List<String> idle =
        switch (method) {
          case SHARED_KEY -> List.of("tenant", "authority", "token-endpoint");
          case MANAGED_IDENTITY -> List.of("tenant", "authority");
          case CLIENT_SECRET, WORKLOAD_IDENTITY -> List.of();
        };
    for (String key : idle) {
      if (!block.get(key).isAbsent()) {
        throw block
            .get(key)
            .invalid(
                "This key does not apply to auth: " + block.get("auth").text("shared-key") + ".");
      }
    }
    String tenant =
        block.get("tenant").isAbsent()
            ? ""
            : block.get("tenant").parse(EntraIdentity::checkedTenant);
    if (tenant.isEmpty() && method == Method.CLIENT_SECRET) {
      throw block.get("tenant").invalid("A client secret needs the id of its tenant.");
    }
    Settings authority = block.get("authority");
    Settings endpoint = block.get("token-endpoint");
    return new Authentication(
        method,
        tenant,
        authority.isAbsent() ? "" : authority.parse(EntraIdentity::checkedAuthority),
        endpoint.isAbsent() ? null : endpoint.parse(EntraIdentity::checkedEndpoint));
  }

  /// For every method but the shared key.
  EntraIdentity identity(Credential client) {
    return new EntraIdentity(
        EntraIdentity.Method.valueOf(method.name()), client, tenant, authority, tokenEndpoint);
  }
}
