#include "knowledge/releases.hpp"
#include "knowledge/targets.hpp"
#include "knowledge/xids.hpp"
#include "support/support.hpp"
#include "util/path.hpp"
#include "util/unicode.hpp"
#include "util/version.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("versions") {
  CHECK(Version::parse("12.10.1") == Version{12, 10});
  CHECK(!Version::parse("x1"));
  CHECK(Version::from_cuda(12040) == Version{12, 4});
  CHECK(dotted_number_in("for x86_64  580.178.04  Release") == "580.178.04");
  CHECK(std::is_lt(compare_dotted("580.95.05", "580.178.04")));
}

TEST_CASE("paths as text") {
  CHECK(path::tidy("/a//b/../c/") == "/a/c");
  CHECK(path::parent("/a") == "/");
  CHECK(path::is_inside("/a/b", "/a/"));
  CHECK(!path::is_inside("/ab", "/a"));
  CHECK(path::name(R"(/a/b\c)") == R"(b\c)");
  CHECK(path::tidy(R"(C:\a/b\..\c\)") == R"(C:\a\c)");
  CHECK(path::join(R"(\\server\share)", "a/b") == R"(\\server\share\a\b)");
  CHECK(path::parent(R"(C:\a)") == R"(C:\)");
  CHECK(path::is_inside(R"(c:\CUDA\bin)", "C:/cuda/"));
}

TEST_CASE("any bytes survive escaping, and none reaches a terminal") {
  std::string bytes = "\xEE\xBE\x80 \xED\xA0\x80 \u00e9";
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  CHECK(valid_utf8(escape_bytes(bytes)) == escape_bytes(bytes));
  CHECK(unescape_bytes(escape_bytes(bytes)) == bytes);
  CHECK(printable_text("a\x1b[2J\xc2\x9b\u00e9") == "a\\x1b[2J\\xc2\\x9b\u00e9");
}

TEST_CASE("NVIDIA's compatibility rules") {
  using namespace knowledge;
  CHECK(driver_runs({12, 0}, {12, 9}));
  CHECK(!driver_runs({12, 9}, {13, 0}));
  CHECK(!driver_runs({10, 1}, {10, 2}));
  CHECK(oldest_driver_branch({12, 8}) == 525);
  CHECK(!oldest_driver_branch({14, 0}));
  CHECK(best_toolkit(Version{13, 0}, 70) == Version{12, 9});
  CHECK(!best_toolkit(Version{12, 4}, 120));
  CHECK(target_for(89, {75, 80, 86, 90}) == 86);
  CHECK(!target_for(120, {90, 100}));
  CHECK(parse_xid_line("NVRM: Xid (PCI:0000:9a:00): 79, pid=1").value().pci == "0000:9a:00");
  CHECK(!xid(31)->disables_gpu());
}

TEST_CASE("the table of toolkits agrees with its source") {
  const std::string table = shared_path("facts/toolkits.csv");
  for (const std::string& line : split(trim(after(file_text(table), "\n")), '\n')) {
    const Strings cells = split(line, ',');
    const auto* release = knowledge::toolkit_release(Version::parse(cells.at(0)).value());
    REQUIRE(release != nullptr);
    CHECK(formatted("{} {} {} {}", release->driver_branch, release->ptx, release->newest_sm,
                    release->newest_gcc) == join({cells[1], cells[6], cells[8], cells[9]}, " "));
    const auto msvc = knowledge::msvc_range(release->cuda);
    CHECK(formatted("{} {}", msvc.oldest, msvc.newest) ==
          (cells[11].empty() ? "0 9999" : cells[11] + " " + cells[12]));
  }
}

}  // namespace
}  // namespace doctor::testing
