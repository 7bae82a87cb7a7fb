package dev.tailrace.source.relay;

import dev.tailrace.source.DatabaseUrl;
import java.net.URI;

/// The URL of a database whose log is relayed.
public interface RelayedUrl extends DatabaseUrl {
  ServerUrl url();

  @Override
  default URI address() {
    return url().address();
  }

  @Override
  default boolean hasPassword() {
    return url().hasPassword();
  }
}
