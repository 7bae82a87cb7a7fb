package dev.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Failure;
import dev.tailrace.cli.print.RowFormat;
import dev.tailrace.statement.Script;
import java.io.Console;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description =
        "Runs statements through the service: those given, those on the standard input, or at a prompt. Exits 1 if one fails.",
    footer = ApiClient.HELP)
final class SqlCommand implements Callable<Integer> {
  static final int FAILED = 1;

  private static final Pattern BARE_LINE_FEED = Pattern.compile("(?<!\r)\n");

  static final class Input {
    @Option(
        names = {"-c", "--command"},
        paramLabel = "TEXT",
        description = "The statements to run.")
    @Nullable String text;

    @Option(
        names = {"-f", "--file"},
        paramLabel = "FILE",
        description = "A script in UTF-8, or - for the standard input.")
    @Nullable String file;
  }

  @ArgGroup Input input = new Input();

  @Option(
      names = "--format",
      paramLabel = "table|csv|json",
      description = "How rows are printed. json is an object a row, a line each.")
  RowFormat format = RowFormat.TABLE;

  @Override
  public Integer call() throws InterruptedException {
    String script = script();
    try (var connection = new SqlConnection(new ApiClient(System.getenv()), script == null)) {
      var output = new SqlOutput(format);
      if (script == null) {
        return new SqlPrompt(connection, output).run();
      }
      connection.send(script);
      return output.print(connection).failed() ? FAILED : 0;
    } catch (IOException e) {
      throw Failure.passing("Cannot write the results: " + Failure.causeOf(e) + ".");
    }
  }

  /// Null if there is a user to ask.
  private @Nullable String script() {
    if (input.text != null) {
      return input.text;
    }
    if (input.file == null && System.console() instanceof Console console && console.isTerminal()) {
      return null;
    }
    boolean piped = input.file == null || input.file.equals("-");
    String name = piped ? "the standard input" : input.file;
    try (InputStream in = piped ? System.in : new FileInputStream(input.file)) {
      byte[] bytes = in.readNBytes(Script.MAX_BYTES + 1);
      if (bytes.length > Script.MAX_BYTES) {
        throw Failure.invalid(
            "The script in " + name + " is over 8 MB.\nSplit it, or load data with psql.");
      }
      String script = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      // Where lines end in both ways, a CRLF is some string's own.
      return BARE_LINE_FEED.matcher(script).find() ? script : script.replace("\r\n", "\n");
    } catch (CharacterCodingException _) {
      throw Failure.invalid("The script in " + name + " is not UTF-8.\nSave it as UTF-8.");
    } catch (IOException e) {
      throw Failure.invalid("Cannot read the script: " + Failure.causeOf(e) + ".");
    }
  }
}
