#pragma once

#include <string_view>
#include <utility>

#include "formats/archive_walk.hpp"
#include "formats/binary.hpp"
#include "formats/elf.hpp"
#include "formats/notebook.hpp"
#include "formats/packed.hpp"
#include "formats/pe.hpp"

/// Each drives one reader over any bytes, for libFuzzer and for the seeded tests. Only FormatError
/// may come out.
namespace doctor::fuzz {

inline void elf(std::string_view bytes) {
  const formats::Elf file(bytes);
  file.linkage();
  file.each_dynamic_symbol(formats::SymbolKind::defined, [](const formats::ElfSymbol&) {});
  formats::read_binary(bytes);
}

inline void pe(std::string_view bytes) {
  formats::parse_pe(bytes);
  formats::read_binary(bytes);
}

inline void fatbin(std::string_view bytes) {
  formats::CodeTally tally;
  formats::tally_scattered_fatbins(bytes, copy_of, tally);
  formats::tally_fatbins(bytes, copy_of, tally);
}

inline void archive(std::string_view bytes) {
  const auto store = [](const NextPiece& next) {
    const auto held = std::make_shared<std::string>();
    for (auto piece = next(); !piece.empty(); piece = next()) *held += piece;
    return formats::WholeFile{*held, copy_of, held};
  };
  const auto any = [](std::string_view) { return true; };
  const formats::Walked walked =
      formats::walk_file("file", {bytes}, {any, store, Deadline(std::chrono::seconds(2))});
  if (walked.is_damaged) throw FormatError("a part was not read");
}

inline void packed(std::string_view bytes) {
  formats::each_packed_file([&] { return std::exchange(bytes, {}); },
                            [](const std::string&, const NextPiece& next) {
                              while (!next().empty()) continue;
                            });
}

inline void notebook(std::string_view bytes) {
  formats::is_notebook(bytes);
  formats::each_notebook_output([&] { return std::exchange(bytes, {}); },
                                [](int, std::string_view) {});
}

}  // namespace doctor::fuzz
