package dev.tailrace.diff;

import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.Tables;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

record TableInput(DatabaseUrl database, Tables tables, TableSchema schema, @Nullable String where)
    implements Input {
  @Override
  public String label() {
    return schema.name() + " in " + database;
  }

  @Override
  public Class<? extends Tables> dialect() {
    return tables.getClass();
  }

  @Override
  public void read(Consumer<List<Row>> sink) {
    tables.read(schema, where, read -> sink.accept(read.rows()));
  }
}
