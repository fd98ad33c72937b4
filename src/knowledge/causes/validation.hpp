#pragma once

#include "knowledge/causes/files.hpp"

/// What the types of the keys can't tell. A site's files are checked when they are read, and the
/// built-in ones by the tests. These throw InputError: "line 3: ...".
namespace doctor::knowledge::causes {

void validate(const CauseFile& file);
void validate(const LogTable& table);

}  // namespace doctor::knowledge::causes
