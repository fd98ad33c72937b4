#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <string>

namespace doctor::testing {

std::string whole_path(const std::string& path);
std::string source_path(const std::string& relative) {
  return whole_path(DOCTOR_SOURCE_DIR "/" + relative);
}
std::string build_path(const std::string& relative) {
  return whole_path(DOCTOR_BUILD_DIR "/" + relative);
}

}  // namespace doctor::testing
