#include "os/system.hpp"
#include "probes/machine/accounts.hpp"
#include "probes/probes.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"

namespace doctor::probes {
namespace {

// Any other variable is recorded only once it is proven to be at fault. docs/privacy.md lists
// these, and a test compares the two.
constexpr std::string_view recorded_variables =
    "PATH LD_LIBRARY_PATH LD_PRELOAD LIBRARY_PATH CPATH TMPDIR CC CXX ASAN_OPTIONS CUDA_HOME "
    "CUDA_PATH CUDA_ROOT CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_CACHE_PATH "
    "CUDA_DISABLE_PTX_JIT CUDA_DISABLE_JIT CUDA_FORCE_PTX_JIT CUDA_FORCE_JIT CUDA_MODULE_LOADING "
    "CUDA_MPS_PIPE_DIRECTORY NVCC_CCBIN NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS CUDACXX CUDAHOSTCXX "
    "CUDAFLAGS CUDAARCHS TORCH_CUDA_ARCH_LIST NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES "
    "SLURM_JOB_ID SLURM_JOB_GPUS SLURM_STEP_GPUS SLURM_GPUS_ON_NODE PBS_JOBID LSB_JOBID "
    "SGE_TASK_ID _CONDOR_SLOT MODULEPATH LOADEDMODULES CONDA_PREFIX VIRTUAL_ENV PYTHONPATH "
    "PYTHONHOME PYTHONNOUSERSITE PYCUDA_CACHE_DIR PYCUDA_DISABLE_CACHE SUDO_USER TEMP TMP INCLUDE "
    "LIB VCTOOLSVERSION";

// The shell that started the doctor is the one that will read its commands; SHELL is only the login
// shell.
Shell shell_in_use(const Context& context, const Strings& ancestors) {
  for (const std::string& program : ancestors) {
    const auto shell = shell_of_program(program);
    // A bash on Windows spells paths its own way, which the fixes don't.
    if (shell && (!os::on_windows || shell == Shell::cmd || shell == Shell::powershell)) {
      return *shell;
    }
  }
  if (os::on_windows) return Shell::powershell;
  return shell_of_program(context.variable("SHELL")).value_or(Shell::bash);
}

}  // namespace

Observed<Session> session(const Context& context) {
  const os::UserInfo user = os::user_info();
  Session session{.home = context.variable(os::on_windows ? "USERPROFILE" : "HOME"),
                  .shell = shell_in_use(context, user.ancestors)};
  for (const std::string& name : words_of(recorded_variables)) {
    if (context.environment.is_set(name)) session.variables[name] = context.variable(name);
  }
  if (os::on_windows) {
    session.user = context.variable("USERNAME");
    return session;
  }
  session.root = user.id == 0;
  session.user =
      or_else(account_name(context.files, "/etc/passwd", user.id), context.variable("USER"));
  session.lacks_user_variable = context.variable("USER") != session.user;
  session.other_name = or_else(context.variable("USER"), context.variable("LOGNAME"));
  for (const unsigned id : user.groups) add_once(session.groups, group_name(context.files, id));
  const os::AddressLimit limit = os::address_limit();
  if (!context.environment.lift_address_limit || !limit.can_lift) {
    session.address_limit = limit.soft;
    session.address_limit_is_hard = !limit.can_lift;
  }
  // Not looked for on PATH: every fix needs this fact, so it must not wait on a file system that is
  // down.
  session.on_cluster = context.environment.is_set("SLURM_CONF") ||
                       context.files.exists("/etc/slurm/slurm.conf") ||
                       context.files.exists("/usr/bin/srun");
  return session;
}

}  // namespace doctor::probes
