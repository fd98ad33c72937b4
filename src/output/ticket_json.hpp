#pragma once

#include <optional>
#include <string>

#include "model/left_out.hpp"

/// The report as a ticket holds it.
namespace doctor::output {

/// None where something would be lost within `room` bytes.
std::optional<std::string> whole_ticket_json(const Report& report, std::size_t room);

struct FittedJson {
  std::string text;
  LeftOut left_out;
};

/// The most useful parts that fit in `room` bytes, which must be 40,000 or more.
FittedJson fitted_ticket_json(const Report& report, std::size_t room);

}  // namespace doctor::output
