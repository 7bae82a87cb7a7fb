package dev.tailrace.testing;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/// Variables under which AWS's libraries know no address and no identity but a test's.
public final class AwsEnvironment {
  private AwsEnvironment() {}

  public static Map<String, String> with(Map<String, String> identity) {
    String empty = Machine.write(Machine.folder("aws").resolve("empty"), "").toString();
    var all =
        new HashMap<>(
            Map.of(
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "AWS_REGION",
                MskIamModule.REGION,
                "AWS_CONFIG_FILE",
                empty,
                "AWS_SHARED_CREDENTIALS_FILE",
                empty));
    Stream.of(
            "ACCESS_KEY_ID",
            "SECRET_ACCESS_KEY",
            "SESSION_TOKEN",
            "CONTAINER_CREDENTIALS_RELATIVE_URI",
            "CONTAINER_CREDENTIALS_FULL_URI")
        .forEach(name -> all.put("AWS_" + name, ""));
    all.putAll(identity);
    return all;
  }
}
