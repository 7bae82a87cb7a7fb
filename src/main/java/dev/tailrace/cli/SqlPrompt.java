package dev.tailrace.cli;

import dev.tailrace.statement.Script;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/// Reads statements from a terminal. They may hold secrets, so the history goes to no file.
record SqlPrompt(SqlConnection connection, SqlOutput output) {
  private static final Pattern QUIT = Pattern.compile("(?i)\\s*(?:\\\\q|quit|exit)\\s*;?\\s*");

  /// @return the exit code
  int run() throws IOException, InterruptedException {
    boolean inTransaction = false;
    try (Terminal terminal = TerminalBuilder.builder().dumb(true).build()) {
      LineReader reader =
          LineReaderBuilder.builder()
              .terminal(terminal)
              // Or it would give backslashes and exclamation marks a shell's meaning.
              .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
              .option(LineReader.Option.INSERT_TAB, true)
              .build();
      System.err.println("End a statement with ; or GO. Leave with quit or Ctrl-D.");
      while (read(reader, inTransaction ? "tailrace*> " : "tailrace> ") instanceof String script) {
        connection.send(script);
        inTransaction = output.print(connection).inTransaction();
      }
    }
    if (inTransaction) {
      connection.send("ROLLBACK");
      output.print(connection);
      System.err.println("The open transaction is rolled back.");
    }
    return inTransaction ? SqlCommand.FAILED : 0;
  }

  /// Null once the user leaves.
  private static @Nullable String read(LineReader reader, String prompt) {
    String script = "";
    do {
      try {
        String line = reader.readLine(script.isEmpty() ? prompt : "       -> ");
        if (script.isEmpty() && QUIT.matcher(line).matches()) {
          return null;
        }
        script += line + "\n";
      } catch (UserInterruptException _) {
        script = "";
      } catch (EndOfFileException _) {
        return null;
      }
    } while (script.isEmpty() || !Script.isComplete(script));
    return script;
  }
}
