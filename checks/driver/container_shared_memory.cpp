#include "checks/fixes/fixes.hpp"
#include "checks/rules.hpp"

namespace doctor::checks {

Verdict container_shared_memory(const Platform& platform, const SharedMemory& memory) {
  constexpr std::uint64_t container_default = 64U << 20;
  if (platform.container == Container::none) return skip("not in a container");
  Verdict verdict = pass("/dev/shm has {}", byte_size(memory.bytes));
  if (memory.bytes == 0 || memory.bytes > container_default) return verdict;
  return verdict.with(
      Finding(Cause::shared_memory_too_small,
              "/dev/shm is too small for NCCL and for data loaders with workers")
          .as(Severity::note)
          .about(SubjectKind::file, "/dev/shm")
          .because(verdict.summary)
          .fix(platform.container == Container::kubernetes
                   ? advise("Outside this pod: mount an emptyDir with medium: Memory at /dev/shm.")
                   : advise("Outside this container: start it with more.",
                            {formatted(
                                "{} run --shm-size=8g IMAGE",
                                platform.container == Container::podman ? "podman" : "docker")})));
}

}  // namespace doctor::checks
