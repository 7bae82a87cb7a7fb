package dev.tailrace.diff;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.tailrace.change.Failure;
import java.io.IOException;
import java.util.Map;

/// One spelling for all JSON documents that mean the same. Of a repeated member, the last counts.
final class JsonMeaning {
  private static final int MAX_DEPTH = 500;
  private static final int MAX_DIGITS = 10_000;

  private static final JsonMapper READER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_DEPTH)
                          .maxNumberLength(MAX_DIGITS)
                          .maxStringLength(Integer.MAX_VALUE)
                          .maxNameLength(Integer.MAX_VALUE)
                          .build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private JsonMeaning() {}

  static String of(String document) {
    var out = new StringBuilder();
    try {
      write(READER.readTree(document), out);
    } catch (IOException | NumberFormatException | ArithmeticException _) {
      throw Failure.invalid(
          "A JSON value nests deeper than %d, or has a number of more than %d digits.\nIgnore its column."
              .formatted(MAX_DEPTH, MAX_DIGITS));
    }
    return out.toString();
  }

  private static void write(JsonNode node, StringBuilder out) {
    if (node.isObject()) {
      out.append('{');
      for (var member : node.propertyStream().sorted(Map.Entry.comparingByKey()).toList()) {
        write(member.getKey(), out);
        write(member.getValue(), out);
      }
      out.append('}');
    } else if (node.isArray()) {
      out.append('[');
      for (JsonNode element : node) {
        write(element, out);
      }
      out.append(']');
    } else if (node.isTextual()) {
      write(node.textValue(), out);
    } else {
      out.append(node.isNumber() ? node.decimalValue().stripTrailingZeros() : node.asText())
          .append(',');
    }
  }

  /// Half of a surrogate pair has no UTF-8, so those are given by number.
  private static void write(String text, StringBuilder out) {
    out.append('"');
    for (int at = 0; at < text.length(); at++) {
      char each = text.charAt(at);
      if (each == '"' || each == '\\' || Character.isSurrogate(each)) {
        out.append('\\').append((int) each).append(';');
      } else {
        out.append(each);
      }
    }
    out.append('"');
  }
}
