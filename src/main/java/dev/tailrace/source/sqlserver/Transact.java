package dev.tailrace.source.sqlserver;

import dev.tailrace.change.TableName;
import io.vertx.core.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/// Names and values as Transact-SQL spells them.
final class Transact {
  private Transact() {}

  static String quote(String identifier) {
    return "[" + identifier.replace("]", "]]") + "]";
  }

  static String quote(TableName name) {
    return quote(name.schema()) + "." + quote(name.table());
  }

  static String text(String value) {
    return "N'" + value.replace("'", "''") + "'";
  }

  static String objectId(TableName name) {
    return "OBJECT_ID(" + text(quote(name)) + ")";
  }

  /// What the client gives for a binary value.
  static byte[] bytes(Object value) {
    return ((Buffer) value).getBytes();
  }

  static String enable(TableName table, @Nullable String instance) {
    return "EXEC sys.sp_cdc_enable_table @source_schema = %s, @source_name = %s, @role_name = NULL%s;"
        .formatted(
            text(table.schema()),
            text(table.table()),
            instance == null ? "" : ", @capture_instance = " + text(instance));
  }
}
