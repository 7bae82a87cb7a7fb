package dev.tailrace.source.sqlserver;

import dev.tailrace.change.TableName;

/// A capture instance: one of the at most two change tables of a table.
///
/// @param identity tells it from a later one of the same name
/// @param version changes when its columns or its table's may have
/// @param start its low end, which cleanup raises before it deletes anything
record Instance(String name, TableName table, String identity, String version, Lsn start) {}
