/// A source with no log of its own. Its tables are compared on a schedule with their last versions,
/// and the home database keeps both those and a log of the differences.
@NullMarked
package dev.tailrace.source.poll;

import org.jspecify.annotations.NullMarked;
