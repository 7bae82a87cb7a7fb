package dev.tailrace.destination.kafka;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType.ListenerType;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeClusterResponseData.DescribeClusterBroker;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponsePartition;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponseTopic;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.ApiVersionsResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;

/// Acknowledges whatever is sent to its one topic, on a loopback port, so that the training run of
/// the AOT cache can run a real producer.
public final class DiscardingBroker implements AutoCloseable {
  private static final String TOPIC = "sample";
  private static final Uuid TOPIC_ID = new Uuid(1, 1);
  private static final int PARTITIONS = 3;

  private final ServerSocket socket = new ServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"));
  private final String host = socket.getInetAddress().getHostAddress();

  public DiscardingBroker() throws IOException {
    Thread.startVirtualThread(this::accept);
  }

  public String url() {
    return "kafka://" + host + ":" + socket.getLocalPort() + "/" + TOPIC;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = socket.accept();
        Thread.startVirtualThread(() -> serve(client));
      }
    } catch (IOException _) {
      // It is closed.
    }
  }

  private void serve(Socket client) {
    try (client) {
      client.setTcpNoDelay(true);
      var in = new DataInputStream(client.getInputStream());
      var out = new DataOutputStream(client.getOutputStream());
      while (true) {
        var request = ByteBuffer.wrap(in.readNBytes(in.readInt()));
        RequestHeader header = RequestHeader.parse(request);
        ResponseHeader answering = header.toResponseHeader();
        ByteBuffer reply =
            RequestUtils.serialize(
                answering.data(),
                answering.headerVersion(),
                answer(header, request),
                header.apiVersion());
        out.writeInt(reply.limit());
        out.write(reply.array(), reply.arrayOffset(), reply.limit());
      }
    } catch (IOException _) {
      // The client has gone.
    }
  }

  private ApiMessage answer(RequestHeader header, ByteBuffer body) throws IOException {
    return switch (header.apiKey()) {
      case API_VERSIONS ->
          new ApiVersionsResponseData()
              .setApiKeys(ApiVersionsResponse.filterApis(ListenerType.BROKER, false, false));
      case METADATA -> metadata();
      case DESCRIBE_CLUSTER -> cluster();
      case DESCRIBE_TOPIC_PARTITIONS -> topic();
      case INIT_PRODUCER_ID -> new InitProducerIdResponseData().setProducerId(1);
      case PRODUCE ->
          acknowledge(new ProduceRequestData(new ByteBufferAccessor(body), header.apiVersion()));
      default -> throw new IOException("It does not know " + header.apiKey());
    };
  }

  private ApiMessage metadata() {
    var reply = new MetadataResponseData().setClusterId(TOPIC).setControllerId(0);
    reply.brokers().add(new MetadataResponseBroker().setHost(host).setPort(socket.getLocalPort()));
    reply
        .topics()
        .add(
            new MetadataResponseTopic()
                .setName(TOPIC)
                .setTopicId(TOPIC_ID)
                .setPartitions(
                    IntStream.range(0, PARTITIONS)
                        .mapToObj(number ->
                            new MetadataResponsePartition()
                                .setPartitionIndex(number)
                                .setLeaderEpoch(0)
                                .setReplicaNodes(List.of(0))
                                .setIsrNodes(List.of(0)))
                        .toList()));
    return reply;
  }

  private ApiMessage cluster() {
    var reply = new DescribeClusterResponseData().setClusterId(TOPIC).setControllerId(0);
    reply.brokers().add(new DescribeClusterBroker().setHost(host).setPort(socket.getLocalPort()));
    return reply;
  }

  private static ApiMessage topic() {
    var reply = new DescribeTopicPartitionsResponseData();
    reply
        .topics()
        .add(
            new DescribeTopicPartitionsResponseTopic()
                .setName(TOPIC)
                .setTopicId(TOPIC_ID)
                .setPartitions(
                    IntStream.range(0, PARTITIONS)
                        .mapToObj(number ->
                            new DescribeTopicPartitionsResponsePartition()
                                .setPartitionIndex(number)
                                .setEligibleLeaderReplicas(List.of())
                                .setLastKnownElr(List.of()))
                        .toList()));
    return reply;
  }

  private static ApiMessage acknowledge(ProduceRequestData request) {
    var reply = new ProduceResponseData();
    request
        .topicData()
        .forEach(topic ->
            reply
                .responses()
                .add(
                    new TopicProduceResponse()
                        .setName(topic.name())
                        .setTopicId(topic.topicId())
                        .setPartitionResponses(
                            topic.partitionData().stream()
                                .map(partition ->
                                    new PartitionProduceResponse().setIndex(partition.index()))
                                .toList())));
    return reply;
  }
}
