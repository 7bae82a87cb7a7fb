/// MySQL's and MariaDB's binlog as batches.
@NullMarked
package dev.tailrace.source.mysql;

import org.jspecify.annotations.NullMarked;
