package dev.tailrace.postgres;

import dev.tailrace.change.SecretFile;
import dev.tailrace.cloud.RdsTokens;
import dev.tailrace.cloud.RenewedToken;
import java.nio.file.Path;

/// A password that is not in the URL, and is asked for at each new connection. A connection that is
/// open outlives its password.
sealed interface Password {
  /// May wait, so it is not for event loops.
  String at(String host, int port, String user);

  /// What to check when the server turns it down.
  String mend();

  record InFile(Path file) implements Password {
    String read() {
      return SecretFile.read(file, "the URL's password_file");
    }

    @Override
    public String at(String host, int port, String user) {
      return read();
    }

    @Override
    public String mend() {
      return "Check the URL's user, the password in " + file + ", and pg_hba.conf.";
    }
  }

  record RdsIam(String region) implements Password {
    @Override
    public String at(String host, int port, String user) {
      return RdsTokens.fresh(host, port, user, region);
    }

    @Override
    public String mend() {
      return "Check that IAM authentication is on, that the URL's user has the role rds_iam, and that the IAM policy allows it rds-db:connect.";
    }
  }

  record Entra(RenewedToken token) implements Password {
    @Override
    public String at(String host, int port, String user) {
      return token.value();
    }

    @Override
    public String mend() {
      return "Check that Entra authentication is on, and that the URL's user is the role of that identity.";
    }
  }
}
