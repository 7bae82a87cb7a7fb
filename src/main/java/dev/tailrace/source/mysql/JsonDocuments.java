package dev.tailrace.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import dev.tailrace.source.relay.RowText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;

/// JSON in one spelling, whether it comes from MySQL's binary form or from its text.
final class JsonDocuments {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private JsonDocuments() {}

  static boolean fromBinary(byte[] value, RowText out) {
    try {
      return fromText(
          (value.length == 0 ? "null" : JsonBinary.parseAsString(value)).getBytes(UTF_8), out);
    } catch (IOException _) {
      return false;
    }
  }

  /// Returns false if it is not one document, as MariaDB's may not be while its check is off.
  static boolean fromText(byte[] text, RowText out) {
    var compact = new ByteArrayOutputStream(text.length);
    try (JsonParser in = FACTORY.createParser(text);
        JsonGenerator copy = FACTORY.createGenerator(compact)) {
      do {
        JsonToken token = in.nextToken();
        if (token == null) {
          return false;
        } else if (token == JsonToken.VALUE_NUMBER_FLOAT) {
          BigDecimal number = in.getDecimalValue().stripTrailingZeros();
          copy.writeNumber(
              number.scale() <= 0 && number.scale() > -15 ? number.setScale(1) : number);
        } else {
          copy.copyCurrentEventExact(in);
        }
      } while (!in.getParsingContext().inRoot());
      if (in.nextToken() != null) {
        return false;
      }
    } catch (IOException | NumberFormatException _) {
      return false;
    }
    out.add(compact.toByteArray(), 0, compact.size());
    return true;
  }
}
