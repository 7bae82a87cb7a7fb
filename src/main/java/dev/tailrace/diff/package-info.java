/// The inserts, updates and deletes between two versions of a table. Servers only find the rows
/// that may differ, and one comparison here decides.
@NullMarked
package dev.tailrace.diff;

import org.jspecify.annotations.NullMarked;
