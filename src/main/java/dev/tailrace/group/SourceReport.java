package dev.tailrace.group;

import org.jspecify.annotations.Nullable;

/// @param state `capturing`, `starting`, `failing`, `disabled`, or `waiting` for a replica to run
///   it
public record SourceReport(
    String name, String database, String state, @Nullable String problem, long retainedWalBytes) {}
