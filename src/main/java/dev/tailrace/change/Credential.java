package dev.tailrace.change;

/// A login at a source or a destination, or a key.
///
/// @param identity a user, a policy or a client id; empty if there is none
/// @param secret empty if there is none, as for a managed identity
public record Credential(String identity, String secret) {

  /// One without an identity takes this user's.
  public Credential orUser(String user) {
    return identity.isEmpty() ? new Credential(user, secret) : this;
  }

  @Override
  public String toString() {
    return "a credential";
  }
}
