package dev.tailrace.statement;

import dev.tailrace.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// The statements with which SQL Server sets up change event streaming.
record SqlServerGrammar(Cursor in) {
  /// Whether one starts here that cannot be the middle of a statement of PostgreSQL's.
  static boolean surelyStarts(Cursor in) {
    return in.at("BEGIN", "TRY")
        || in.at("DECLARE", "@")
        || setsSecret(in)
        || in.at("DROP", "DATABASE", "SCOPED")
        || in.at("PRINT", "ERROR_MESSAGE", "(")
        || (in.at("PRINT") && in.peekSecond().kind() == Token.Kind.STRING)
        || ((in.at("EXEC") || in.at("EXECUTE")) && namesProcedure(in.peekSecond()));
  }

  /// Whether what follows may hold a secret.
  static boolean holdsSecret(Cursor in) {
    return setsSecret(in) || in.at(Procedure.SP_CREATE_EVENT_STREAM_GROUP.name());
  }

  private static boolean setsSecret(Cursor in) {
    return in.at("CREATE", "MASTER", "KEY")
        || in.at("CREATE", "DATABASE", "SCOPED")
        || in.at("ALTER", "DATABASE", "SCOPED");
  }

  /// Reads nothing unless one of them starts here.
  Optional<Statement> statement() {
    Statement statement = read();
    // A forgotten comma must not make the rest, which may be a secret, a statement of its own.
    if (statement != null
        && !NativeText.atEnd(in)
        && !(in.peek().startsLine()
            && in.peek().kind() == Token.Kind.WORD
            && !in.peekSecond().is("="))) {
      throw in.expected("\",\" or the end of the statement");
    }
    return Optional.ofNullable(statement);
  }

  private @Nullable Statement read() {
    if (in.at("EXEC") || (in.at("EXECUTE") && namesProcedure(in.peekSecond()))) {
      in.take();
      return call();
    }
    if (in.peek().kind() == Token.Kind.WORD && namesProcedure(in.peek())) {
      return call();
    }
    if (in.accept("PRINT")) {
      return print();
    }
    if (in.accept("USE")) {
      return new Statement.Use(in.identifier("a database's name"));
    }
    if (in.at("DECLARE", "@")) {
      return declare();
    }
    if (in.accept("CREATE", "MASTER")) {
      in.expect("KEY");
      if (in.accept("ENCRYPTION")) {
        in.expect("BY", "PASSWORD", "=");
        in.string();
      }
      return new Statement.CreateMasterKey();
    }
    if (in.at("ALTER", "MASTER") || in.at("OPEN", "MASTER")) {
      throw in.refused(
          "The master key is the service's TAILRACE_MASTER_KEY, which no statement opens or alters.");
    }
    if (in.at("CREATE", "CREDENTIAL")) {
      throw in.expected("CREATE DATABASE SCOPED CREDENTIAL");
    }
    if (in.accept("ALTER", "DATABASE", "SCOPED", "CONFIGURATION")) {
      in.expect("SET", "PREVIEW_FEATURES", "=", "ON");
      return new Statement.Ignored("ALTER DATABASE");
    }
    for (String verb : List.of("CREATE", "ALTER", "DROP")) {
      if (in.accept(verb, "DATABASE", "SCOPED")) {
        in.expect("CREDENTIAL");
        String name = in.identifier("a credential's name");
        return verb.equals("DROP")
            ? new Statement.DropCredential(name)
            : new Statement.PutCredential(name, credential(), verb.equals("ALTER"));
      }
    }
    return null;
  }

  private static boolean namesProcedure(Token token) {
    return token.is("SYS") || token.is("[") || Procedure.named(token.value()).isPresent();
  }

  private Settings credential() {
    var value = new Options();
    in.expect("WITH", "IDENTITY", "=");
    value.put("identity", in.peek(), in.string());
    if (in.accept(",")) {
      in.expect("SECRET", "=");
      value.put("secret", in.peek(), in.string());
    }
    return value.settings();
  }

  private Statement print() {
    var parts = new ArrayList<Optional<String>>();
    do {
      if (in.accept("ERROR_MESSAGE", "(", ")")) {
        parts.add(Optional.empty());
      } else if (in.peek().kind() == Token.Kind.STRING || in.peek().kind() == Token.Kind.NUMBER) {
        parts.add(Optional.of(in.take().value()));
      } else {
        throw in.expected("a string or ERROR_MESSAGE()");
      }
    } while (in.accept("+"));
    return new Statement.Print(parts);
  }

  private Statement declare() {
    in.take();
    do {
      in.expect("@");
      in.identifier("a variable's name");
      in.accept("AS");
      in.name("a type");
      if (in.accept("(")) {
        NativeText.expression(in, ")");
        in.expect(")");
      }
      // To PostgreSQL, a later @x is the absolute value of a column x.
      if (in.at("=")) {
        throw in.refused(
            "Variables hold no values here. Write the value where the variable is used.");
      }
    } while (in.accept(","));
    return new Statement.Ignored("DECLARE");
  }

  private Statement call() {
    Token first = in.peek();
    String name = in.identifier("a procedure's name");
    if (name.equalsIgnoreCase("sys") && in.accept(".")) {
      name = in.identifier("a procedure's name");
    }
    Procedure procedure =
        Procedure.named(name)
            .orElseThrow(() ->
                new SyntaxError(
                    "Expected one of the procedures " + Procedure.names() + ".", first));
    var arguments = new Options();
    if (!NativeText.atEnd(in) && !(in.peek().startsLine() && in.peek().kind() == Token.Kind.WORD)) {
      int position = 0;
      boolean named = false;
      do {
        Token place = in.peek();
        named |= in.at("@");
        if (!named && position == procedure.positional.size()) {
          throw in.expected("at most %d arguments without names".formatted(position));
        }
        arguments.put(
            named ? parameter(procedure) : procedure.positional.get(position++), place, argument());
      } while (in.accept(","));
    }
    return new Statement.Call(procedure, arguments.settings());
  }

  private String parameter(Procedure procedure) {
    Token place = in.peek();
    if (!in.accept("@")) {
      throw in.expected("@name = value, as for the argument before");
    }
    String parameter =
        procedure
            .parameter("@" + in.identifier("a parameter's name"))
            .orElseThrow(() ->
                new SyntaxError(
                    "Expected one of the parameters " + procedure.parameters() + ".", place));
    in.expect("=");
    return parameter;
  }

  private @Nullable String argument() {
    if (in.accept("NULL") || in.accept("DEFAULT")) {
      return null;
    }
    if (in.peek().kind() == Token.Kind.STRING) {
      return in.string();
    }
    return in.peek().kind() == Token.Kind.NUMBER || in.at("-")
        ? in.number()
        : in.identifier("a string, a number or NULL");
  }
}
