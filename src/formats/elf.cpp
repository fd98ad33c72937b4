#include "formats/elf.hpp"

#include <set>

#include "util/lists.hpp"

namespace doctor::formats {
namespace {

constexpr std::uint64_t section_dynamic = 6;
constexpr std::uint64_t section_no_bits = 8;
constexpr std::uint64_t section_dynamic_symbols = 11;
constexpr std::uint64_t section_gnu_hash = 0x6ffffff6;
constexpr std::uint64_t section_version_definitions = 0x6ffffffd;
constexpr std::uint64_t section_version_needs = 0x6ffffffe;
constexpr std::uint64_t section_symbol_versions = 0x6fffffff;

constexpr std::uint64_t tag_needed = 1;
constexpr std::uint64_t tag_soname = 14;
constexpr std::uint64_t tag_rpath = 15;
constexpr std::uint64_t tag_runpath = 29;

// Far beyond any real file; they keep a damaged one from filling memory.
constexpr std::size_t most_linkage_entries = 4096;
constexpr std::size_t longest_search_path = 65536;
constexpr std::size_t most_elf_sections = 1U << 18;
constexpr std::size_t most_copied_names = 4U << 20;

struct SymbolLayout {
  std::uint64_t entry_size;
  std::uint64_t info;
  std::uint64_t section;
};
constexpr SymbolLayout symbols_32{16, 12, 14};
constexpr SymbolLayout symbols_64{24, 4, 6};

std::string cpu_name(unsigned machine) {
  switch (machine) {
    case 3: return "x86";
    case 20: return "ppc";
    case 21: return "ppc64";
    case 40: return "arm";
    case 62: return "x86_64";
    case 183: return "aarch64";
    case 190: return "cuda";
    case 243: return "riscv";
    default: return formatted("CPU type {}", machine);
  }
}

}  // namespace

BinaryKind elf_kind(std::string_view header) {
  if (header.size() < 20 || !starts_with_any(header, {"\177ELF\1", "\177ELF\2"})) return {};
  unsigned low = static_cast<unsigned char>(header[18]);
  unsigned high = static_cast<unsigned char>(header[19]);
  const bool big_endian = header[5] == 2;
  if (big_endian) std::swap(low, high);
  return {32 * header[4], cpu_name(high << 8 | low)};
}

Elf::Elf(std::string_view bytes, const Peek& peek) : file_(bytes, "ELF file") {
  read_sections(peek);
}

void Elf::read_sections(const Peek& peek) {
  const std::string start = peek(file_.view().substr(0, 64));
  const Bytes header(start, "ELF file");
  kind_ = elf_kind(start);
  if (!kind_.known()) file_.fail("is truncated or damaged: its header is incomplete");
  if (header.u8(5) != 1) file_.fail("is big-endian, which no CUDA platform is");
  const std::uint64_t w = word();
  const std::uint64_t table = header.number(24 + 2 * w, w);
  const std::uint64_t entry_size = 16 + 6 * w;
  if (table == 0) return;
  // Values too large for the header are kept in section 0.
  const std::string first_entry = peek(file_.slice(table, entry_size).view());
  const Bytes first(first_entry, "ELF file");
  std::uint64_t count = header.u16(36 + 3 * w);
  std::uint64_t names_index = header.u16(38 + 3 * w);
  if (count == 0) count = first.number(8 + 3 * w, w);
  if (names_index == 0xffff) names_index = first.u32(8 + 4 * w);
  if (count > file_.size() / entry_size || names_index >= count) {
    file_.fail("is truncated or damaged: bad section table");
  }
  if (count > most_elf_sections) file_.fail("has more sections than the doctor reads");

  const std::string all_entries = peek(file_.slice(table, count * entry_size).view());
  const Bytes entries(all_entries, "ELF file");
  const Bytes names_entry = entries.from(names_index * entry_size);
  Bytes names = file_.slice(names_entry.number(8 + 2 * w, w), names_entry.number(8 + 3 * w, w));
  if (names.size() <= most_copied_names) {
    section_names_ = std::make_shared<std::string>(peek(names.view()));
    names = Bytes(*section_names_, "ELF file");
  }
  end_ = table + entries.size();
  sections_.reserve(count);
  for (std::uint64_t index = 0; index < count; ++index) {
    const Bytes entry = entries.from(index * entry_size);
    sections_.push_back({names.c_string(entry.u32(0), 256), entry.u32(4), entry.number(8 + w, w),
                         entry.number(8 + 2 * w, w), entry.number(8 + 3 * w, w),
                         entry.u32(8 + 4 * w)});
    const ElfSection& added = sections_.back();
    if (index > 0 && added.type != section_no_bits) {
      end_ = std::max(end_, added.offset + added.size);
    }
  }
}

std::string_view Elf::contents(const ElfSection& section) const {
  if (section.type == section_no_bits) return {};
  return file_.slice(section.offset, section.size).view();
}

std::string_view Elf::contents(std::string_view name) const {
  const auto section = std::ranges::find(sections_, name, &ElfSection::name);
  if (section == sections_.end()) return {};
  return contents(*section);
}

std::string_view Elf::bytes_at(std::uint64_t address, std::uint64_t size) const {
  const auto* section = first_where(sections_, [&](const ElfSection& candidate) {
    return candidate.address != 0 && address >= candidate.address &&
           address - candidate.address < candidate.size;
  });
  if (section == nullptr) return {};
  return section_bytes(*section).slice(address - section->address, size).view();
}

const ElfSection* Elf::section_of_type(std::uint64_t type) const {
  return first_where(sections_, [&](const ElfSection& section) { return section.type == type; });
}

Bytes Elf::strings_of(const ElfSection& section) const {
  if (section.link >= sections_.size()) {
    file_.fail("is damaged: a section names a string table that is not there");
  }
  return section_bytes(sections_[section.link]);
}

void Elf::refuse_past_limit(std::size_t entries) const {
  if (entries >= most_linkage_entries) file_.fail("is damaged: its linkage has too many entries");
}

Strings Elf::search_path(Bytes strings, std::uint64_t offset) const {
  const std::string_view text = strings.c_string(offset, longest_search_path);
  if (text.size() == longest_search_path) file_.fail("is damaged: its search path has no end");
  return split(text, ':');
}

ElfLinkage Elf::linkage() const {
  ElfLinkage linkage;
  const ElfSection* dynamic = section_of_type(section_dynamic);
  if (dynamic == nullptr) return linkage;
  const Bytes entries = section_bytes(*dynamic);
  const Bytes strings = strings_of(*dynamic);
  for (std::uint64_t index = 0; index < entries.size() / (2 * word()); ++index) {
    const std::uint64_t tag = entries.number(2 * index * word(), word());
    const std::uint64_t value = entries.number((2 * index + 1) * word(), word());
    if (tag == 0) break;
    refuse_past_limit(index);
    if (tag == tag_needed) linkage.needed.emplace_back(strings.c_string(value));
    if (tag == tag_soname) linkage.soname = strings.c_string(value);
    if (tag == tag_rpath) linkage.rpath = search_path(strings, value);
    if (tag == tag_runpath) linkage.runpath = search_path(strings, value);
  }
  read_versions(linkage);
  return linkage;
}

void Elf::read_versions(ElfLinkage& linkage) const {
  // Each list is a chain of records that give the distance to the next.
  const auto each_record = [&](Bytes record, std::uint64_t next_field, const auto& visit) {
    while (true) {
      visit(record);
      refuse_past_limit(linkage.defined_versions.size() + linkage.needed_versions.size());
      if (record.u32(next_field) == 0) return;
      record = record.from(record.u32(next_field));
    }
  };
  if (const ElfSection* section = section_of_type(section_version_definitions)) {
    const Bytes strings = strings_of(*section);
    each_record(section_bytes(*section), 16, [&](Bytes definition) {
      linkage.defined_versions.emplace_back(strings.c_string(definition.u32(definition.u32(12))));
    });
  }
  if (const ElfSection* section = section_of_type(section_version_needs)) {
    const Bytes strings = strings_of(*section);
    each_record(section_bytes(*section), 12, [&](Bytes library) {
      each_record(library.from(library.u32(8)), 12, [&](Bytes need) {
        linkage.needed_versions.push_back({std::string(strings.c_string(library.u32(4))),
                                           std::string(strings.c_string(need.u32(8))), need.u16(6),
                                           (need.u16(4) & 2U) != 0});
      });
    });
  }
}

void Elf::each_dynamic_symbol(SymbolKind kind,
                              const std::function<void(const ElfSymbol&)>& visit) const {
  const ElfSection* table = section_of_type(section_dynamic_symbols);
  if (table == nullptr) return;
  Bytes versions({}, "ELF file");
  if (const auto* section = section_of_type(section_symbol_versions)) {
    versions = section_bytes(*section);
  }
  const Bytes entries = section_bytes(*table);
  const Bytes strings = strings_of(*table);
  const SymbolLayout layout = kind_.bits == 64 ? symbols_64 : symbols_32;
  std::uint64_t count = entries.size() / layout.entry_size;
  // The undefined symbols come before those of the hash table, where that has any.
  const ElfSection* hashes = section_of_type(section_gnu_hash);
  if (kind == SymbolKind::undefined && hashes != nullptr && section_bytes(*hashes).u32(4) > 1) {
    count = std::min(count, section_bytes(*hashes).u32(4));
  }
  for (std::uint64_t index = 1; index < count; ++index) {
    const char* section = entries.view().data() + index * layout.entry_size + layout.section;
    const bool defined = section[0] != 0 || section[1] != 0;
    if (defined != (kind == SymbolKind::defined)) continue;
    const Bytes entry = entries.slice(index * layout.entry_size, layout.entry_size);
    ElfSymbol symbol{
        .name = strings.c_string(entry.u32(0)),
        .weak = entry.u8(layout.info) >> 4 == 2,
        .address = entry.number(word(), word()),
        .size = entry.number(2 * word(), word()),
    };
    if (2 * index + 2 <= versions.size()) symbol.version_index = versions.u16(2 * index) & 0x7fffU;
    visit(symbol);
  }
}

bool Elf::hash_table_has(Bytes table, Bytes symbols, Bytes strings, std::string_view name) const {
  std::uint32_t hash = 5381;
  for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
  const std::uint64_t bucket_count = table.u32(0);
  const std::uint64_t first_hashed = table.u32(4);
  if (bucket_count == 0) return false;
  const Bytes buckets = table.from(16 + table.u32(8) * word());
  const Bytes chains = buckets.from(4 * bucket_count);
  const SymbolLayout layout = kind_.bits == 64 ? symbols_64 : symbols_32;
  std::uint64_t index = buckets.u32(4 * (hash % bucket_count));
  for (; index != 0 && index >= first_hashed; ++index) {
    // The lowest bit marks the end of a chain.
    const std::uint64_t other_hash = chains.u32(4 * (index - first_hashed));
    if ((other_hash | 1U) == (hash | 1U)) {
      const Bytes symbol = symbols.slice(index * layout.entry_size, layout.entry_size);
      if (symbol.u16(layout.section) != 0 && strings.c_string(symbol.u32(0)) == name) return true;
    }
    if ((other_hash & 1U) != 0) break;
  }
  return false;
}

void Elf::remove_defined(Strings& names) const {
  const ElfSection* symbols = section_of_type(section_dynamic_symbols);
  if (symbols == nullptr) return;
  if (const ElfSection* table = section_of_type(section_gnu_hash)) {
    std::erase_if(names, [&](const std::string& name) {
      return hash_table_has(section_bytes(*table), section_bytes(*symbols), strings_of(*symbols),
                            name);
    });
    return;
  }
  std::set<std::string_view> open(names.begin(), names.end());
  each_dynamic_symbol(SymbolKind::defined, [&](const ElfSymbol& each) { open.erase(each.name); });
  names = Strings(open.begin(), open.end());
}

}  // namespace doctor::formats
