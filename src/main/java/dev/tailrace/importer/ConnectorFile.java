package dev.tailrace.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.change.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;

/// Reads Connect's REST form, its bare map of settings, or a properties file.
final class ConnectorFile {
  private static final int MAX_BYTES = 1 << 20;

  private ConnectorFile() {}

  static Map<String, String> read(Path path) {
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw Failure.invalid(path + " is larger than 1 MB. Give one connector's configuration.");
      }
      String text =
          UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().replaceFirst("^\uFEFF", "");
      return text.stripLeading().matches("(?s)([{\\[]|/[/*]).*")
          ? json(path, text)
          : properties(path, text);
    } catch (JsonProcessingException e) {
      // The exception's own message quotes the text, which may be a password.
      throw Failure.invalid(
          "%s%s: This is not valid JSON, or gives a key twice. Save what Connect's GET /connectors/NAME answers."
              .formatted(
                  path, e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr()));
    } catch (NoSuchFileException _) {
      throw Failure.invalid(path + " does not exist.");
    } catch (CharacterCodingException _) {
      throw Failure.invalid(path + " is not in UTF-8. Save it as UTF-8.");
    } catch (IOException e) {
      throw Failure.invalid("Cannot read %s: %s.".formatted(path, Failure.causeOf(e)));
    }
  }

  private static Map<String, String> json(Path path, String text) throws IOException {
    JsonNode root =
        new ObjectMapper()
            .enable(
                JsonParser.Feature.STRICT_DUPLICATE_DETECTION, JsonParser.Feature.ALLOW_COMMENTS)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .readTree(text);
    if (!root.isObject()) {
      throw Failure.invalid(path + " holds a list. Give one connector's configuration.");
    }
    var entries = new ArrayList<>(root.properties());
    if (root.path("config").isObject()) {
      // Connect's answer adds the tasks and the type, which are state and not settings.
      entries.removeIf(entry -> Set.of("config", "tasks", "type").contains(entry.getKey()));
      entries.addAll(root.path("config").properties());
    }
    var settings = new TreeMap<String, String>();
    for (var entry : entries) {
      if (entry.getValue().isContainerNode()) {
        throw refusal(path, entry.getKey(), "Connect takes no list or map here. Write one string.");
      }
      String value = entry.getValue().isNull() ? "" : entry.getValue().asText();
      if (!settings.computeIfAbsent(entry.getKey(), _ -> value).equals(value)) {
        throw refusal(
            path, entry.getKey(), "It has one value in config and another outside. Keep one.");
      }
    }
    return settings;
  }

  /// Goes through a remark, which takes the salt out of a mask's key.
  private static Failure refusal(Path path, String key, String reason) {
    return Failure.invalid(path + ": " + new Remark(Remark.Kind.UNRESOLVED, key, reason));
  }

  private static Map<String, String> properties(Path path, String text) throws IOException {
    var properties = new Properties();
    try {
      properties.load(new StringReader(text));
    } catch (IllegalArgumentException _) {
      throw Failure.invalid(
          path + " has a \\u with no four hex digits after it. Write \\ as \\\\.");
    }
    var settings = new TreeMap<String, String>();
    properties.stringPropertyNames().forEach(key -> settings.put(key, properties.getProperty(key)));
    return settings;
  }
}
