/// SQL Server and Azure SQL as a source, through the tables that their change data capture fills. A
/// preview: it follows Microsoft's documentation, and has not met a real server.
@NullMarked
package dev.tailrace.source.sqlserver;

import org.jspecify.annotations.NullMarked;
