package dev.tailrace.postgres;

import dev.tailrace.change.Failure;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// Reads a socket only when asked to, and cuts what it reads into [Frames]. Its state belongs to
/// the channel's event loop.
public final class FrameReader extends ChannelInboundHandlerAdapter {

  /// With Netty's last 64 KB on top, still below the size that G1 treats as humongous.
  public static final int READ_BYTES = 256 * 1024;

  private static final int BUFFER_BYTES = READ_BYTES + 128 * 1024;

  /// A message is in memory several times over: as read, as JSON, and in the destination's buffer.
  private static final long MAX_MESSAGE_BYTES =
      Math.clamp(Runtime.getRuntime().maxMemory() / 10, 2L * BUFFER_BYTES, 1 << 30);

  /// What is kept of a message that is too large: enough to name its table and, mostly, its key.
  private static final int KEPT_BYTES = 64 * 1024;

  private final PostgresErrors errors;
  private final CompletableFuture<ChannelHandlerContext> added = new CompletableFuture<>();
  private byte[] buffer = new byte[BUFFER_BYTES];
  private int size;
  private int toSkip;
  private @Nullable UniEmitter<? super Frames> demand;
  private volatile long waitingSince;
  private volatile @Nullable Failure failure;

  FrameReader(PostgresErrors errors) {
    this.errors = errors;
  }

  /// After a pause, what the socket holds, up to about [#READ_BYTES], and at least one message.
  public Uni<Frames> read(Duration pause) {
    return Uni.createFrom()
        .emitter(emitter -> {
          var _ =
              added.thenAccept(context -> {
                Runnable read = () -> serve(context, emitter);
                var _ = context.executor().schedule(read, pause.toNanos(), TimeUnit.NANOSECONDS);
              });
        });
  }

  /// Why the connection ended, if it has.
  public Optional<Failure> failure() {
    return Optional.ofNullable(failure);
  }

  /// How long a read has been waiting for its next byte.
  public Duration silence() {
    long since = waitingSince;
    return since == 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - since);
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    context.channel().config().setAutoRead(false).setAllocator(PooledByteBufAllocator.DEFAULT);
    added.complete(context);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    var in = (ByteBuf) message;
    try {
      int skipped = Math.min(toSkip, in.readableBytes());
      in.skipBytes(skipped);
      toSkip -= skipped;
      int needed = size + in.readableBytes();
      if (needed > buffer.length) {
        buffer = Arrays.copyOf(buffer, needed + READ_BYTES);
      }
      in.readBytes(buffer, size, needed - size);
      size = needed;
    } finally {
      in.release();
    }
    if (size >= READ_BYTES) {
      context.channel().config().setAutoRead(false);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    context.channel().config().setAutoRead(false);
    if (demand != null) {
      serve(context, demand);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail(context, errors.passing("the server closed the connection"));
    context.fireChannelInactive();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(context, errors.passing("the connection broke: " + Failure.causeOf(cause)));
  }

  private void fail(ChannelHandlerContext context, Failure cause) {
    if (failure == null) {
      failure = cause;
      var _ = context.close();
    }
    channelReadComplete(context);
  }

  private void serve(ChannelHandlerContext context, UniEmitter<? super Frames> emitter) {
    demand = null;
    waitingSince = 0;
    var in = ByteBuffer.wrap(buffer, 0, size);
    int whole = 0;
    int next = Frames.HEADER_BYTES;
    while (size - whole >= Frames.HEADER_BYTES) {
      next = Frames.sizeAt(in, whole);
      if (next < Frames.HEADER_BYTES || next > Math.min(size - whole, MAX_MESSAGE_BYTES)) {
        break;
      }
      whole += next;
    }
    if (whole > 0) {
      emitter.complete(take(whole));
    } else if (failure != null) {
      emitter.fail(failure);
    } else if (next < Frames.HEADER_BYTES) {
      emitter.fail(errors.passing("the server sent a message with an impossible length"));
    } else if (next > MAX_MESSAGE_BYTES && size >= KEPT_BYTES) {
      emitter.complete(takeStart(next));
    } else {
      if (next > buffer.length && next <= MAX_MESSAGE_BYTES) {
        buffer = Arrays.copyOf(buffer, next + READ_BYTES);
      }
      demand = emitter;
      waitingSince = System.nanoTime();
      context.channel().config().setAutoRead(true);
    }
  }

  /// The usual buffer is copied from and used again. One that grew for a large row is handed over.
  private Frames take(int length) {
    byte[] source = buffer;
    size -= length;
    boolean grown = source.length > BUFFER_BYTES;
    var frames = new Frames(grown ? source : Arrays.copyOf(source, length), length, 0);
    if (grown) {
      buffer = new byte[Math.max(BUFFER_BYTES, size)];
    }
    System.arraycopy(source, length, buffer, 0, size);
    return frames;
  }

  private Frames takeStart(int messageBytes) {
    byte[] start =
        ByteBuffer.wrap(Arrays.copyOf(buffer, KEPT_BYTES)).putInt(1, KEPT_BYTES - 1).array();
    toSkip = messageBytes - size;
    size = 0;
    return new Frames(start, KEPT_BYTES, messageBytes);
  }
}
