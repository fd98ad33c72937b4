#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"
#include "output/page.hpp"

namespace doctor::output {

std::string as_text(const Report& report, const TextStyle& style);
std::string files_as_text(const std::vector<InspectedFile>& files, const TextStyle& style);

}  // namespace doctor::output
