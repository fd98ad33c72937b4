#include <random>

#include "formats/loader_cache.hpp"
#include "formats/toolkit_text.hpp"
#include "fuzz/readers.hpp"
#include "os/system.hpp"
#include "support/support.hpp"
#include "util/path.hpp"

namespace doctor::testing {
namespace {

void put(std::string& bytes, std::size_t offset, std::uint64_t value, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) {
    bytes.at(offset + i) = static_cast<char>(value >> (8 * i));
  }
}

// One cubin for sm_90a, and PTX 8.4 for compute_80.
std::string sample_fatbin() {
  std::string bytes(16 + 2 * 72, '\0');
  put(bytes, 0, 0x00100001BA55ED50, 8);
  put(bytes, 8, 144, 8);
  for (const std::size_t entry : {16U, 88U}) {
    const bool ptx = entry == 88;
    put(bytes, entry, ptx ? 1 : 2, 2);
    put(bytes, entry + 4, 64, 4);
    put(bytes, entry + 8, 8, 8);
    put(bytes, entry + 24, 0x00080004, 4);
    put(bytes, entry + 28, ptx ? 80 : 90, 4);
    put(bytes, entry + 40, ptx ? 0 : 0x100000, 8);
  }
  return bytes;
}

// A 64-bit DLL that imports nvcuda.dll and holds that fatbin.
std::string sample_dll() {
  std::string bytes(0x300, '\0');
  bytes.replace(0, 2, "MZ")
      .replace(0x40, 2, "PE")
      .replace(0x148, 6, ".idata")
      .replace(0x170, 8, ".nv_fatb")
      .replace(0x240, 10, "nvcuda.dll");
  const std::size_t size = sample_fatbin().size();
  // By offset: the headers, the two sections, and the import's name.
  const std::map<std::size_t, std::uint64_t> fields{
      {0x3c, 0x40},   {0x44, 0x28664}, {0x54, 0x200000f0}, {0x58, 0x20b},  {0xc4, 16},
      {0xd0, 0x1000}, {0x150, 0x100},  {0x154, 0x1000},    {0x158, 0x100}, {0x15c, 0x200},
      {0x178, size},  {0x17c, 0x2000}, {0x180, size},      {0x184, 0x300}, {0x20c, 0x1040},
  };
  for (const auto& [offset, value] : fields) {
    put(bytes, offset, value, 4);
  }
  return bytes + sample_fatbin();
}

std::string targets_in(std::string_view bytes) {
  Strings names;
  for (const FatbinGroup& group : formats::read_binary(bytes).code) {
    for (const CodeTarget& target : group.targets) names.push_back(target.str());
  }
  return join(names, " ");
}

TEST_CASE("fatbins, DLLs and PTX") {
  CHECK(targets_in(sample_fatbin() + std::string(8, '\0') + sample_fatbin()) ==
        "sm_90a compute_80");
  CHECK(targets_in(sample_dll()) == "sm_90a compute_80");
  CHECK(formats::read_binary(sample_dll()).needs == Strings{"nvcuda.dll"});
  CHECK(targets_in("// made by hand\r\n.version 8.8\r\n.target sm_100f, debug\r\n") ==
        "compute_100f");
}

TEST_CASE("a file past a reader's limit is refused, not read in part") {
  // The imports' section grows to hold 5,000 entries, in the place of the fatbin's.
  std::string dll = sample_dll().substr(0, 0x300) + std::string(5001 * 20, '\0');
  for (const std::size_t size_field : {0x150U, 0x158U}) put(dll, size_field, dll.size() - 0x200, 4);
  put(dll, 0xd0, 0x1100, 4);
  put(dll, 0x30c, 0x1040, 4);
  CHECK(formats::parse_pe(dll).imports == Strings{"nvcuda.dll"});
  for (std::size_t entry = 0; entry < 5000; ++entry) put(dll, 0x30c + 20 * entry, 0x1040, 4);
  CHECK_THROWS_WITH(formats::parse_pe(dll), "the PE file is damaged: it has too many imports");

  std::string data;
  for (int i = 0; i < 200; ++i) data += sample_fatbin().substr(0, 8) + std::string(8, '\xff');
  formats::CodeTally tally;
  CHECK_THROWS_AS(formats::tally_scattered_fatbins(data + sample_fatbin(), copy_of, tally),
                  FormatError);
}

TEST_CASE("no damage to a file gets past its reader as anything but a FormatError") {
  if (os::on_windows) skip("needs Linux");
  const TempDir dir;
  // A small one, in which random damage often hits a header.
  const std::string library = build_path("tests/fakes/stubs/libcuda.so.1");
  dir.file("k.fatbin", sample_fatbin());
  REQUIRE(run_in_bash("cd " + dir.path() +
                          " && ar rc k.a k.fatbin && python3 -m zipfile -c k.zip k.fatbin k.a",
                      {{"PATH", "/usr/bin"}})
              .code == 0);
  std::mt19937 random(2026);  // NOLINT(cert-msc51-cpp): a failure must come again.
  for (const auto& [reader, sample] : {std::pair{&fuzz::elf, file_text(library)},
                                       {&fuzz::pe, sample_dll()},
                                       {&fuzz::fatbin, sample_fatbin()},
                                       {&fuzz::archive, file_text(dir.path() + "/k.a")},
                                       {&fuzz::archive, file_text(dir.path() + "/k.zip")}}) {
    reader(sample);
    CHECK_THROWS_AS(reader(sample.substr(0, sample.size() - 9)), FormatError);
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
      std::string bytes = sample;
      for (auto changes = 1 + random() % 12; changes > 0; --changes) {
        bytes[random() % bytes.size()] = static_cast<char>(random() % 3 == 0 ? 0xff : random());
      }
      try {
        reader(bytes);
      } catch (const FormatError&) {
        ++refused;
      }
    }
    CHECK(refused > 0);
  }
}

