package dev.tailrace.bench;

import dev.tailrace.testing.Machine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/// What processes have used, as Linux counts it.
final class Usage {

  private Usage() {}

  /// The CPU time of a process and of those of its children that are running.
  static Duration cpu(ProcessHandle process) {
    return Stream.concat(Stream.of(process), process.children())
        .map(each -> each.info().totalCpuDuration().orElse(Duration.ZERO))
        .reduce(Duration.ZERO, Duration::plus);
  }

  static long sockets(ProcessHandle process) {
    return Machine.run(List.of("ls", "-l", "/proc/" + process.pid() + "/fd"))
        .lines()
        .filter(line -> line.contains("socket:"))
        .count();
  }

  static double peakMegabytes(ProcessHandle process) {
    return status(process, "VmHWM") / 1024.0;
  }

  /// A figure of `/proc/PID/status`.
  static long status(ProcessHandle process, String name) {
    return Machine.read(Path.of("/proc/" + process.pid() + "/status"))
        .lines()
        .filter(line -> line.startsWith(name + ":"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }
}
