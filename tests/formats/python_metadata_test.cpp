#include "formats/python_metadata.hpp"

#include "support/support.hpp"

namespace doctor::testing {
namespace {

const formats::MarkerValues linux_markers{
    {"python_version", "3.11"}, {"sys_platform", "linux"}, {"platform_machine", "x86_64"}};

TEST_CASE("a marker holds only where it can be read, and is true") {
  for (const char* marker :
       {"", "python_version > '3.9'", "\"linux\" in sys_platform",
        "sys_platform=='win32' or (platform_machine != 'arm' and python_version<'3.12')"}) {
    CHECK_MESSAGE(formats::marker_holds(marker, linux_markers), marker);
  }
  for (const char* marker :
       {"python_version < '3.9'", "platform_release == '5'", "((", "python_version",
        "sys_platform not in 'linux darwin'", "sys_platform == 'linux' x"}) {
    CHECK_MESSAGE(!formats::marker_holds(marker, linux_markers), marker);
  }
  CHECK(!formats::marker_holds(std::string(100000, '('), linux_markers));
}

TEST_CASE("requirements are read for one interpreter, with either line end") {
  const std::string text =
      "Name: a\nRequires-Dist: torch (==2.8.0)\nRequires-Dist: b; sys_platform == 'win32'\n"
      "Requires-Dist: c>1; python_version >= '3.10' and extra == 'And_Cuda'\n\nRequires-Dist: d\n";
  for (const std::string& metadata : {text, replace_all(text, "\n", "\r\n")}) {
    const auto found = formats::read_requirements(metadata, linux_markers);
    CHECK(found.always == Strings{"torch==2.8.0"});
    CHECK(found.by_extra.size() == 1);
    CHECK(found.by_extra.at("and-cuda") == Strings{"c>1"});
  }
}

TEST_CASE("a RECORD gives the binaries and the top packages") {
  const auto record = formats::read_package_record(
      "ns/a/b/__init__.py,sha256=x,1\r\nns/a/__init__.py,sha256=x,1\r\nns/a/x.so,sha256=x,70\r\n"
      "\"ns/a/x,y.so.1.2\",sha256=x,9\r\nns/a/x.so.txt,,\r\nns/a/socket.py,,\r\n");
  CHECK(record.packages == Strings{"ns/a"});
  REQUIRE(record.binaries.size() == 2);
  CHECK(record.binaries[0].size == 70);
  CHECK(record.binaries[1].path == "ns/a/x,y.so.1.2");
}

}  // namespace
}  // namespace doctor::testing
