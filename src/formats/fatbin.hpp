#pragma once

#include <map>
#include <string>
#include <string_view>

#include "formats/bytes.hpp"
#include "util/gpu_code.hpp"

namespace doctor::formats {

class CodeTally {
 public:
  void add(std::vector<CodeTarget> fatbin, int count = 1);
  GpuCode code() const;

 private:
  std::map<std::vector<CodeTarget>, int> counts_;
};

bool starts_with_fatbin(std::string_view bytes);
/// Reads the headers of a run of fatbins, which are never compressed. Throws FormatError.
void tally_fatbins(std::string_view bytes, const Peek& peek, CodeTally& tally);

/// Finds the fatbins that lie among other data, where a program loads them by itself.
void tally_scattered_fatbins(std::string_view bytes, const Peek& peek, CodeTally& tally);

}  // namespace doctor::formats
