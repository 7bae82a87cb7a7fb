package dev.tailrace.postgres;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// Takes what a script gives, as it arrives.
public interface Replies {
  Replies NONE = new Replies() {};

  /// @param type its oid
  record Field(String name, long type) {}

  default void columns(List<Field> fields) {}

  default void row(List<@Nullable String> values) {}

  /// @param tag such as `INSERT 0 1`
  default void done(String tag) {}

  default void notice(String message) {}
}
