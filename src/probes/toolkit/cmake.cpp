#include "os/streams.hpp"
#include "os/system.hpp"
#include "probes/children.hpp"
#include "probes/probes.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {

Observed<CmakeBuild> cmake_build(const Context& context, const Request& request,
                                 const Session& session, const Toolkits& toolkits,
                                 const SearchPaths& paths, const TempFolder& temp) {
  // It takes seconds, and without these it would only do again what nvcc's own build does. But a
  // trial must show that it works once they are gone.
  if (cmake_settings(session).empty() && context.earlier.find<CmakeBuild>() == nullptr) {
    return Missing{Reason::not_applicable, "none of CMake's CUDA variables is set"};
  }
  const bool building_is_needed = !request.need || has(*request.need, Capability::build);
  if (!building_is_needed || toolkits.active() == nullptr) {
    return Missing{Reason::not_applicable, "building is not needed"};
  }
  const os::Environment environment = compiler_environment(context, paths, temp);
  const auto program = [&](const char* name) {
    return context.files.find_program(name, environment.entries("PATH"));
  };
  Strings arguments{program("cmake"), "-S", ".", "-B", "cmake-build"};
  if (arguments.front().empty()) return Missing{Reason::absent, "CMake is not installed"};
  if (!environment.is_set("CMAKE_GENERATOR") && !os::on_windows && program("make").empty()) {
    if (program("ninja").empty()) return Missing{Reason::absent, "CMake has no make and no ninja"};
    append(arguments, {"-G", "Ninja"});
  }
  if (temp.scratch.empty()) return Missing{Reason::blocked, "needs a temporary folder"};
  os::replace_file(path::join(temp.scratch, "CMakeLists.txt"),
                   "cmake_minimum_required(VERSION 3.10...3.31)\n"
                   "project(check LANGUAGES NONE)\n"
                   "enable_language(CUDA)\n",
                   os::Durability::none);
  arguments.front() = context.files.real_path(path::parent(arguments.front())) + "/" +
                      path::name(arguments.front());
  return CmakeBuild{
      run_program({arguments, environment, temp.scratch}, context.deadline, temp.scratch)};
}

}  // namespace doctor::probes
