/// Streams: a table's net changes as a view, which a transaction consumes exactly once. Reading and
/// consuming are SQL functions, in `store/migrations/5.sql`.
@NullMarked
package dev.tailrace.stream;

import org.jspecify.annotations.NullMarked;
