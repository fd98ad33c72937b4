#include "knowledge/gpu_models.hpp"

#include <cmath>

#include "util/lists.hpp"

namespace doctor::knowledge {
namespace {

// Sources are listed in docs/knowledge.md.
constexpr GpuModel gpu_models[] = {
    {0x1db1, "V100 SXM2", 900, 125, 6},
    {0x1db5, "V100 SXM2", 900, 125, 6},
    {0x1db4, "V100 PCIe", 900, 112, 0},
    {0x1db6, "V100 PCIe", 900, 112, 0},
    {0x1df6, "V100S PCIe", 1134, 130, 0},
    {0x1eb8, "T4", 300, 65, 0},
    {0x2236, "A10", 600, 125, 0},
    {0x20f1, "A100 PCIe 40GB", 1555, 312, 0},
    {0x20b5, "A100 PCIe 80GB", 1935, 312, 0},
    {0x20b0, "A100 SXM4 40GB", 1555, 312, 12},
    {0x20b2, "A100 SXM4 80GB", 2039, 312, 12},
    {0x27b8, "L4", 300, 121, 0},
    {0x26b9, "L40S", 864, 362, 0},
    {0x2331, "H100 PCIe", 2000, 756, 0},
    {0x2330, "H100 SXM 80GB", 3350, 989, 18},
    {0x2321, "H100 NVL", 3900, 835, 0},
    {0x2335, "H200 SXM", 4800, 989, 18},
    {0x233b, "H200 NVL", 4800, 835, 0},
    {0x2342, "GH200 96GB HBM3", 4000, 989, 0},
    {0x2348, "GH200 144GB HBM3e", 4800, 989, 0},
    {0x2901, "B200", 8000, 2250, 18},
    {0x2941, "GB200", 8000, 2500, 18},
    {0x3182, "B300 SXM6", 8000, 2250, 18},
};

}  // namespace

const GpuModel* gpu_model(int pci_id) {
  return first_where(gpu_models, [&](const GpuModel& model) { return model.pci_id == pci_id; });
}

double pcie_gb_s(int generation, int lanes) {
  return lanes * (generation <= 2 ? 0.25 * generation : 0.985 * std::exp2(generation - 3));
}

}  // namespace doctor::knowledge
