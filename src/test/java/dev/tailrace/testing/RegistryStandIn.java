package dev.tailrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/// The two calls of Confluent's documented API that a producer makes. Avro's own library judges
/// compatibility, as the default level `BACKWARD` does.
public final class RegistryStandIn implements AutoCloseable {
  private final List<Schema> schemas = new CopyOnWriteArrayList<>();
  private final Map<String, Integer> latest = new ConcurrentHashMap<>();
  private final String authorization;
  private final HttpSink server = new HttpSink(this::answer);

  /// Whether any schema is accepted, as at the level `NONE`.
  public volatile boolean lenient;

  /// @param authorization the header that it asks for, or null
  public RegistryStandIn(String authorization) {
    this.authorization = authorization;
  }

  public HttpSink server() {
    return server;
  }

  public Set<String> subjects() {
    return latest.keySet();
  }

  public synchronized int register(String subject, Schema schema) {
    if (schemas.stream().noneMatch(known -> known.toString().equals(schema.toString()))) {
      schemas.add(schema);
    }
    int id = schemas.stream().map(Schema::toString).toList().indexOf(schema.toString()) + 1;
    latest.put(subject, id);
    return id;
  }

  /// Reads a message in the wire format, which has to end where its record does.
  public GenericRecord read(byte[] message) {
    assertThat(message[0]).isZero();
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(message, 5, message.length - 5, null);
    Schema schema = schemas.get(ByteBuffer.wrap(message).getInt(1) - 1);
    GenericRecord record =
        Machine.unchecked(() -> new GenericDatumReader<GenericRecord>(schema).read(null, in));
    assertThat(Machine.unchecked(in::isEnd)).isTrue();
    return record;
  }

  @Override
  public void close() {
    server.close();
  }

  private void answer(HttpSink.Request request) {
    String subject = URLDecoder.decode(request.uri().split("/", -1)[2], UTF_8);
    Integer id = latest.get(subject);
    ObjectNode reply = JsonNodeFactory.instance.objectNode();
    int status = 200;
    if (!Objects.equals(authorization, request.headers().get("Authorization"))) {
      status = 401;
      reply.put("message", "Unauthorized");
    } else if (request.method().equals("POST")) {
      Schema schema = new Schema.Parser().parse(Json.parse(request.text()).get("schema").asText());
      if (id == null
          || lenient
          || SchemaCompatibility.checkReaderWriterCompatibility(schema, schemas.get(id - 1))
              .getResult()
              .getIncompatibilities()
              .isEmpty()) {
        reply.put("id", register(subject, schema));
      } else {
        status = 409;
        reply.put("message", "Incompatible schema");
      }
    } else if (id == null) {
      status = 404;
      reply.put("message", "Subject not found");
    } else {
      reply.put("id", id).put("schema", schemas.get(id - 1).toString());
    }
    request
        .response()
        .setStatusCode(status)
        .putHeader("Content-Type", "application/vnd.schemaregistry.v1+json")
        .end(reply.toString());
  }
}
