package dev.tailrace.diff;

import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import org.jspecify.annotations.Nullable;

/// An insert, an update or a delete, whose rows have the columns of [Diff#schema].
public record Difference(Operation operation, @Nullable Row before, @Nullable Row after) {}
