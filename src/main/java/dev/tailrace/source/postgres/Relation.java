package dev.tailrace.source.postgres;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Frames;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/// pgoutput's description of a table, sent before its first change and again after it may have
/// changed.
record Relation(long id, TableName name, boolean fullIdentity, List<Attribute> attributes) {

  /// @param identity whether the column is part of the replica identity
  record Attribute(String name, boolean identity, TypeId type) {}

  record TypeId(long oid, int modifier) {}

  /// Reads the message's body.
  static Relation read(ByteBuffer in) {
    long id = Integer.toUnsignedLong(in.getInt());
    var name = new TableName(Frames.readString(in), Frames.readString(in));
    boolean full = in.get() == 'f';
    var attributes = new ArrayList<Attribute>();
    for (int count = in.getShort(); count > 0; count--) {
      boolean identity = (in.get() & 1) != 0;
      String column = Frames.readString(in);
      var type = new TypeId(Integer.toUnsignedLong(in.getInt()), in.getInt());
      attributes.add(new Attribute(column, identity, type));
    }
    return new Relation(id, name, full, List.copyOf(attributes));
  }
}
