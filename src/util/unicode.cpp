#include "util/unicode.hpp"

#include <boost/nowide/utf/utf.hpp>
#include <iterator>

#include "util/format.hpp"

namespace doctor {
namespace {

constexpr char32_t escaped_byte_base = 0xEF00;

using Utf8 = boost::nowide::utf::utf_traits<char>;

// Not a valid code where the text does not start with UTF-8.
char32_t first_code(std::string_view text) {
  auto next = text.begin();
  return Utf8::decode(next, text.end());
}

bool starts_with_escaped_byte(std::string_view text) {
  return (first_code(text) & ~char32_t{0x7F}) == escaped_byte_base + 0x80;
}

// Copies the text a character at a time; where `is_special` holds, one byte goes through `spell`
// instead.
template <class Test, class Spell>
std::string respelled(std::string_view text, Test is_special, Spell spell) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    std::size_t length = 1;
    if (is_special(text)) {
      spell(result, static_cast<unsigned char>(text[0]));
    } else {
      length = utf8_length(text);
      result.append(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace

std::size_t utf8_length(std::string_view text) {
  const char32_t code = first_code(text);
  if (!boost::nowide::utf::is_valid_codepoint(code)) return 0;
  return static_cast<std::size_t>(Utf8::width(code));
}

void append_utf8(std::string& text, char32_t code) { Utf8::encode(code, std::back_inserter(text)); }

std::string valid_utf8(std::string_view text) {
  return respelled(
      text, [](std::string_view rest) { return utf8_length(rest) == 0; },
      [](std::string& out, unsigned) { append_utf8(out, 0xFFFD); });
}

bool starts_unprintable(std::string_view text) {
  if (utf8_length(text) == 0) return true;
  const char32_t code = first_code(text);
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::size_t terminal_sequence_length(std::string_view text) {
  constexpr std::size_t longest_escape = 256;
  const std::size_t limit = std::min(text.size(), longest_escape);
  if (limit < 2) return limit;
  std::size_t end = 2;
  if (text[1] == '[') {
    while (end < limit && text[end] >= ' ' && text[end] < '@') ++end;
    if (end < limit && text[end] >= '@') ++end;
    return end;
  }
  if (text[1] == ']') {
    while (end < limit && text[end] != '\a' && text[end] != '\x1b' && text[end] != '\n') ++end;
    if (end < limit && text[end] == '\a') ++end;
    return end;
  }
  if (text[1] == '(') return std::min<std::size_t>(3, limit);
  if (text[1] == '\\') return 2;
  return 1;
}

std::string printable_text(std::string_view text) {
  return respelled(text, starts_unprintable, [](std::string& out, unsigned byte) {
    out += byte == '\t' ? " " : formatted("\\x{:02x}", byte);
  });
}

std::string escape_bytes(std::string_view bytes) {
  return respelled(
      bytes,
      [](std::string_view rest) {
        return utf8_length(rest) == 0 || starts_with_escaped_byte(rest);
      },
      [](std::string& out, unsigned byte) { append_utf8(out, escaped_byte_base + byte); });
}

std::string unescape_bytes(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  while (!text.empty()) {
    if (text[0] == '\xEE' && starts_with_escaped_byte(text)) {
      bytes += static_cast<char>(first_code(text) - escaped_byte_base);
      text.remove_prefix(3);
    } else {
      bytes += text[0];
      text.remove_prefix(1);
    }
  }
  return bytes;
}

}  // namespace doctor
