#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes.hpp"
#include "util/binary_kind.hpp"
#include "util/text.hpp"

namespace doctor::formats {

/// From the first 20 bytes of a file; unknown where they are not ELF.
BinaryKind elf_kind(std::string_view header);

struct ElfSection {
  std::string_view name;
  std::uint64_t type = 0;
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t link = 0;
};

struct VersionNeed {
  std::string library;
  std::string version;
  std::uint64_t index = 0;
  bool weak = false;
};

struct ElfLinkage {
  std::string soname;
  Strings needed;
  Strings rpath;
  Strings runpath;
  Strings defined_versions;
  std::vector<VersionNeed> needed_versions;
};

enum class SymbolKind { defined, undefined };

struct ElfSymbol {
  std::string_view name;
  bool weak = false;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t version_index = 0;
};

/// A view of a little-endian ELF file, whose bytes must outlive it. Every member may throw
/// FormatError.
class Elf {
 public:
  /// It finds its sections through `peek`.
  explicit Elf(std::string_view bytes, const Peek& peek = copy_of);

  const BinaryKind& kind() const { return kind_; }
  const std::vector<ElfSection>& sections() const { return sections_; }
  /// Of the last section, or of their table.
  std::uint64_t end() const { return end_; }
  std::string_view contents(const ElfSection& section) const;
  /// Of the first section of that name. Empty where there is none.
  std::string_view contents(std::string_view name) const;
  /// The file's bytes at an address of the loaded image.
  std::string_view bytes_at(std::uint64_t address, std::uint64_t size) const;

  ElfLinkage linkage() const;
  /// Asking for one kind spares the reading of the other's names, which are megabytes in a large
  /// library.
  void each_dynamic_symbol(SymbolKind kind,
                           const std::function<void(const ElfSymbol&)>& visit) const;
  /// Takes the names that this file defines out of the list. Like the loader, it reads only a few
  /// bytes for each.
  void remove_defined(Strings& names) const;

 private:
  bool hash_table_has(Bytes table, Bytes symbols, Bytes strings, std::string_view name) const;
  std::uint64_t word() const { return kind_.bits == 64 ? 8 : 4; }
  const ElfSection* section_of_type(std::uint64_t type) const;
  Bytes section_bytes(const ElfSection& section) const { return {contents(section), "ELF file"}; }
  void refuse_past_limit(std::size_t entries) const;
  Strings search_path(Bytes strings, std::uint64_t offset) const;
  Bytes strings_of(const ElfSection& section) const;
  void read_sections(const Peek& peek);
  void read_versions(ElfLinkage& linkage) const;

  Bytes file_;
  BinaryKind kind_;
  std::vector<ElfSection> sections_;
  std::shared_ptr<const std::string> section_names_;
  std::uint64_t end_ = 0;
};

}  // namespace doctor::formats
