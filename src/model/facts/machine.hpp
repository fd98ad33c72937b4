#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "util/binary_kind.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"
#include "util/text_kinds.hpp"
#include "util/version.hpp"

namespace doctor {

BOOST_DEFINE_ENUM_CLASS(System, linux, windows, darwin, macos)
BOOST_DEFINE_ENUM_CLASS(Container, none, docker, podman, apptainer, kubernetes, other)

struct Platform {
  System os = System::linux;
  BinaryKind native;  ///< The doctor's own kind, which is that of the machine's programs.
  HostName host;
  std::string kernel;
  Keyword distribution;  ///< ID of os-release
  Keywords distribution_like;
  std::string distribution_version;
  std::optional<Version> glibc;
  Container container = Container::none;
  int wsl = 0;  ///< 1 or 2 under the Windows Subsystem for Linux
  bool tegra = false;
  bool has_fixed_image =
      false;  ///< As Silverblue or MicroOS: no package installs in the usual way.
};
BOOST_DESCRIBE_STRUCT(Platform, (),
                      (os, native, host, kernel, distribution, distribution_like,
                       distribution_version, glibc, container, wsl, tegra, has_fixed_image))

/// The user and the shell that the doctor was started from.
struct Session {
  UserName user;
  std::string home;
  bool root = false;
  Strings groups;
  Shell shell = Shell::bash;
  std::map<std::string, std::string> variables;  ///< Only the listed ones.
  std::optional<std::uint64_t> address_limit;    ///< Bytes; none where unlimited.
  bool address_limit_is_hard = false;            ///< This user can't lift it.
  bool on_cluster = false;

  // Not saved. Where $USER is not the account's name, a redacted command can't use it.
  bool lacks_user_variable = false;
  std::string other_name;

  bool is_set(const std::string& name) const { return variables.contains(name); }
  std::string value(const std::string& name) const { return value_in(variables, name); }
  /// Under a scheduler, the GPUs that this shell can't see may be someone else's.
  bool in_scheduled_job() const {
    return is_set("SLURM_JOB_ID") || is_set("PBS_JOBID") || is_set("LSB_JOBID") ||
           is_set("SGE_TASK_ID") || is_set("_CONDOR_SLOT");
  }
};
BOOST_DESCRIBE_STRUCT(Session, (),
                      (user, home, root, groups, shell, variables, address_limit,
                       address_limit_is_hard, on_cluster))

/// Those that are set, of the variables from which CMake takes its CUDA settings.
inline Strings cmake_settings(const Session& session) {
  Strings names{"CUDACXX", "CUDAHOSTCXX", "CUDAFLAGS", "CUDAARCHS"};
  std::erase_if(names, [&](const std::string& name) { return session.value(name).empty(); });
  return names;
}

struct SearchPaths {
  Strings blocking_files;  ///< FIFOs named like libraries on LD_LIBRARY_PATH: the loader would wait
                           ///< on them for ever.

  // The same search results with fewer entries: each child would otherwise walk every dead one
  // again.
  std::optional<std::string> short_path;
  std::optional<std::string> short_library_path;
};
BOOST_DESCRIBE_STRUCT(SearchPaths, (), (blocking_files))

BOOST_DEFINE_ENUM_CLASS(FolderFault, none, missing, read_only, full, noexec, odd_characters)

struct TempFolder {
  std::string path;
  FolderFault fault = FolderFault::none;
  std::string usable_other;
  std::string cache_path;  ///< CUDA_CACHE_PATH, where set.
  FolderFault cache_fault = FolderFault::none;

  std::string
      scratch;  ///< The doctor's private folder for this run; empty where none could be made.
};
BOOST_DESCRIBE_STRUCT(TempFolder, (), (path, fault, usable_other, cache_path, cache_fault))

struct SharedMemory {
  std::uint64_t bytes = 0;
};
BOOST_DESCRIBE_STRUCT(SharedMemory, (), (bytes))

}  // namespace doctor
