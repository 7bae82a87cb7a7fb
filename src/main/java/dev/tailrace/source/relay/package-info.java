/// What MySQL and SQL Server have in common as sources: Tailrace sets nothing up in them and writes
/// nothing, knows their tables by name, and puts a snapshot's marks into their log itself.
@NullMarked
package dev.tailrace.source.relay;

import org.jspecify.annotations.NullMarked;
