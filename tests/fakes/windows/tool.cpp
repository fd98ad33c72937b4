// Stands in for nvcc.exe, the program it builds, cl.exe and vswhere.exe, by the name of its file.
// It says what they are documented or were seen to say, and proves nothing about them. Under any
// other name it echoes its arguments.

#include "os/files.hpp"
#include "os/process.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor {
namespace {

int say(std::string_view text, int code = 0) {
  os::write_output(replace_all(text, "\n", "\r\n"));
  return code;
}

int toolset_of(const std::string& cl) { return leading_int(after(cl, "MSVC\\14.")).value_or(0); }
std::string target_of(const std::string& cl) { return path::name(path::parent(cl)); }

int nvcc(const Strings& arguments) {
  if (has(arguments, "--version")) return say("Cuda compilation tools, release 12.6, V12.6.85\n");
  if (has(arguments, "--list-gpu-arch")) return say("compute_50\ncompute_80\ncompute_90\n");
  const auto environment = os::Environment::of_this_process();
  const std::string cl = os::real_files().find_program("cl", environment.entries("PATH"));
  if (cl.empty()) return say("nvcc fatal   : Cannot find compiler 'cl.exe' in PATH\n", 1);
  if (std::ranges::any_of(environment.value("TEMP"), [](char c) { return (c & 0x80) != 0; })) {
    return say("c1xx: fatal error C1083: Cannot open source file: 'tmpxft_multiply.cudafe1.cpp'\n",
               2);
  }
  if (target_of(cl) != "x64") {
    return say("nvcc error   : 'cudafe++' died with status 0xC0000005\n", 1);
  }
  if (toolset_of(cl) >= 50) {
    return say("fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version!\n", 2);
  }
  if (!os::real_files().exists(environment.value("PROGRAMFILES(X86)") + "\\Windows Kits")) {
    return say("crtdefs.h(10): fatal error C1083: Cannot open include file: 'corecrt.h'\n", 2);
  }
  os::replace_file(arguments.at(arguments.size() - 2),
                   os::real_files().text(os::own_executable(), 1U << 30), os::Durability::none);
  return 0;
}

int act(const Strings& arguments) {
  const std::string self = os::own_executable();
  const std::string name = path::name(self);
  if (name == "nvcc.exe") return nvcc(arguments);
  if (name == "multiply.exe") return say("{\"result\":{\"elements\":10007}}\n");
  if (name == "vswhere.exe") {
    return say(os::real_files().text(path::join(path::parent(self), "instances.txt")));
  }
  if (name == "cl.exe") {
    os::write_errors(
        formatted("Microsoft (R) C/C++ Optimizing Compiler Version 19.{}.33130 for {}\r\n",
                  toolset_of(self), target_of(self)));
    return say("usage: cl [ option... ] filename... [ /link linkoption... ]\n");
  }
  return say(join(arguments, "\n") + "\n");
}

}  // namespace
}  // namespace doctor

int wmain(int argc, wchar_t** argv) { return doctor::act(doctor::os::command_line(argc, argv)); }
