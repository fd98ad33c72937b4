#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace doctor {

using Strings = std::vector<std::string>;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_alphanumeric(char c) { return is_digit(c) || is_letter(c); }
constexpr bool is_word_char(char c) { return is_alphanumeric(c) || c == '_'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
}

bool contains(std::string_view text, std::string_view part);
bool contains(std::string_view text, char c);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices);
bool all_digits(std::string_view text);

std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");
/// What follows the first `marker`; empty where there is none.
std::string_view after(std::string_view text, std::string_view marker);
/// What precedes the first `marker`; everything where there is none.
std::string_view before(std::string_view text, std::string_view marker);
/// The text, or `fallback` where it is empty.
std::string or_else(std::string_view text, std::string_view fallback);
/// Empty where the name has no value.
std::string value_in(const std::map<std::string, std::string>& values, const std::string& name);
std::string lowercase(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// Cuts the middle out of a text that is longer than `limit`.
std::string shortened(std::string_view text, std::size_t limit);
/// Adds to the text, of which only the last `limit` bytes are kept.
void add_keeping_end(std::string& text, std::string_view more, std::size_t limit);

/// Keeps empty parts; an empty text has none.
Strings split(std::string_view text, char separator);
std::vector<std::string_view> lines_of(std::string_view text);
/// Splits at white space, keeping what is in double quotes together.
Strings words_of(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
/// The first line that holds one of the parts, trimmed.
std::string line_with(std::string_view text, std::initializer_list<std::string_view> parts);
/// The value in the first line of the form "key<separator>value", without quotes.
std::string value_of_key(std::string_view text, std::string_view key, char separator);

/// The integer that the text starts with, after any white space.
std::optional<std::int64_t> leading_number(std::string_view text, int base = 10);
std::optional<int> leading_int(std::string_view text, int base = 10);

/// "1 GPU", "2 GPUs".
std::string counted(std::size_t count, std::string_view noun);
std::string byte_size(std::uint64_t bytes);
/// "; did you mean X?" where one of the choices is close, else empty.
std::string suggestion(std::string_view word, const Strings& choices);

}  // namespace doctor
