/// The pages at `/`. Templates escape every value, and a page loads nothing from another origin.
@NullMarked
package dev.tailrace.console;

import org.jspecify.annotations.NullMarked;
