/// Snowflake's tasks. All state is in the home database, so any replica may plan or execute a run.
@NullMarked
package dev.tailrace.task;

import org.jspecify.annotations.NullMarked;
