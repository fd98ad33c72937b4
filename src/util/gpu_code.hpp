#pragma once

#include <compare>
#include <string>
#include <vector>

#include "util/format.hpp"
#include "util/version.hpp"

namespace doctor {

struct CodeTarget {
  bool ptx = false;
  int sm = 0;
  std::string variant;  ///< "a" runs on that one capability only; "f" on its family; empty is the
                        ///< plain form.
  Version isa;          ///< For PTX.

  std::string str() const { return formatted("{}_{}{}", ptx ? "compute" : "sm", sm, variant); }
  bool operator==(const CodeTarget&) const = default;
  bool operator<(const CodeTarget& other) const {
    return std::tie(ptx, sm, variant, isa) <
           std::tie(other.ptx, other.sm, other.variant, other.isa);
  }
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
