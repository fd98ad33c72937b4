#pragma once

#include <span>
#include <string_view>

#include "util/reflect.hpp"
#include "util/text.hpp"

/// The table credentials, which explains these kinds, and what a secret's name and value look like.
namespace doctor::knowledge {

BOOST_DEFINE_ENUM_CLASS(CredentialWord, name_ending, name_part, last_part, header, no_secret,
                        harmless, scheme, token_start, random_after, url_path, program,
                        reads_secret)

struct CredentialRow {
  CredentialWord kind = CredentialWord::name_ending;
  Strings words;
};
BOOST_DESCRIBE_STRUCT(CredentialRow, (), (kind, words))

std::span<const CredentialRow> credential_rows();
const Strings& credential_words(CredentialWord kind);

/// `maybe`: an everyday word, such as "key".
enum class NameOfSecret { no, maybe, yes, header };
NameOfSecret name_of_secret(std::string_view name);

/// Whether it has that many letters and digits in a row, which are neither a word nor a number.
bool looks_random(std::string_view text, std::size_t shortest_run);
/// A path, a reference to a variable, a word such as "false", or what is hidden already.
bool is_harmless_value(std::string_view value);

}  // namespace doctor::knowledge
