package dev.tailrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// Ports, folders and child processes for tests, the demo and the benchmark. Whatever is still
/// there when the JVM exits is killed or deleted.
public final class Machine {

  private static final int FORKS = 4;
  private static final Path ROOT = createRoot();
  private static final AtomicInteger FOLDERS = new AtomicInteger();
  private static final Set<Integer> PORTS = ConcurrentHashMap.newKeySet();
  private static final Deque<Runnable> STOPS = new ArrayDeque<>();
  private static boolean exiting;

  private Machine() {}

  /// A port below the range that outgoing connections use, so that it is still free after a
  /// restart. Each fork of the tests has ports of its own.
  public static int freePort() {
    while (true) {
      int port =
          ThreadLocalRandom.current().nextInt(15_000, 32_000) / FORKS * FORKS
              + Integer.getInteger("fork", 0) % FORKS;
      try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        if (PORTS.add(port)) {
          return port;
        }
      } catch (IOException _) {
        // It is taken: try another.
      }
    }
  }

  public static Path folder(String name) {
    return unchecked(
        () -> Files.createDirectory(ROOT.resolve(name + "-" + FOLDERS.incrementAndGet())));
  }

  public static List<String> java(List<String> arguments) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return Stream.concat(Stream.of(java), arguments.stream()).toList();
  }

  /// A program on the PATH, or among the system's own.
  public static Optional<Path> program(String name) {
    return Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":", -1))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  public static Process start(ProcessBuilder builder) {
    return start(builder, Process::destroyForcibly);
  }

  /// @param stop how to end the process if it is still running when the JVM exits
  public static synchronized Process start(ProcessBuilder builder, Consumer<Process> stop) {
    if (exiting) {
      throw new IllegalStateException("The JVM is exiting.");
    }
    Process process = unchecked(builder::start);
    STOPS.push(() -> {
      if (process.isAlive()) {
        stop.accept(process);
        process.onExit().join();
      }
    });
    return process;
  }

  /// Runs a command to its end, and fails with its output unless it succeeds.
  public static String run(List<String> command) {
    Process process = unchecked(new ProcessBuilder(command).redirectErrorStream(true)::start);
    String output = unchecked(() -> new String(process.getInputStream().readAllBytes(), UTF_8));
    if (process.onExit().join().exitValue() != 0) {
      throw new IllegalStateException(command + " failed:\n" + output);
    }
    return output;
  }

  /// @param name such as `STOP`
  public static void signal(ProcessHandle process, String name) {
    run(List.of("sh", "-c", "kill -" + name + " " + process.pid()));
  }

  public static Path write(Path file, String text) {
    return unchecked(() -> Files.writeString(file, text));
  }

  public static String read(Path file) {
    return unchecked(() -> new String(Files.readAllBytes(file), UTF_8));
  }

  public static void delete(Path folder) {
    run(List.of("rm", "-rf", folder.toString()));
  }

  public static <T> T unchecked(Callable<T> action) {
    try {
      return action.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /// Outside the project, which PostgreSQL's own user may not be allowed to enter.
  private static Path createRoot() {
    Path root = unchecked(() -> Files.createTempDirectory("tailrace-"));
    unchecked(
        () -> Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x")));
    Runtime.getRuntime().addShutdownHook(new Thread(Machine::cleanUp));
    return root;
  }

  private static synchronized void cleanUp() {
    exiting = true;
    STOPS.forEach(Runnable::run);
    delete(ROOT);
  }
}
