package dev.tailrace.source.mysql;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Column;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.relay.RowText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A table as the binlog describes it before each statement's rows, with `binlog_row_metadata =
/// FULL`.
final class TableMap {
  private static final int SIGNEDNESS = 1;
  private static final int DEFAULT_CHARSET = 2;
  private static final int COLUMN_CHARSET = 3;
  private static final int COLUMN_NAME = 4;
  private static final int SET_LABELS = 5;
  private static final int ENUM_LABELS = 6;
  private static final int PRIMARY_KEY = 8;
  private static final int PRIMARY_KEY_WITH_PREFIX = 9;
  private static final int LABELS_DEFAULT_CHARSET = 10;
  private static final int LABELS_COLUMN_CHARSET = 11;

  /// Columns that the server keeps for an index.
  private static final Pattern HIDDEN = Pattern.compile("DB_ROW_HASH_\\d+|!hidden!.*");

  final TableName name;
  final long id;

  /// Why its rows cannot be read, or null.
  final @Nullable String fault;

  private final TransactionDecoder.Catalog catalog;
  private final List<LogColumn> columns = new ArrayList<>();
  private final List<LogColumn> key = new ArrayList<>();
  private @Nullable TableSchema schema;

  /// Null for a hidden column.
  private MysqlTypes.@Nullable Reader[] readers = {};

  TableMap(Input in, TransactionDecoder.Catalog catalog) {
    this.catalog = catalog;
    in.take(2);
    String database = in.text(in.unsignedByte());
    in.take(1);
    this.name = new TableName(database, in.text(in.unsignedByte()));
    this.id = name.id();
    in.take(1);
    byte[] types = in.copy(in.packed());
    Input sizes = in.slice(in.packed());
    int nullable = in.take((types.length + 7) / 8);
    for (int at = 0; at < types.length; at++) {
      columns.add(new LogColumn(types[at] & 0xff, sizes, !isSet(in.bytes, nullable, at)));
    }
    if (!columns.stream().allMatch(LogColumn::isKnown)) {
      fault = "a column is of an old or a compressed type, which ALTER TABLE can change";
      return;
    }
    while (in.remaining() > 0) {
      describe(in.unsignedByte(), in.slice(in.packed()));
    }
    fault = columns.getFirst().name.isEmpty() ? "binlog_row_metadata was not FULL" : null;
  }

  /// Reads which columns an event's rows have.
  boolean isWhole(Input in, Operation operation) {
    int count = in.packed();
    for (int image = operation == Operation.UPDATE ? 2 : 1; image > 0; image--) {
      int present = in.take((count + 7) / 8);
      for (int at = 0; at < columns.size(); at++) {
        if (at >= count || !isSet(in.bytes, present, at)) {
          return false;
        }
      }
    }
    return true;
  }

  /// The catalog is asked only for a table that is captured.
  TableSchema schema() {
    if (schema == null) {
      Map<String, String> disguised = catalog.disguised(name);
      var shown = new ArrayList<LogColumn>();
      var described = new ArrayList<Column>();
      readers = new MysqlTypes.Reader[columns.size()];
      for (int at = 0; at < readers.length; at++) {
        LogColumn column = columns.get(at);
        if (!HIDDEN.matcher(column.name).matches()) {
          Text charset = column.collation == 0 ? Text.BINARY : catalog.charsetOf(column.collation);
          String type = column.typeName(charset, disguised.getOrDefault(column.name, ""));
          readers[at] = MysqlTypes.reader(column, type, charset);
          shown.add(column);
          described.add(
              new Column(
                  column.name, type, MysqlTypes.codec(type), 0, true, null, column.required));
        }
      }
      schema = new TableSchema(id, name, described, key.stream().map(shown::indexOf).toList());
    }
    return schema;
  }

  /// Writes a row's values, and returns its cells. Only after [#schema].
  int[] read(Input in, RowText out) {
    int[] cells = new int[2 * requireNonNull(schema).columns().size()];
    int nulls = in.take((readers.length + 7) / 8);
    for (int at = 0, cell = 0; at < readers.length; at++) {
      int length = isSet(in.bytes, nulls, at) ? -1 : columns.get(at).length(in);
      int end = in.at + Math.max(0, length);
      if (readers[at] instanceof MysqlTypes.Reader reader) {
        int start = out.length();
        cells[cell++] =
            length < 0 ? Row.NULL : reader.read(in, length, out) ? start : Row.UNAVAILABLE;
        cells[cell++] = out.length();
      }
      in.at = end;
    }
    return cells;
  }

  void skip(Input in) {
    int nulls = in.take((columns.size() + 7) / 8);
    for (int at = 0; at < columns.size(); at++) {
      if (!isSet(in.bytes, nulls, at)) {
        in.take(columns.get(at).length(in));
      }
    }
  }

  private void describe(int field, Input in) {
    switch (field) {
      case SIGNEDNESS -> {
        List<LogColumn> numbers = those(LogColumn::isNumeric);
        for (int at = 0; at < numbers.size(); at++) {
          numbers.get(at).unsigned = (in.bytes[in.at + at / 8] & (0x80 >> at % 8)) != 0;
        }
      }
      case DEFAULT_CHARSET, LABELS_DEFAULT_CHARSET, COLUMN_CHARSET, LABELS_COLUMN_CHARSET -> {
        List<LogColumn> texts =
            those(column ->
                field < COLUMN_NAME ? column.hasCharset(catalog.isMariaDb()) : column.hasLabels());
        if (field == COLUMN_CHARSET || field == LABELS_COLUMN_CHARSET) {
          texts.forEach(column -> column.collation = in.packed());
          return;
        }
        int usual = in.packed();
        texts.forEach(column -> column.collation = usual);
        while (in.remaining() > 0) {
          texts.get(in.packed()).collation = in.packed();
        }
      }
      case COLUMN_NAME -> columns.forEach(column -> column.name = in.text(in.packed()));
      case SET_LABELS, ENUM_LABELS -> {
        for (LogColumn column :
            those(each -> each.type == (field == SET_LABELS ? LogColumn.SET : LogColumn.ENUM))) {
          for (int count = in.packed(); count > 0; count--) {
            column.labels.add(in.copy(in.packed()));
          }
        }
      }
      case PRIMARY_KEY, PRIMARY_KEY_WITH_PREFIX -> {
        while (in.remaining() > 0) {
          key.add(columns.get(in.packed()));
          if (field == PRIMARY_KEY_WITH_PREFIX) {
            in.packed();
          }
        }
      }
      default -> {}
    }
  }

  private List<LogColumn> those(Predicate<LogColumn> wanted) {
    return columns.stream().filter(wanted).toList();
  }

  private static boolean isSet(byte[] bytes, int start, int bit) {
    return (bytes[start + (bit >> 3)] & (1 << (bit & 7))) != 0;
  }
}
