#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "model/report.hpp"
#include "util/error.hpp"

namespace doctor::output {

class NewerSchemaError : public InputError {
 public:
  using InputError::InputError;
};

nlohmann::ordered_json report_as_json(const Report& report);
std::string report_to_json(const Report& report);
std::string report_to_json_line(const Report& report);
/// Throws InputError, naming the cause, for anything but a report of a schema that this version
/// knows. A fact in a form that this version can't read is "not recorded".
Report report_from_json(std::string_view text);

}  // namespace doctor::output
