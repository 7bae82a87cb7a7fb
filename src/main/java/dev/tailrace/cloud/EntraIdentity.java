package dev.tailrace.cloud;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/// An identity in Microsoft Entra ID.
///
/// @param client the client's id and secret, as far as the method needs them
/// @param tenant empty to leave it to the environment
/// @param authority a national cloud's Entra ID, or empty for the public one
/// @param tokenEndpoint a server on loopback that gets every request for a token, or null
public record EntraIdentity(
    Method method,
    Credential client,
    String tenant,
    String authority,
    @Nullable URI tokenEndpoint) {

  /// Each is asked for by name. Azure's default chain would try one after another, and probe the
  /// metadata address on the way.
  public enum Method {
    CLIENT_SECRET,
    MANAGED_IDENTITY,
    WORKLOAD_IDENTITY
  }

  public static String checkedTenant(String text) {
    return matching(text, "[A-Za-z0-9.-]{1,253}", "A tenant is an id or a domain name.");
  }

  public static String checkedAuthority(String text) {
    return matching(
        text,
        "https://[A-Za-z0-9.-]+/?",
        "Expected a URL such as https://login.microsoftonline.us.");
  }

  /// Only loopback, because the requests carry the client's secret and may be plain HTTP.
  public static URI checkedEndpoint(String text) {
    return URI.create(
        matching(
            text,
            "https?://(?:127\\.0\\.0\\.1|localhost|\\[::1]):[1-9]\\d{0,4}/?",
            "Expected a server on loopback, such as http://127.0.0.1:8400."));
  }

  /// Asks for a token, and waits for it. Throws a [Failure] if there is none.
  ///
  /// @param resource the host that names what the token is for
  /// @param mend what that failure advises
  public Token token(String resource, String mend) {
    return EntraTokens.fetch(this, resource, mend);
  }

  private static String matching(String text, String syntax, String otherwise) {
    if (!text.matches(syntax)) {
      throw Failure.invalid(otherwise);
    }
    return text;
  }
}
