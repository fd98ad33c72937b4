#pragma once

#include <random>

#include "util/json.hpp"

namespace doctor::fuzz {

/// Gives about one value in `odds` another of its type. Changed bytes would seldom leave a report
/// that can be read, and so would never reach the checks.
inline void change_values(Json& json, std::mt19937& random, unsigned odds) {
  static const Json numbers{0, -1, 1, 2, 64, 100000, 2147483647, -2147483648LL, 9007199254740991LL};
  static const Json texts{"", " ", "/", "0", "-1", "sm_", "99999999999", "1.2.3.4", "{}", "\n"};
  if (json.is_structured()) {
    for (Json& inside : json) change_values(inside, random, odds);
  }
  if (random() % odds != 0) return;
  if (json.is_number()) {
    json = numbers[random() % numbers.size()];
  } else if (json.is_boolean()) {
    json = !json.get<bool>();
  } else if (json.is_string()) {
    json = texts[random() % texts.size()];
  } else if (json.is_array() && !json.empty() && random() % 2 == 0) {
    json.push_back(Json(json[0]));
  } else {
    json.clear();
  }
}

}  // namespace doctor::fuzz
