#pragma once

#include <string>
#include <string_view>

namespace doctor {

/// The length of the well-formed UTF-8 character that starts the text, or 0.
std::size_t utf8_length(std::string_view text);
void append_utf8(std::string& text, char32_t code);
/// Replaces each byte that is not UTF-8 by U+FFFD.
std::string valid_utf8(std::string_view text);
/// Whether the character at the start of the text could steer a terminal or reorder a line, or is
/// not UTF-8.
bool starts_unprintable(std::string_view text);
/// The length of the sequence, such as a colour's, whose escape key starts the text.
std::size_t terminal_sequence_length(std::string_view text);
/// Spells such characters as \xNN, so that text from a machine or a report stays text.
std::string printable_text(std::string_view text);

/// Carries any bytes through JSON: each that is not UTF-8 becomes a private-use character, U+EF80
/// to U+EFFF.
std::string escape_bytes(std::string_view bytes);
std::string unescape_bytes(std::string_view text);

}  // namespace doctor
