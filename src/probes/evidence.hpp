#pragma once

#include <stdexcept>
#include <string>

#include "os/files.hpp"
#include "util/observed.hpp"

/// Reads for facts in which "nothing" is evidence. They give nothing only where the thing is not
/// there. Where they could not look they throw, and the whole fact is then missing for that reason.
namespace doctor::probes {

struct CannotLook : std::runtime_error {
  CannotLook(const std::string& what, const Missing& why)
      : std::runtime_error("can't read " + what + ": " + why.detail), reason(why.reason) {}

  Reason reason;
};

template <class T>
T empty_if_absent(const Observed<T>& seen, const std::string& what) {
  if (!seen && !seen.is(Reason::absent)) throw CannotLook(what, seen.why());
  return seen.value_or({});
}

inline std::string whole_text(const os::Files& files, const std::string& path) {
  constexpr std::size_t limit = 64U << 20;
  std::string text = empty_if_absent(files.read(path, limit + 1), path);
  if (text.size() > limit) {
    throw CannotLook(path, {Reason::failed, "it has over " + byte_size(limit)});
  }
  return text;
}

inline Strings names_in(const os::Files& files, const std::string& folder) {
  Strings names;
  for (const auto& entry : empty_if_absent(files.list(folder), folder)) names.push_back(entry.name);
  return names;
}

}  // namespace doctor::probes
