package dev.tailrace.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/// The classes that an event passes through once a database answers, which a training run without
/// one does not reach. Each class in the AOT cache takes memory, used or not.
final class StreamingClasses {

  private static final Pattern WANTED =
      Pattern.compile(
          """
          ( dev/tailrace/(capture|change|event|group|monitor|postgres|replica|source|store)/[^/]+
          | dev/tailrace/source/postgres/[^/]+
          | io/vertx/(pgclient|sqlclient)/impl/(codec/|command/)?[^/]+
          | (com/ongres|io/vertx/pgclient/impl/auth|io/vertx/core/net/impl/pool)/.+
          )\\.class
          """,
          Pattern.COMMENTS);

  private StreamingClasses() {}

  static void load() throws IOException {
    Path launched = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
    try (var files = Files.walk(launched.resolveSibling("."))) {
      for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).toList()) {
        try (var zip = new ZipFile(jar.toFile())) {
          zip.stream()
              .map(ZipEntry::getName)
              .filter(WANTED.asMatchPredicate())
              .forEach(StreamingClasses::load);
        }
      }
    }
  }

  private static void load(String file) {
    String name = file.substring(0, file.lastIndexOf('.')).replace('/', '.');
    try {
      Class.forName(name, false, ClassLoader.getSystemClassLoader());
    } catch (ClassNotFoundException | LinkageError _) {
      // It needs an optional library, so the service cannot load it either.
    }
  }
}
