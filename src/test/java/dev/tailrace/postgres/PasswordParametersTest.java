package dev.tailrace.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.testing.Machine;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PasswordParametersTest {
  @ParameterizedTest
  @CsvSource({
    "shop.abc.eu-west-1.rds.amazonaws.com, eu-west-1",
    "shop.cluster-abc.us-gov-east-1.rds.amazonaws.com, us-gov-east-1",
    "shop.abc.rds.cn-north-1.amazonaws.com.cn, cn-north-1"
  })
  void findsTheRegionInTheHostsName(String host, String region) {
    assertThat(PasswordParameters.read(Map.of("auth", "rds-iam"), host, true))
        .isEqualTo(new Password.RdsIam(region));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          auth=rds-iam&aws_region=eu-west-1                                | needs sslmode=verify-full
          auth=entra-managed-identity&sslmode=prefer                       | needs sslmode=verify-full
          auth=rds-iam&sslmode=require                                     | or a region such as
          auth=rds-iam&password=hunter2                                    | password does not apply to auth=rds-iam
          auth=hunter2                                                     | auth must be password, rds-iam
          tenant=shop                                                      | tenant does not apply to auth=password
          auth=entra-client-secret&password=hunter2                        | needs tenant, client_id
          auth=entra-managed-identity&token_endpoint=http://example.test:1 | a server on loopback
          password=hunter2&password_file=pom.xml                           | not both
          password_file=absent                                             | cannot be read
          sslrootcert=system&sslmode=require                               | needs sslmode=verify-full
          """)
  void refusesWhatCannotWork(String query, String message) {
    assertThatThrownBy(() -> PostgresUrl.parse("postgresql://cdc@db/shop?" + query))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aLesserLoginDoesNotGetTheUrlsPassword(@TempDir Path folder) {
    var url =
        PostgresUrl.parse(
            "postgresql://cdc@db/shop?password_file="
                + Machine.write(folder.resolve("password"), "greater\n"));
    assertThat(url.connectOptions(0).getPassword()).isEqualTo("greater");
    assertThat(
            url.withLogin(() -> new Credential("analyst", "lesser"))
                .connectOptions(0)
                .getPassword())
        .isEqualTo("lesser");
  }
}
