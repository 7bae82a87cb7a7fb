package dev.tailrace.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.Relay;
import dev.tailrace.source.relay.RowText;
import dev.tailrace.testing.Changes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/// What only MySQL writes, on events that are made here from its documentation.
class BinlogReaderTest {
  private static final String SERVER = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

  private final Relay relay = new Relay(new SourceLog.Resume("", Changes.at(0, 0), 0));
  private final List<String> committed = new ArrayList<>();
  private BinlogReader reader;
  private int offset = 4;

  @Test
  void keepsTheHolesOfAGtidSet() {
    begin(new MysqlGtids(SERVER + ":1-3"));
    feed(gtid(7), query("BEGIN"), rows(), xid());
    assertThat(bookmark()).endsWith(SERVER + ":1-3:7-7");
    feed(gtid(5), query("BEGIN"), rows(), xid());
    assertThat(bookmark()).endsWith(SERVER + ":1-3:5-5:7-7");
    assertThat(committed).containsExactly("4 at 1234: [30]", "5 at 1234: [30]");
    assertThat(new MysqlGtids(SERVER + ":1-3:7").covers(new MysqlGtids(SERVER + ":5"))).isFalse();
  }

  @Test
  void decodesACompressedTransaction() {
    begin(new MysqlGtids(""));
    byte[] packed =
        Zstd.compress(
            ByteBufUtil.getBytes(Unpooled.wrappedBuffer(query("BEGIN"), rows(), rows(), xid())));
    feed(
        gtid(1),
        event(
            BinlogEvent.TRANSACTION_PAYLOAD,
            body -> body.writeBytes(new byte[] {2, 1, 0, 3, 1, 99, 0}).writeBytes(packed)));
    assertThat(committed).containsExactly("1 at 1234: [30, 30]");
  }

  @Test
  void holdsAnXaTransactionUntilItsCommitAndReadsItAgainAfterARestart() {
    begin(new MysqlGtids(SERVER + ":1"));
    feed(
        gtid(2),
        query("XA START X'61',X'',1"),
        rows(),
        query("XA END X'61',X'',1"),
        event(BinlogEvent.XA_PREPARE, body -> body.writeZero(14)));
    feed(
        gtid(3),
        query("XA START X'62',X'',1"),
        rows(),
        rows(),
        query("XA END X'62',X'',1"),
        event(BinlogEvent.XA_PREPARE, body -> body.writeZero(14)));
    feed(gtid(4), query("XA ROLLBACK X'62',X'',1"));
    assertThat(committed).isEmpty();
    assertThat(bookmark()).endsWith(SERVER + ":1");
    feed(gtid(5), query("XA COMMIT X'61',X'',1"));
    assertThat(committed).containsExactly("5 at 1234: [30]");
    assertThat(bookmark()).endsWith(SERVER + ":1-5");
  }

  @Test
  void goesByFileAndOffsetWithoutGtids() {
    begin(new FileOffset("binlog.000002", 4));
    long start = new FileOffset("binlog.000002", offset).number();
    feed(
        event(BinlogEvent.ANONYMOUS_GTID, body -> body.writeZero(49)),
        query("BEGIN"),
        rows(),
        xid());
    assertThat(committed).containsExactly(start + " at 9000000: [30]");
    assertThat(Bookmark.parse(bookmark()).place())
        .isEqualTo(new FileOffset("binlog.000002", offset));
    feed(
        event(
            BinlogEvent.ROTATE,
            body -> body.writeLongLE(4).writeBytes("binlog.000003".getBytes(UTF_8))));
    assertThat(bookmark()).endsWith("binlog.000003:4");
  }

  @Test
  void stopsAtAnUnknownEventAnIncidentAndABinlogThatWasBegunAnew() {
    begin(new MysqlGtids(""));
    assertThatThrownBy(() -> feed(event(99, _ -> {}))).hasMessageContaining("unknown type 99");
    assertThatThrownBy(() -> feed(event(BinlogEvent.INCIDENT, _ -> {})))
        .hasMessageContaining("missing from its binlog");
    assertThatThrownBy(() ->
            begin(
                new Bookmark(
                    new MysqlGtids(""), 1, new FileOffset("binlog.000005", 0).number(), 8)))
        .hasMessageContaining("restored");
  }

  @Test
  void readsBinaryJsonAsItsTextIsRead() {
    var out = new RowText();
    // An array of the 16-bit integer 7 and true, both inline.
    assertThat(JsonDocuments.fromBinary(new byte[] {2, 2, 0, 10, 0, 5, 7, 0, 4, 1, 0}, out))
        .isTrue();
    assertThat(JsonDocuments.fromText("[7, true, 1e2, 0.50]".getBytes(UTF_8), out)).isTrue();
    assertThat(out.take()).asString().isEqualTo("[7,true][7,true,100.0,0.5]");
    assertThat(JsonDocuments.fromText("{} x".getBytes(UTF_8), out)).isFalse();
  }

  private void begin(Place place) {
    begin(new Bookmark(place, 0, 0, 0));
  }

  private void begin(Bookmark from) {
    reader =
        new BinlogReader(
            relay,
            from,
            (id, micros, _, events) -> {
              var types = new ArrayList<Integer>();
              events.forEach(event -> types.add(event.type()));
              committed.add(id + " at " + micros + ": " + types);
            },
            new Line("db", Uni.createFrom()::nothing, (line, _) -> line.passing("unused")));
    reader.accept(
        event(
            BinlogEvent.ROTATE,
            body -> body.writeLongLE(4).writeBytes("binlog.000002".getBytes(UTF_8))));
    feed(event(BinlogEvent.FORMAT_DESCRIPTION, body -> body.writeZero(100)));
  }

  private void feed(byte[]... events) {
    for (byte[] event : events) {
      offset += event.length;
      Unpooled.wrappedBuffer(event).setIntLE(13, offset);
      reader.accept(event);
    }
  }

  private String bookmark() {
    relay.changes().toUni().await().atMost(Duration.ofSeconds(30));
    return relay.bookmark(Long.MAX_VALUE).orElseThrow();
  }

  private static byte[] gtid(long number) {
    return event(
        BinlogEvent.MYSQL_GTID,
        body ->
            body.writeByte(0)
                .writeBytes(HexFormat.of().parseHex(SERVER.replace("-", "")))
                .writeLongLE(number)
                .writeZero(17)
                .writeLongLE(1234));
  }

  private static byte[] query(String text) {
    return event(BinlogEvent.QUERY, body -> body.writeZero(14).writeBytes(text.getBytes(UTF_8)));
  }

  private static byte[] rows() {
    return event(BinlogEvent.ROWS_V2, body -> body.writeZero(12));
  }

  private static byte[] xid() {
    return event(BinlogEvent.XID, body -> body.writeLongLE(1));
  }

  private static byte[] event(int type, Consumer<ByteBuf> body) {
    ByteBuf event = Unpooled.buffer().writeIntLE(9).writeByte(type).writeIntLE(1).writeZero(10);
    body.accept(event);
    return ByteBufUtil.getBytes(event.setIntLE(9, event.readableBytes()));
  }
}
