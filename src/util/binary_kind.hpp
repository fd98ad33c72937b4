#pragma once

#include <string>

#include "util/format.hpp"
#include "util/reflect.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

/// What a file's own header says it runs on. `bits` is 0 for a script or a file that could not be
/// read.
struct BinaryKind {
  int bits = 0;
  Keyword cpu;

  bool known() const { return bits != 0; }
  bool differs_from(const BinaryKind& other) const {
    return known() && other.known() && (bits != other.bits || cpu != other.cpu);
  }
  std::string str() const { return formatted("{}-bit {}", bits, cpu); }
};
BOOST_DESCRIBE_STRUCT(BinaryKind, (), (bits, cpu))

}  // namespace doctor