TEST_CASE("the loader's cache is read as ldconfig reads it") {
  if (os::on_windows) skip("needs Linux");
  const std::string cache = file_text("/etc/ld.so.cache");
  const std::string listed = run_program({"/sbin/ldconfig", "-p"}).output;
  const auto libraries = formats::parse_loader_cache(cache);
  CHECK(leading_number(listed) == std::ssize(libraries));
  CHECK_CONTAINS(listed, formatted("=> {}\n", libraries.back().path));
}

TEST_CASE("a toolkit's own words") {
  const auto limits = formats::compiler_limits(
      "#if __GNUC__ >= 4\n#if __GNUC__ > 12\n#if (__clang_major__ >= 15) || (__clang_major__ < "
      "3)\n");
  CHECK(limits.newest_gcc == 12);
  CHECK(limits.newest_clang == 14);
  const auto msvc =
      formats::compiler_limits("#if _MSC_VER >= 1400\n#if _MSC_VER < 1910 || _MSC_VER >= 1940\r\n");
  CHECK(msvc.oldest_msvc == 1910);
  CHECK(msvc.newest_msvc == 1939);
  for (const char* banner :
       {"Microsoft (R) C/C++ Optimizing Compiler Version 19.29.30133 for x64",
        "\u7528\u4e8e x64 \u7684 Microsoft (R) C/C++ \u4f18\u5316 19.29.30133"}) {
    CHECK(formats::cl_banner(banner).value().first == Version{19, 29});
  }
  CHECK(formats::cl_banner(
            "Microsoft (R) 32-bit C/C++ Optimizing Compiler Version 15.00.30729.01 for 80x86")
            .value()
            .second.bits == 32);
  CHECK(formats::ccbin_in(words_of("-ccbin a -O2 --compiler-bindir=\"/b c\"")) == "/b c");
  CHECK(formats::parse_dry_run("#$ \"/opt/x y\"/gcc -E \"-I/inc\" a.cu\n").compiler ==
        "/opt/x y/gcc");
}

}  // namespace
}  // namespace doctor::testing
