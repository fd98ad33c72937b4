#include "knowledge/releases.hpp"

#include "util/lists.hpp"

namespace doctor::knowledge {
namespace {

// Sources for all three tables are listed in docs/knowledge.md.
constexpr ToolkitRelease toolkits[] = {
    {{9, 0}, 384, {6, 0}, 30, 70, 6, 3},     {{9, 1}, 390, {6, 1}, 30, 70, 6, 4},
    {{9, 2}, 396, {6, 2}, 30, 72, 7, 5},     {{10, 0}, 410, {6, 3}, 30, 75, 7, 6},
    {{10, 1}, 418, {6, 4}, 30, 75, 8, 8},    {{10, 2}, 440, {6, 5}, 30, 75, 8, 8},
    {{11, 0}, 450, {7, 0}, 35, 80, 9, 9},    {{11, 1}, 455, {7, 1}, 35, 86, 10, 10},
    {{11, 2}, 460, {7, 2}, 35, 86, 10, 11},  {{11, 3}, 465, {7, 3}, 35, 86, 10, 11},
    {{11, 4}, 470, {7, 4}, 35, 87, 11, 12},  {{11, 5}, 495, {7, 5}, 35, 87, 11, 12},
    {{11, 6}, 510, {7, 6}, 35, 87, 11, 13},  {{11, 7}, 515, {7, 7}, 35, 87, 11, 13},
    {{11, 8}, 520, {7, 8}, 35, 90, 11, 14},  {{12, 0}, 525, {8, 0}, 50, 90, 12, 14},
    {{12, 1}, 530, {8, 1}, 50, 90, 12, 15},  {{12, 2}, 535, {8, 2}, 50, 90, 12, 16},
    {{12, 3}, 545, {8, 3}, 50, 90, 12, 16},  {{12, 4}, 550, {8, 4}, 50, 90, 13, 17},
    {{12, 5}, 555, {8, 5}, 50, 90, 13, 17},  {{12, 6}, 560, {8, 5}, 50, 90, 13, 18},
    {{12, 8}, 570, {8, 7}, 50, 120, 14, 19}, {{12, 9}, 575, {8, 8}, 50, 121, 14, 19},
    {{13, 0}, 580, {9, 0}, 75, 121, 15, 20}, {{13, 1}, 590, {9, 1}, 75, 121, 15, 21},
    {{13, 2}, 595, {9, 2}, 75, 121, 15, 21}, {{13, 3}, 610, {9, 3}, 75, 121, 15, 21},
    {{13, 4}, 615, {9, 4}, 75, 121, 16, 22}, {{13, 5}, 620, {9, 5}, 75, 121, 16, 22},
};

struct DriverBranch {
  int branch;
  Version cuda;
};

constexpr DriverBranch driver_branches[] = {
    {384, {9, 0}},  {390, {9, 1}},  {396, {9, 2}},  {410, {10, 0}}, {418, {10, 1}}, {440, {10, 2}},
    {450, {11, 0}}, {455, {11, 1}}, {460, {11, 2}}, {465, {11, 3}}, {470, {11, 4}}, {495, {11, 5}},
    {510, {11, 6}}, {515, {11, 7}}, {520, {11, 8}}, {525, {12, 0}}, {530, {12, 1}}, {535, {12, 2}},
    {545, {12, 3}}, {550, {12, 4}}, {555, {12, 5}}, {560, {12, 6}}, {565, {12, 7}}, {570, {12, 8}},
    {575, {12, 9}}, {580, {13, 0}}, {590, {13, 1}}, {595, {13, 2}}, {610, {13, 3}}, {615, {13, 4}},
    {620, {13, 5}},
};

constexpr Architecture architectures[] = {
    {20, "Fermi", {3, 0}, {8, 0}, 390},    {30, "Kepler", {4, 2}, {10, 2}, 470},
    {32, "Kepler", {6, 0}, {10, 2}, 470},  {35, "Kepler", {5, 0}, {11, 8}, 470},
    {37, "Kepler", {6, 5}, {11, 8}, 470},  {50, "Maxwell", {6, 0}, {12, 9}, 580},
    {52, "Maxwell", {6, 5}, {12, 9}, 580}, {53, "Maxwell", {6, 5}, {12, 9}, 580},
    {60, "Pascal", {8, 0}, {12, 9}, 580},  {61, "Pascal", {8, 0}, {12, 9}, 580},
    {62, "Pascal", {8, 0}, {12, 9}, 0},    {70, "Volta", {9, 0}, {12, 9}, 580},
    {72, "Volta", {9, 2}, {12, 9}, 0},     {75, "Turing", {10, 0}, {}, 0},
    {80, "Ampere", {11, 0}, {}, 0},        {86, "Ampere", {11, 1}, {}, 0},
    {87, "Ampere", {11, 4}, {}, 0},        {88, "Ampere", {13, 0}, {}, 0},
    {89, "Ada", {11, 8}, {}, 0},           {90, "Hopper", {11, 8}, {}, 0},
    {100, "Blackwell", {12, 8}, {}, 0},    {101, "Blackwell", {12, 8}, {12, 9}, 0},
    {103, "Blackwell", {12, 9}, {}, 0},    {107, "Rubin", {13, 4}, {}, 0},
    {110, "Blackwell", {13, 0}, {}, 0},    {120, "Blackwell", {12, 8}, {}, 0},
    {121, "Blackwell", {12, 9}, {}, 0},
};

struct PciRange {
  int first;
  int last;
  int sm;
};

constexpr PciRange pci_ranges[] = {
    {0x06c0, 0x06df, 20},  {0x0dc0, 0x0e3f, 20},  {0x0fc0, 0x103f, 30}, {0x1040, 0x109f, 20},
    {0x1180, 0x11ff, 30},  {0x1200, 0x127f, 20},  {0x1280, 0x12bf, 30}, {0x1340, 0x143f, 50},
    {0x15f0, 0x15ff, 60},  {0x1617, 0x17ff, 50},  {0x1b00, 0x1d7f, 60}, {0x1d80, 0x1dff, 70},
    {0x1e00, 0x1fff, 75},  {0x2080, 0x20ff, 80},  {0x2180, 0x21ff, 75}, {0x2200, 0x22bf, 86},
    {0x2300, 0x237f, 90},  {0x2400, 0x25ff, 86},  {0x2680, 0x28ff, 89}, {0x2900, 0x29ff, 100},
    {0x2b00, 0x2fff, 120}, {0x3180, 0x31ff, 103},
};

constexpr int first_major_with_minor_compatibility = 11;

}  // namespace

std::span<const ToolkitRelease> toolkit_releases() { return toolkits; }

const ToolkitRelease* toolkit_release(Version cuda) {
  return first_where(toolkits, [&](const auto& release) { return release.cuda == cuda; });
}

const Architecture* architecture(int sm) {
  return first_where(architectures, [&](const auto& entry) { return entry.sm == sm; });
}

const Architecture* architecture_of_pci_id(int device_id) {
  const auto* range = first_where(
      pci_ranges, [&](const auto& r) { return device_id >= r.first && device_id <= r.last; });
  return range != nullptr ? architecture(range->sm) : nullptr;
}

MsvcRange msvc_range(Version cuda) {
  if (cuda < Version{11, 8} || cuda > std::rbegin(toolkits)->cuda) return {};
  return {cuda.major >= 13 ? 1920 : 1910,
          cuda >= Version{13, 2} ? 1959 : (cuda >= Version{12, 4} ? 1949 : 1939)};
}

std::optional<int> oldest_driver_branch(Version cuda) {
  return driver_branch_of_cuda(
      cuda.major >= first_major_with_minor_compatibility ? Version{cuda.major, 0} : cuda);
}

std::optional<int> driver_branch_of_cuda(Version cuda) {
  const auto* entry =
      first_where(driver_branches, [&](const auto& candidate) { return candidate.cuda >= cuda; });
  return entry != nullptr ? std::optional(entry->branch) : std::nullopt;
}

std::optional<Version> cuda_of_ptx(Version ptx) {
  const auto* release =
      first_where(toolkits, [&](const auto& candidate) { return candidate.ptx >= ptx; });
  return release != nullptr ? std::optional(release->cuda) : std::nullopt;
}

bool driver_runs(Version driver, Version toolkit) {
  return toolkit.major >= first_major_with_minor_compatibility ? driver.major >= toolkit.major
                                                               : driver >= toolkit;
}

std::optional<Version> best_toolkit(std::optional<Version> driver, std::optional<int> sm) {
  const Architecture* gpu = sm ? architecture(*sm) : nullptr;
  if (sm && gpu == nullptr) return driver;
  std::optional<Version> best;
  for (const auto& release : toolkits) {
    if ((!driver || release.cuda <= *driver) && (gpu == nullptr || gpu->compiled_by(release.cuda)))
      best = release.cuda;
  }
  return best;
}

}  // namespace doctor::knowledge
