#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "model/report.hpp"

/// What the doctor knows of each cause.
namespace doctor::knowledge {

struct CauseChapter {
  std::string title;
  std::vector<ManualPage> pages;
};

/// Every cause's page, as the manual groups them.
std::vector<CauseChapter> cause_chapters();
Strings cause_ids();
/// None for an unknown id.
std::optional<ManualPage> manual_page(std::string_view cause);
/// A fault with a lower number can hide or bring about one with a higher, so it is fixed first.
int fix_order(std::string_view cause);
/// Whether the driver does not start with this fault.
bool stops_driver(std::string_view cause);
/// Whether no variable can bring it about, so that a search for one would be in vain.
bool is_beyond_settings(std::string_view cause);

/// Adds a site's file causes/ID.toml, before any other call here. Throws InputError, which names
/// the file and the line.
void add_site_cause(const std::string& path, std::string_view text);
/// Puts the site's own fixes for each finding's cause first, each only once.
void put_site_fixes_first(std::vector<Finding>& findings);

}  // namespace doctor::knowledge
