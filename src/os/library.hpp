#pragma once

#include <string>

#include "util/observed.hpp"

namespace doctor::os {

/// A shared library, loaded for the rest of the process's life. Only workers load any.
class Library {
 public:
  static Observed<Library> load(const std::string& name_or_path);

  /// Null where the library does not export it.
  void* symbol(const char* name) const;
  std::string path() const;

 private:
  explicit Library(void* handle) : handle_(handle) {}
  void* handle_;
};

}  // namespace doctor::os
