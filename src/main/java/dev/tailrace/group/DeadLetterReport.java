package dev.tailrace.group;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

public record DeadLetterReport(
    long id, Instant refusedAt, String table, @Nullable String key, String reason, long bytes) {}
