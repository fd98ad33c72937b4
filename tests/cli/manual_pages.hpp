#pragma once

#include <span>

#include "os/files.hpp"
#include "support/support.hpp"

/// Reads the Markdown of the manual, as far as its tests need.
namespace doctor::testing::manual {

inline Strings pages_in(const std::string& folder) {
  return os::real_files().matching(source_path(folder), "*.md");
}

/// The pages that people write for users.
inline Strings pages() {
  Strings all = pages_in("docs");
  append(all, {source_path("README.md"), source_path("CONTRIBUTING.md")});
  return all;
}

/// A fenced block, and the prose above it. A page's last one has prose only.
struct Block {
  std::string prose;
  std::string language;
  std::string text;
};

inline std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks(1);
  std::string fence;
  for (const std::string& line : split(file_text(page), '\n')) {
    if (fence.empty() && line.starts_with("```")) {
      fence = line.substr(0, line.find_first_not_of('`'));
      blocks.back().language = line.substr(fence.size());
    } else if (fence.empty()) {
      blocks.back().prose += line + "\n";
    } else if (line == fence) {
      fence.clear();
      blocks.emplace_back();
    } else {
      blocks.back().text += line + "\n";
    }
  }
  CHECK_MESSAGE(fence.empty(), formatted("{} has a block that never ends", page));
  return blocks;
}

/// The anchors that GitHub gives to a page's headings.
inline Strings anchors_of(const std::string& page) {
  Strings anchors;
  std::map<std::string, int> earlier;
  for (const Block& block : blocks_of(page)) {
    for (const std::string_view line : lines_of(block.prose)) {
      if (!line.starts_with('#')) continue;
      std::string anchor = replace_all(lowercase(trim(line, "# ")), " ", "-");
      std::erase_if(anchor, [](char c) { return !is_word_char(c) && c != '-'; });
      const int repeats = earlier[anchor]++;
      anchors.push_back(repeats == 0 ? anchor : formatted("{}-{}", anchor, repeats));
    }
  }
  return anchors;
}

/// The targets of the links that stay in the project.
inline Strings links_of(const std::string& page) {
  Strings links;
  for (const Block& block : blocks_of(page)) {
    for (auto rest = after(block.prose, "]("); !rest.empty(); rest = after(rest, "](")) {
      const std::string_view target = before(rest, ")");
      if (!contains_any(target, {" ", "://"})) links.emplace_back(target);
    }
  }
  return links;
}

/// A line of `...` among the shown ones stands for any number of real ones.
inline bool lines_match(std::span<const std::string> shown, std::span<const std::string> real) {
  if (shown.empty()) return real.empty();
  if (trim(shown.front()) == "...") {
    return lines_match(shown.subspan(1), real) ||
           (!real.empty() && lines_match(shown, real.subspan(1)));
  }
  return !real.empty() && shown.front() == real.front() &&
         lines_match(shown.subspan(1), real.subspan(1));
}

}  // namespace doctor::testing::manual
