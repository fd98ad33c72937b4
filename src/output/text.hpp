#pragma once

#include <string>

#include "model/report.hpp"
#include "output/page.hpp"

namespace doctor::output {

std::string as_text(const Report& report, const TextStyle& style);
std::string files_as_text(const std::vector<InspectedFile>& files, const TextStyle& style);
std::string differences_as_text(const std::vector<Difference>& differences, const TextStyle& style);

}  // namespace doctor::output
