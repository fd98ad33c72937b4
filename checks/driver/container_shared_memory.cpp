#include "checks/fixes/fixes.hpp"

namespace doctor::checks {
namespace {

Fix give_more_memory(Container runtime) {
  if (runtime == Container::kubernetes) {
    return advise("Outside this pod: mount an emptyDir with medium: Memory at /dev/shm.");
  }
  const char* program = runtime == Container::podman ? "podman" : "docker";
  return advise("Outside this container: start it with more.",
                {formatted("{} run --shm-size=8g IMAGE", program)});
}

Verdict judge_container_shared_memory(const Platform& platform,
                                      const Observed<SharedMemory>& memory) {
  constexpr std::uint64_t container_default = 64U << 20;
  if (platform.container == Container::none) return skip("not in a container");
  if (!memory) return skip("not checked: {}", memory.why().detail);
  const std::string size = "/dev/shm has " + byte_size(memory->bytes);
  if (memory->bytes == 0 || memory->bytes > container_default) return pass("{}", size);
  return pass("{}", size)
      .with(Finding(Cause::shared_memory_too_small,
                    "/dev/shm is too small for NCCL and for data loaders with workers")
                .as(Severity::note)
                .about(SubjectKind::file, "/dev/shm")
                .because(size)
                .fix(give_more_memory(platform.container)));
}

}  // namespace

Check container_shared_memory() {
  return {.question = "In a container, is /dev/shm large enough for GPU programs?",
          .rule = judge_container_shared_memory};
}

}  // namespace doctor::checks
