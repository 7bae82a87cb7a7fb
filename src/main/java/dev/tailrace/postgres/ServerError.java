package dev.tailrace.postgres;

import java.nio.ByteBuffer;
import java.util.HashMap;
import org.jspecify.annotations.Nullable;

/// An [ErrorResponse](https://www.postgresql.org/docs/18/protocol-error-fields.html), or a notice.
///
/// @param position the character of the statement that it is about, from 1, or 0
public record ServerError(
    String state, String message, @Nullable String detail, @Nullable String hint, int position) {
  public static final byte TYPE = 'E';

  /// Reads the message's body.
  public static ServerError read(ByteBuffer in) {
    var fields = new HashMap<Character, String>();
    for (byte field = in.get(); field != 0; field = in.get()) {
      fields.put((char) field, Frames.readString(in));
    }
    return new ServerError(
        fields.getOrDefault('C', ""),
        fields.getOrDefault('M', ""),
        fields.get('D'),
        fields.get('H'),
        Integer.parseInt(fields.getOrDefault('P', "0")));
  }
}
