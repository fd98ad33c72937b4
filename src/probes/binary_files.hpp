#pragma once

#include <string>
#include <vector>

#include "formats/binary.hpp"
#include "model/facts/linkage.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

struct Examined {
  std::string path;
  formats::Binary binary;
  std::optional<Linkage> linkage;  ///< Only for a file that this machine's loader could load.
  std::string unread;  ///< Why this file of a folder could not be read. It may hold GPU code.
};

/// One result for a file or a wheel; for a folder, one for each file with GPU code or CUDA
/// libraries. Nothing is executed or loaded. Throws InputError, naming the file and the cause.
std::vector<Examined> examine_path(const Context&, const Platform&, const std::string& path);

}  // namespace doctor::probes
