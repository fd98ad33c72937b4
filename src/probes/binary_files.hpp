#pragma once

#include <string>
#include <vector>

#include "formats/found_files.hpp"
#include "model/facts/linkage.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

struct Examined : formats::FoundFile {
  std::optional<Linkage> linkage;  ///< Only for a file that this machine's loader could load.
};

struct ExaminedPath {
  std::vector<Examined> files;  ///< Never empty.
  /// "can't read ...", where the path is bad input: it is absent, of another kind, or so damaged
  /// that it showed no GPU code.
  std::string refusal;
};

/// One result for a binary or a wheel. For a folder or another archive, one for each file with GPU
/// code or CUDA libraries, and for each that was not read. Nothing is executed or loaded.
ExaminedPath examine_path(const Context&, const Platform&, const std::string& path);

}  // namespace doctor::probes
