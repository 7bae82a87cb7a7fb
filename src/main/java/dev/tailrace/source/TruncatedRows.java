package dev.tailrace.source;

import dev.tailrace.change.TableName;

/// The log's TRUNCATE has no rows. Where a source can, it puts them just before it as messages of
/// [#NAME], each a JSON object:
///
/// - `key`: proof that the source's own set-up wrote it, since any role may write a message
/// - `table`: the table's number
/// - `row`: a removed row, as texts under `NUMBER NAME` of each column; or `whole`: true if the
///   next TRUNCATE's rows are all there, false if some rows are not
public final class TruncatedRows {
  public static final TableName NAME = TableName.ofMessages("tailrace truncate");

  /// @param key empty if no rows can be kept
  /// @param settled false if a table was in use, so that the call has to be repeated
  public record Keeping(String key, boolean settled) {}

  private TruncatedRows() {}
}
