/// Rows for a terminal, a spreadsheet or a program.
@NullMarked
package dev.tailrace.cli.print;

import org.jspecify.annotations.NullMarked;
