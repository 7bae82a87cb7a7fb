package dev.tailrace.service;

import dev.tailrace.diff.DiffStarts;
import dev.tailrace.group.GroupSnapshots;
import dev.tailrace.group.Groups;
import dev.tailrace.group.SourceViews;
import dev.tailrace.group.Sources;
import dev.tailrace.stream.SourceFeeds;
import io.quarkus.runtime.annotations.RegisterForProxy;
import io.quarkus.runtime.annotations.RegisterForReflection;
import io.quarkus.runtime.annotations.RegisterResources;

/// What a native binary reaches by name, beyond what Quarkus's extensions and the libraries' own
/// metadata register. Nested classes come with their outer one.
@RegisterResources(globs = {"dev/tailrace/**", "net/jpountz/util/linux/**"})
final class NativeImage {

  private NativeImage() {}

  /// Picocli fills their fields.
  @RegisterForReflection(
      classNames = {
        "dev.tailrace.cli.DiffCommand",
        "dev.tailrace.cli.DoctorCommand",
        "dev.tailrace.cli.ImportCommand",
        "dev.tailrace.cli.RecoverCommand",
        "dev.tailrace.cli.ServeCommand",
        "dev.tailrace.cli.SnapshotCommand",
        "dev.tailrace.cli.SqlCommand",
        "dev.tailrace.cli.StatusCommand",
        "dev.tailrace.cli.Tailrace",
        "dev.tailrace.cli.WarmUpCommand",
      })
  static final class Commands {}

  /// [dev.tailrace.replica.Routing] makes a proxy of each, and sends its calls as JSON.
  @RegisterForProxy(targets = DiffStarts.class)
  @RegisterForProxy(targets = GroupSnapshots.class)
  @RegisterForProxy(targets = Groups.class)
  @RegisterForProxy(targets = SourceFeeds.class)
  @RegisterForProxy(targets = SourceViews.class)
  @RegisterForProxy(targets = Sources.class)
  @RegisterForReflection(
      classNames = {
        "dev.tailrace.diff.DiffJobReport",
        "dev.tailrace.diff.DiffStarts",
        "dev.tailrace.group.DeadLetterReport",
        "dev.tailrace.group.GroupReport",
        "dev.tailrace.group.GroupSnapshots",
        "dev.tailrace.group.Groups",
        "dev.tailrace.group.SnapshotReport",
        "dev.tailrace.group.SourceReport",
        "dev.tailrace.group.SourceViews",
        "dev.tailrace.group.Sources",
        "dev.tailrace.group.Tail$Cell",
        "dev.tailrace.group.Tail$Entry",
        "dev.tailrace.monitor.Trend$Series",
        "dev.tailrace.settings.Settings",
        "dev.tailrace.stream.SourceFeeds",
      })
  static final class Routed {}

  /// Jackson writes them where no resource method's signature tells Quarkus so.
  @RegisterForReflection(
      classNames = {"dev.tailrace.statement.Results", "dev.tailrace.statement.ScriptError"})
  static final class Written {}

  /// Kafka's client makes them from its settings.
  @RegisterForReflection(
      classNames = {
        "dev.tailrace.destination.kafka.EntraCallbacks",
        "org.apache.kafka.common.security.oauthbearer.DefaultJwtRetriever",
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule",
        "org.apache.kafka.common.security.plain.PlainLoginModule",
        "org.apache.kafka.common.security.scram.ScramLoginModule",
        "software.amazon.msk.auth.iam.IAMClientCallbackHandler",
        "software.amazon.msk.auth.iam.IAMLoginModule",
        "software.amazon.msk.auth.iam.internals.AuthenticationResponse",
        "software.amazon.msk.auth.iam.internals.IAMSaslClient"
      })
  static final class Logins {}

  /// lz4-java has no metadata, and looks up its implementations by name.
  @RegisterForReflection(
      classNames = {
        "net.jpountz.lz4.LZ4HCJNICompressor",
        "net.jpountz.lz4.LZ4HCJavaSafeCompressor",
        "net.jpountz.lz4.LZ4JNICompressor",
        "net.jpountz.lz4.LZ4JNIFastDecompressor",
        "net.jpountz.lz4.LZ4JNISafeDecompressor",
        "net.jpountz.lz4.LZ4JavaSafeCompressor",
        "net.jpountz.lz4.LZ4JavaSafeFastDecompressor",
        "net.jpountz.lz4.LZ4JavaSafeSafeDecompressor",
        "net.jpountz.xxhash.StreamingXXHash32JNI",
        "net.jpountz.xxhash.StreamingXXHash32JavaSafe",
        "net.jpountz.xxhash.StreamingXXHash64JNI",
        "net.jpountz.xxhash.StreamingXXHash64JavaSafe",
        "net.jpountz.xxhash.XXHash32JNI",
        "net.jpountz.xxhash.XXHash32JavaSafe",
        "net.jpountz.xxhash.XXHash64JNI",
        "net.jpountz.xxhash.XXHash64JavaSafe"
      })
  static final class Compression {}
}
