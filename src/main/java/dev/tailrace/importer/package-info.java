/// A Debezium connector's configuration as Tailrace's, with all that could not be carried over.
@NullMarked
package dev.tailrace.importer;

import org.jspecify.annotations.NullMarked;
