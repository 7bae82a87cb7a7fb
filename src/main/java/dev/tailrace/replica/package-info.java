/// Shares sources out among the replicas, and takes each request to the one that runs its source.
/// Replicas meet only in the home database.
@NullMarked
package dev.tailrace.replica;

import org.jspecify.annotations.NullMarked;
