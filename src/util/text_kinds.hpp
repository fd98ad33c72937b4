#pragma once

#include <string>
#include <utility>
#include <vector>

/// Text whose type says what redaction does with it. Any other text is searched for names.
namespace doctor {

template <class Kind>
struct TextOf : std::string {
  using std::string::string;
  TextOf(std::string text) : std::string(std::move(text)) {}
};

/// A word from a list that names nobody, such as an id, a CPU or a driver call. It is kept as it
/// is.
using Keyword = TextOf<struct KeywordKind>;
using Keywords = std::vector<Keyword>;
/// The names of the machine and the user that a report is about. They are replaced whole.
using HostName = TextOf<struct HostNameKind>;
using UserName = TextOf<struct UserNameKind>;
/// A GPU's serial number. It is replaced by a count, so that GPUs can still be told apart.
using Serial = TextOf<struct SerialKind>;

}  // namespace doctor
