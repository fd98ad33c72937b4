#include "formats/fatbin.hpp"

#include <algorithm>

#include "formats/bytes.hpp"

namespace doctor::formats {
namespace {

constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";
constexpr std::uint64_t container_header_size = 16;
constexpr std::uint64_t entry_fields_size = 48;
constexpr std::uint64_t kind_ptx = 1;
constexpr std::uint64_t kind_cubin = 2;
constexpr std::uint64_t flag_arch_specific = 0x100000;
constexpr std::uint64_t flag_family_specific = 0x200000;
// Real files stay far below these; they bound the memory that a damaged one can take.
constexpr std::size_t most_entries_in_a_fatbin = 1024;
constexpr std::size_t most_distinct_fatbins = 1024;
// So that the sum of all counts fits an int.
constexpr int most_of_one_kind = 2'000'000;

CodeTarget target_of(Bytes header) {
  CodeTarget target{.ptx = header.u16(0) == kind_ptx, .sm = static_cast<int>(header.u32(28))};
  if ((header.u64(40) & flag_family_specific) != 0) target.variant = "f";
  if ((header.u64(40) & flag_arch_specific) != 0) target.variant = "a";
  if (target.ptx) target.isa = {static_cast<int>(header.u16(26)), static_cast<int>(header.u16(24))};
  return target;
}

std::vector<CodeTarget> read_entries(Bytes entries, const Peek& peek) {
  std::vector<CodeTarget> targets;
  while (entries.size() > 0) {
    const std::string copy = peek(entries.slice(0, entry_fields_size).view());
    const Bytes header(copy, "fatbin");
    if (header.u32(4) < entry_fields_size || targets.size() >= most_entries_in_a_fatbin ||
        header.u32(28) > 9999) {
      header.fail("is damaged: an entry has an impossible header");
    }
    if (header.u16(0) == kind_ptx || header.u16(0) == kind_cubin) {
      targets.push_back(target_of(header));
    }
    entries = entries.from(header.u32(4)).from(header.u64(8));
  }
  return targets;
}

}  // namespace

void CodeTally::add(std::vector<CodeTarget> fatbin, int count) {
  if (fatbin.empty()) return;
  std::ranges::sort(fatbin);
  if (counts_.size() == most_distinct_fatbins && !counts_.contains(fatbin)) {
    throw FormatError("its fatbins have more combinations of targets than any real build");
  }
  int& total = counts_[std::move(fatbin)];
  total = std::min(total + count, most_of_one_kind);
}

GpuCode CodeTally::code() const {
  GpuCode code;
  for (const auto& [targets, count] : counts_) code.push_back({targets, count});
  return code;
}

bool starts_with_fatbin(std::string_view bytes) { return bytes.starts_with(fatbin_magic); }

void tally_fatbins(std::string_view bytes, const Peek& peek, CodeTally& tally) {
  constexpr std::size_t look_ahead = 256;
  for (Bytes rest(bytes, "fatbin"); rest.size() > 0;) {
    const std::string copy = peek(rest.view().substr(0, look_ahead));
    // The linker pads between the fatbins of different objects.
    if (const auto padding = std::min(copy.find_first_not_of('\0'), copy.size()); padding > 0) {
      rest = rest.from(padding);
      continue;
    }
    if (!starts_with_fatbin(copy)) rest.fail("is damaged: it does not start as one should");
    const Bytes header(copy, "fatbin");
    if (header.u16(6) < container_header_size) rest.fail("is damaged: its header is too short");
    const Bytes entries = rest.from(header.u16(6));
    tally.add(read_entries(entries.slice(0, header.u64(8)), peek));
    rest = entries.from(header.u64(8));
  }
}

void tally_scattered_fatbins(std::string_view bytes, const Peek& peek, CodeTally& tally) {
  const std::string start = std::string(fatbin_magic).append("\1\0\x10\0", 4);
  constexpr std::size_t window = 4096;
  // Each header that only seems to be one costs a walk through its entries.
  constexpr int most_false_starts = 100;
  int false_starts = 0;
  while (bytes.size() >= container_header_size) {
    const std::string copy = peek(bytes.substr(0, window));
    const auto at = copy.find(start);
    if (at == std::string::npos) {
      bytes.remove_prefix(copy.size() - start.size());
      continue;
    }
    bytes.remove_prefix(at);
    try {
      const std::string header = peek(bytes.substr(0, container_header_size));
      const Bytes entries =
          Bytes(bytes, "fatbin").slice(container_header_size, Bytes(header, "fatbin").u64(8));
      tally.add(read_entries(entries, peek));
      bytes.remove_prefix(container_header_size + entries.size());
    } catch (const FormatError&) {
      bytes.remove_prefix(1);
      if (++false_starts > most_false_starts) {
        throw FormatError("its data holds too many damaged fatbins");
      }
    }
  }
}

}  // namespace doctor::formats
