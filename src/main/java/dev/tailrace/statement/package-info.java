/// Scripts: Tailrace's own statements, which are a thin front on the features, among PostgreSQL's.
@NullMarked
package dev.tailrace.statement;

import org.jspecify.annotations.NullMarked;
