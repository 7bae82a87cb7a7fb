package dev.tailrace.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectorFileTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"name\": \"shop\", \"config\": {\"tasks.max\": \"1\"}, \"tasks\": [], \"type\": \"source\"}",
        "\uFEFF{\"name\": \"shop\", // a note\r\n\"tasks.max\": 1}\r\n",
        "// a note\n{\"name\": \"shop\", \"tasks.max\": 1}",
        "# a note\nname = shop\r\ntasks.max=1"
      })
  void readsEachFormOfAConnector(String text) throws IOException {
    assertThat(read(text)).isEqualTo(Map.of("name", "shop", "tasks.max", "1"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"database.password": hunter2}                            | line 1: This is not valid JSON
          {"column.exclude.list": "a", "column.exclude.list": "b"}  | gives a key twice
          {"name": "a"} {"name": "b"}                               | not valid JSON
          {"column.exclude.list": ["a"]}                            | Write one string
          {"topic.prefix": "a", "config": {"topic.prefix": "b"}}    | topic.prefix: It has one value in config
          [{"name": "a"}]                                           | holds a list
          """)
  void refusesAFileThatItCouldMisread(String text, String message) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  private Map<String, String> read(String text) throws IOException {
    return ConnectorFile.read(Files.writeString(folder.resolve("connector"), text));
  }
}
