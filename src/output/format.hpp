#pragma once

#include <string_view>

#include "util/reflect.hpp"

namespace doctor::output {

BOOST_DEFINE_ENUM_CLASS(Format, text, json, markdown, nagios, npd, prometheus, junit, html, csv)

/// The format that the file's extension stands for; text for any other.
Format format_of_file(std::string_view path);

}  // namespace doctor::output
