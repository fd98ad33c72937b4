#pragma once

#include <string>
#include <string_view>

namespace doctor {

/// Whether a line is the last of a Python traceback, such as "KeyError: 'a'".
bool is_exception_line(std::string_view line);
/// The line of a program's output that tells the most about why it failed. Empty for no output.
std::string error_line(std::string_view output);
/// The same without its numbers and paths, which differ from one run to the next.
std::string error_gist(std::string_view output);

}  // namespace doctor
