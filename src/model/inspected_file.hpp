#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/reflect.hpp"
#include "util/text.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

BOOST_DEFINE_ENUM_CLASS(CodeVerdict, native, jit, partial, none, no_gpu_code)

struct TargetCount {
  Keyword target;  ///< "sm_90a", "compute_90"
  int count = 0;
};
BOOST_DESCRIBE_STRUCT(TargetCount, (), (target, count))

struct NeededLibrary {
  std::string name;
  std::string path;  ///< Empty where the loader would not find it.
};
BOOST_DESCRIBE_STRUCT(NeededLibrary, (), (name, path))

/// Something that may hold GPU code, and was not read.
struct UnreadPart {
  std::string path;
  std::string reason;
};
BOOST_DESCRIBE_STRUCT(UnreadPart, (), (path, reason))

struct InspectedFile {
  std::string path;
  std::string format;
  Strings cubins;
  Strings ptx;
  Strings ptx_versions;
  std::vector<TargetCount> counts;
  Strings needs;
  std::vector<NeededLibrary> libraries;
  std::string judged_for;  ///< The GPU that the verdict is about; empty where none is known.
  std::optional<CodeVerdict> verdict;
  std::string reason;
  std::vector<UnreadPart> unread;  ///< The file itself, or parts of it.
  Strings members_without_code;    ///< Of a wheel: those with kernels, but none for that GPU.
};
BOOST_DESCRIBE_STRUCT(InspectedFile, (),
                      (path, format, cubins, ptx, ptx_versions, counts, needs, libraries,
                       judged_for, verdict, reason, unread, members_without_code))

}  // namespace doctor
