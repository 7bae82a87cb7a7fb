package dev.tailrace.source.sqlserver;

/// A row of `cdc.lsn_time_mapping`.
///
/// @param stamp its time as it is stored, which tells it from another use of its LSN after a
///   restore
/// @param idle whether it only records how far the capture job has read, and is no transaction
record Commit(Lsn lsn, String stamp, long micros, boolean idle) {}
