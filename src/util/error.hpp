#pragma once

#include <stdexcept>

namespace doctor {

/// Wrong usage, or a file that can't be read or written. The message names the cause; the exit code
/// is 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace doctor
