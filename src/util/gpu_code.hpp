#pragma once

#include <compare>
#include <string>
#include <vector>

#include "util/format.hpp"
#include "util/version.hpp"

namespace doctor {

struct CodeTarget {
  static constexpr bool omits_defaults = true;
  bool ptx = false;
  int sm = 0;
  /// "a" runs on that one capability only; "f" on its family; empty is the plain form.
  std::string variant;
  Version isa;  ///< For PTX.

  std::string str() const { return formatted("{}_{}{}", ptx ? "compute" : "sm", sm, variant); }
  auto operator<=>(const CodeTarget&) const = default;
};
BOOST_DESCRIBE_STRUCT(CodeTarget, (), (ptx, sm, variant, isa))

/// A fatbin holds one source file's kernels, once for each target. This stands for all with the
/// same targets.
struct FatbinGroup {
  std::vector<CodeTarget> targets;
  int count = 0;
};
BOOST_DESCRIBE_STRUCT(FatbinGroup, (), (targets, count))

using GpuCode = std::vector<FatbinGroup>;

}  // namespace doctor
