#pragma once

#include <array>
#include <string>
#include <string_view>

#include "model/report.hpp"

/// What a report lost so that it would fit in a ticket. Its writer and its readers agree here.
namespace doctor {

/// Counts by field: "facts.trials", "findings.evidence", "files".
using LeftOut = decltype(Report::left_out)::value_type;

/// The facts that `diff` compares. A ticket keeps them longest.
inline constexpr std::array<std::string_view, 11> compared_facts{
    "driver_library", "kernel_module", "driver_api",  "pci_bus",         "device_nodes", "platform",
    "toolkits",       "host_compiler", "interpreter", "python_packages", "session"};

/// The start of a text that is well over `limit` bytes, and a mark. The mark is a syntax error to
/// a shell, so a command that the text quotes can't run in part.
std::string cut_short(std::string_view text, std::size_t limit);
bool is_cut_short(std::string_view text);

/// What the report lost of this field and of the fields in it.
LeftOut left_out_of(const Report& report, std::string_view field);
/// "trials of fixes (2), 1 fact (python_imports)"
std::string left_out_words(const LeftOut& left_out);
/// Says what is left out and how to get it.
std::string left_out_remark(const LeftOut& left_out);

inline constexpr std::string_view how_to_get_all =
    "To get everything, run the command again with -o report.json, and attach that file.";

}  // namespace doctor
