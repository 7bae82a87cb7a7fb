package dev.tailrace.statement;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;

/// `CREATE STREAM`, from after its name.
record StreamGrammar(Cursor in, Options options) {
  Statement create() {
    if (in.at("COPY")) {
      copyGrants();
    }
    in.expect("ON");
    if (in.at("VIEW")) {
      throw in.refused(
          "Expected TABLE: a stream cannot be on a view. Make a stream on each of the view's tables.");
    }
    in.expect("TABLE");
    options.put("table", in.peek(), in.name("a table's name"));
    Map<String, String> moments = null;
    while (!NativeText.atEnd(in)) {
      if (in.at("AT") || in.at("BEFORE")) {
        if (moments != null) {
          throw in.expected("only one AT or BEFORE");
        }
        moments = moment();
      } else {
        option();
      }
    }
    return new Statement.CreateStream(options.settings(), requireNonNullElse(moments, Map.of()));
  }

  private void option() {
    Token option = in.peek();
    if (in.at("COPY")) {
      copyGrants();
    } else if (in.accept("APPEND_ONLY") || in.accept("SHOW_INITIAL_ROWS")) {
      in.expect("=");
      options.put(Options.keyOf(option), option, Boolean.toString(in.flag()));
    } else if (in.accept("STALE_AFTER") || in.accept("COMMENT")) {
      in.expect("=");
      options.put(Options.keyOf(option), option, in.string());
    } else if (in.at("INSERT_ONLY")) {
      throw in.refused("INSERT_ONLY is for Snowflake's external tables. Use APPEND_ONLY = TRUE.");
    } else {
      throw in.expected(
          "AT, BEFORE, APPEND_ONLY, SHOW_INITIAL_ROWS, STALE_AFTER, COMMENT, COPY GRANTS or \";\"");
    }
  }

  private void copyGrants() {
    options.put("copy-grants", in.peek(), "true");
    in.expect("COPY", "GRANTS");
  }

  private Map<String, String> moment() {
    Token side = in.take();
    in.expect("(");
    if (in.at("STATEMENT")) {
      throw in.refused("PostgreSQL's statements have no ids. Use TIMESTAMP, OFFSET or STREAM.");
    }
    if (!in.at("TIMESTAMP") && !in.at("OFFSET") && !(in.at("STREAM") && side.is("AT"))) {
      throw in.expected(side.is("AT") ? "TIMESTAMP, OFFSET or STREAM" : "TIMESTAMP or OFFSET");
    }
    Token kind = in.take();
    if (!in.accept("=", ">")) {
      throw in.expected("\"=>\"");
    }
    if (kind.is("STREAM")) {
      options.put("at-stream", kind, in.string());
      in.expect(")");
      return Map.of();
    }
    String expression = NativeText.expression(in, ")");
    in.expect(")");
    return Map.of(
        Options.keyOf(side) + "-timestamp",
        kind.is("OFFSET") ? "now() + (" + expression + ") * interval '1 second'" : expression);
  }
}
