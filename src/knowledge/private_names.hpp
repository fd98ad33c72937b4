#pragma once

#include <string_view>

#include "model/private_text.hpp"
#include "util/reflect.hpp"

/// The tables private-names and plain-words.
namespace doctor::knowledge {

/// Adds the users and hosts that the lines name, as in a home folder, a prompt or syslog.
void learn_names(std::string_view text, PrivateText& names);

BOOST_DEFINE_ENUM_CLASS(PlainWord, nobody, everyday, holds_users, holds_software, before_user,
                        before_host)

/// In either case.
bool is_plain_word(PlainWord kind, std::string_view word);

}  // namespace doctor::knowledge
