#pragma once

#include <set>
#include <string>

#include "util/text.hpp"

namespace doctor {

/// What is known to be private, so that it can be hidden where nothing around it says so.
/// It is never saved.
struct PrivateText {
  std::set<std::string> users;
  std::set<std::string> hosts;
  Strings secrets;
};

}  // namespace doctor
