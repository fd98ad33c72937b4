#include "knowledge/xids.hpp"

#include "util/lists.hpp"
#include "util/text.hpp"

namespace doctor::knowledge {
namespace {

constexpr Xid xids[] = {
    {8, XidClass::driver, XidAction::restart_program, "channel idle timeout"},
    {11, XidClass::application, XidAction::restart_program, "bad command stream"},
    {13, XidClass::application, XidAction::restart_program, "kernel fault on the compute engine"},
    {25, XidClass::application, XidAction::restart_program, "bad command stream"},
    {31, XidClass::application, XidAction::restart_program, "bad GPU memory address (MMU fault)"},
    {32, XidClass::application, XidAction::restart_program, "bad command stream"},
    {37, XidClass::driver, XidAction::none, "firmware fault in the driver"},
    {38, XidClass::driver, XidAction::none, "firmware fault in the driver"},
    {39, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {40, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {41, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {43, XidClass::application, XidAction::none, "channel stopped after a software fault"},
    {44, XidClass::driver, XidAction::none, "fault while switching contexts"},
    {45, XidClass::informational, XidAction::none, "channels torn down after an earlier event"},
    {46, XidClass::driver, XidAction::reset_gpu, "GPU timed out"},
    {48, XidClass::hardware, XidAction::reset_gpu, "uncorrectable (double-bit) ECC error"},
    {54, XidClass::hardware, XidAction::check_power, "power cable missing"},
    {60, XidClass::driver, XidAction::restart_program, "video processor fault"},
    {62, XidClass::hardware, XidAction::reset_gpu, "on-chip microcontroller stopped"},
    {63, XidClass::informational, XidAction::none, "memory row or page marked for remapping"},
    {64, XidClass::hardware, XidAction::reset_gpu, "memory row or page could not be remapped"},
    {66, XidClass::driver, XidAction::none, "driver made a forbidden access"},
    {67, XidClass::driver, XidAction::none, "driver made a forbidden access"},
    {68, XidClass::driver, XidAction::restart_program, "video decoder fault"},
    {69, XidClass::application, XidAction::restart_program,
     "invalid command for the graphics engine"},
    {70, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {71, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {72, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {74, XidClass::hardware, XidAction::reset_gpu, "NVLink fault"},
    {75, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {76, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {77, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {78, XidClass::driver, XidAction::update_software, "virtual GPU did not start"},
    {79, XidClass::hardware, XidAction::restart_machine, "GPU lost from the PCIe bus"},
    {80, XidClass::hardware, XidAction::restart_program, "data arrived damaged at the GPU"},
    {82, XidClass::driver, XidAction::restart_program, "JPEG engine fault"},
    {83, XidClass::driver, XidAction::restart_program, "video decoder fault"},
    {84, XidClass::driver, XidAction::restart_program, "video decoder fault"},
    {85, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {86, XidClass::driver, XidAction::restart_program, "optical flow engine fault"},
    {88, XidClass::driver, XidAction::restart_program, "video decoder fault"},
    {89, XidClass::driver, XidAction::restart_program, "video decoder fault"},
    {92, XidClass::hardware, XidAction::none, "many correctable ECC errors"},
    {93, XidClass::informational, XidAction::none, "InfoROM write budget exceeded"},
    {94, XidClass::hardware, XidAction::restart_program, "memory error limited to one application"},
    {95, XidClass::hardware, XidAction::reset_gpu, "memory error affecting the whole GPU"},
    {96, XidClass::driver, XidAction::restart_program, "video decoder fault"},
    {97, XidClass::driver, XidAction::restart_program, "video decoder fault"},
    {98, XidClass::driver, XidAction::restart_program, "video decoder fault"},
    {99, XidClass::driver, XidAction::restart_program, "JPEG engine fault"},
    {100, XidClass::driver, XidAction::restart_program, "JPEG engine fault"},
    {101, XidClass::driver, XidAction::restart_program, "JPEG engine fault"},
    {102, XidClass::driver, XidAction::restart_program, "JPEG engine fault"},
    {103, XidClass::driver, XidAction::restart_program, "JPEG engine fault"},
    {104, XidClass::driver, XidAction::restart_program, "JPEG engine fault"},
    {105, XidClass::driver, XidAction::restart_program, "JPEG engine fault"},
    {106, XidClass::informational, XidAction::none, "management bus test message"},
    {107, XidClass::informational, XidAction::none, "management bus test message"},
    {109, XidClass::driver, XidAction::reset_gpu, "context switch took too long"},
    {110, XidClass::hardware, XidAction::reset_gpu, "security fault"},
    {119, XidClass::driver, XidAction::reset_gpu, "GSP firmware did not answer"},
    {120, XidClass::driver, XidAction::reset_gpu, "GSP firmware fault"},
    {121, XidClass::hardware, XidAction::none, "fault on the CPU-GPU (C2C) link"},
    {126, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {127, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {128, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {129, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {130, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {131, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {132, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {133, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {134, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {135, XidClass::driver, XidAction::restart_program, "copy engine fault"},
    {136, XidClass::hardware, XidAction::reset_gpu, "link did not train"},
    {137, XidClass::application, XidAction::none, "forbidden access over NVLink"},
    {139, XidClass::driver, XidAction::restart_program, "optical flow engine fault"},
    {140, XidClass::hardware, XidAction::reset_gpu, "ECC error the driver could not recover from"},
    {141, XidClass::driver, XidAction::none, "fault in the CUDA fast path"},
    {142, XidClass::driver, XidAction::ask_vendor, "video encoder fault"},
    {143, XidClass::hardware, XidAction::reset_gpu, "GPU failed to initialise"},
    {144, XidClass::hardware, XidAction::reset_gpu, "NVLink 5 fault (SAW unit)"},
    {145, XidClass::hardware, XidAction::reset_gpu, "NVLink 5 fault (RLW unit)"},
    {146, XidClass::hardware, XidAction::reset_gpu, "NVLink 5 fault (TLW unit)"},
    {147, XidClass::hardware, XidAction::reset_gpu, "NVLink 5 fault (TREX unit)"},
    {148, XidClass::hardware, XidAction::reset_gpu, "NVLink 5 fault (NVLPW_CTRL unit)"},
    {149, XidClass::hardware, XidAction::reset_gpu, "NVLink 5 fault (NETIR unit)"},
    {150, XidClass::hardware, XidAction::reset_gpu, "NVLink 5 fault (MSE unit)"},
    {151, XidClass::driver, XidAction::restart_machine, "encryption key rotation failed"},
    {154, XidClass::informational, XidAction::none, "recovery action announced for another Xid"},
    {155, XidClass::driver, XidAction::reset_gpu, "NVLink fault raised by software"},
    {156, XidClass::hardware, XidAction::reset_gpu, "on-chip resource retired"},
    {157, XidClass::hardware, XidAction::none, "on-chip resource could not be retired"},
    {158, XidClass::hardware, XidAction::reset_gpu, "fatal GPU timeout"},
    {159, XidClass::hardware, XidAction::ask_vendor, "CHI link fault without data"},
    {160, XidClass::hardware, XidAction::none, "memory channel retired"},
    {161, XidClass::hardware, XidAction::none, "memory channel could not be retired"},
    {167, XidClass::hardware, XidAction::ask_vendor, "fatal PCIe timeout"},
    {169, XidClass::hardware, XidAction::ask_vendor, "on-chip microcontroller stopped"},
    {171, XidClass::informational, XidAction::none, "DRAM or SRAM detail for Xid 48"},
    {172, XidClass::informational, XidAction::none, "DRAM or SRAM detail for Xid 48"},
};

}  // namespace

bool Xid::disables_gpu() const {
  // 109 is listed with a reset, but NVIDIA's own device plugin counts it as the application's
  // fault.
  constexpr int context_switch_timeout = 109;
  return code != context_switch_timeout && action != XidAction::none &&
         action != XidAction::restart_program;
}

const Xid* xid(int code) {
  return first_where(xids, [&](const Xid& entry) { return entry.code == code; });
}

std::optional<XidLine> parse_xid_line(std::string_view line) {
  const std::string lower = lowercase(line);
  for (auto at = lower.find("xid"); at != std::string::npos; at = lower.find("xid", at + 1)) {
    if (at > 0 && is_word_char(lower[at - 1])) continue;
    std::string_view rest = trim(std::string_view(lower).substr(at + 3));
    XidLine parsed;
    if (rest.starts_with('(')) {
      const std::string_view inside = before(rest.substr(1, 64), ")");
      parsed.pci = before(inside.starts_with("pci:") ? inside.substr(4) : inside, " ");
      rest.remove_prefix(std::min(rest.size(), inside.size() + 2));
    }
    for (const std::string_view word : {"error", "code"}) {
      if (rest.starts_with(word)) rest = trim(rest.substr(word.size()));
    }
    const auto code = leading_int(trim(rest, " :=#"));
    if (!code || *code <= 0) continue;
    parsed.code = *code;
    return parsed;
  }
  return std::nullopt;
}

}  // namespace doctor::knowledge
