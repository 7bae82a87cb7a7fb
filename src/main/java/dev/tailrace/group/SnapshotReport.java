package dev.tailrace.group;

import org.jspecify.annotations.Nullable;

/// @param state `pending`, `done`, `failed`, or `none` if one is only offered
/// @param estimatedRows from the source's statistics, or 0 if there is no estimate
/// @param note what it waits for, or why it failed
/// @param offeredBecause what has happened to the table's rows that no event tells
public record SnapshotReport(
    String group,
    String table,
    String state,
    long rows,
    long estimatedRows,
    @Nullable String note,
    @Nullable String offeredBecause) {}
