package dev.tailrace.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.source.relay.RowText;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.function.Supplier;

/// One of the server's character sets.
///
/// @param maxBytes of one character
record Text(String name, int maxBytes, Converter converter) {
  interface Converter {
    /// Returns false if some bytes stand for nothing in Unicode.
    boolean toUtf8(byte[] bytes, int start, int length, RowText out);
  }

  static final Text BINARY =
      new Text(
          "binary",
          1,
          (bytes, start, length, out) -> {
            out.hex(bytes, start, length);
            return true;
          });

  private static final Map<String, String> IN_JAVA =
      Map.ofEntries(
          Map.entry("ucs2", "UTF-16BE"),
          Map.entry("utf16", "UTF-16BE"),
          Map.entry("utf16le", "UTF-16LE"),
          Map.entry("utf32", "UTF-32BE"),
          Map.entry("big5", "Big5"),
          Map.entry("gb2312", "GB2312"),
          Map.entry("gbk", "GBK"),
          Map.entry("gb18030", "GB18030"),
          Map.entry("sjis", "Shift_JIS"),
          Map.entry("cp932", "windows-31j"),
          Map.entry("ujis", "EUC-JP"),
          Map.entry("eucjpms", "x-eucJP-Open"),
          Map.entry("euckr", "x-windows-949"));

  /// @param characters gives what the server makes of each byte, with `?` for one that means
  ///   nothing
  static Text named(String name, int maxBytes, Supplier<String> characters) {
    if (name.equals(BINARY.name)) {
      return BINARY;
    }
    if (name.startsWith("utf8")) {
      return new Text(name, maxBytes, Text::copy);
    }
    return new Text(
        name,
        maxBytes,
        maxBytes == 1
            ? byTable(characters.get())
            : byJava(Charset.forName(IN_JAVA.getOrDefault(name, name))));
  }

  /// The server also takes surrogates, which are not UTF-8.
  private static boolean copy(byte[] bytes, int start, int length, RowText out) {
    for (int at = start; at < start + length - 1; at++) {
      if (bytes[at] == (byte) 0xed && (bytes[at + 1] & 0xff) >= 0xa0) {
        return false;
      }
    }
    out.add(bytes, start, length);
    return true;
  }

  private static Converter byTable(String characters) {
    byte[][] table =
        characters
            .chars()
            .mapToObj(each -> Character.toString(each).getBytes(UTF_8))
            .toArray(byte[][]::new);
    return (bytes, start, length, out) -> {
      for (int at = start; at < start + length; at++) {
        byte[] character = table[bytes[at] & 0xff];
        if (character[0] == '?' && bytes[at] != '?') {
          return false;
        }
        out.add(character, 0, character.length);
      }
      return true;
    };
  }

  private static Converter byJava(Charset charset) {
    return (bytes, start, length, out) -> {
      try {
        out.add(charset.newDecoder().decode(ByteBuffer.wrap(bytes, start, length)).toString());
        return true;
      } catch (CharacterCodingException _) {
        return false;
      }
    };
  }
}
