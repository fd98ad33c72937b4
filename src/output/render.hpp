#pragma once

#include <string>

#include "model/report.hpp"
#include "output/format.hpp"
#include "output/page.hpp"

namespace doctor::output {

/// Not for HTML and CSV, which need a fleet's nodes too.
std::string render(const Report& report, Format format, const TextStyle& style);

}  // namespace doctor::output
