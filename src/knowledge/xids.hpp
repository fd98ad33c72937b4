#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/reflect.hpp"

/// Xids are the error reports that the kernel module writes to the kernel log.
namespace doctor::knowledge {

BOOST_DEFINE_ENUM_CLASS(XidClass, application, informational, driver, hardware)
BOOST_DEFINE_ENUM_CLASS(XidAction, none, restart_program, reset_gpu, restart_machine, check_power,
                        update_software, ask_vendor)

struct Xid {
  int code = 0;
  XidClass kind = XidClass::driver;
  XidAction action = XidAction::none;
  std::string name;
  bool gpu_stays_usable = false;  ///< In spite of the action.

  /// Whether the GPU stays unusable until someone acts.
  bool disables_gpu() const;
};
BOOST_DESCRIBE_STRUCT(Xid, (), (code, kind, action, name, gpu_stays_usable))

const Xid* xid(int code);

struct XidLine {
  int code = 0;
  std::string pci;  ///< As the log has it, without the function: "0000:9a:00".
};

/// Reads "NVRM: Xid (PCI:0000:9a:00): 79, ..." and "Xid 79", in either case.
std::optional<XidLine> parse_xid_line(std::string_view line);

}  // namespace doctor::knowledge
