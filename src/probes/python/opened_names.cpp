#include "probes/python/opened_names.hpp"

#include "formats/elf.hpp"
#include "formats/python_metadata.hpp"
#include "knowledge/frameworks.hpp"
#include "util/lists.hpp"

namespace doctor::probes {
namespace {

constexpr std::size_t longest_library_name = 40;

void add_names_in(std::string_view text, Strings& names) {
  for (auto at = text.find("libcu"); at != std::string_view::npos;
       at = text.find("libcu", at + 1)) {
    const std::string_view rest = text.substr(at, longest_library_name);
    const std::string name(rest.substr(0, rest.find('\0')));
    const bool is_whole = name.size() < rest.size() && !contains(name, ' ');
    if (is_whole && formats::is_binary_name(name) && knowledge::is_cuda_library(name)) {
      add_once(names, name);
    }
  }
}

}  // namespace

Strings cuda_names_in(const os::Files& files, const std::string& path) {
  const auto mapped = files.map(path);
  if (!mapped) return {};
  Strings names;
  try {
    const formats::Elf elf(mapped->bytes);
    bool opens = false;
    elf.each_dynamic_symbol(formats::SymbolKind::undefined, [&](const formats::ElfSymbol& each) {
      opens |= each.name == "dlopen";
    });
    // More than this is data, not text, and would take too long.
    constexpr std::size_t most_read = 16U << 20;
    constexpr std::size_t piece = 256U << 10;
    for (const char* section : {".rodata", ".rodata.str1.1"}) {
      const std::string_view text = opens ? elf.contents(section).substr(0, most_read) : "";
      for (std::size_t start = 0; start < text.size(); start += piece) {
        add_names_in(mapped->copy(text.substr(start, piece + longest_library_name)), names);
      }
    }
  } catch (const FormatError&) {
    return {};
  }
  return names;
}

}  // namespace doctor::probes
