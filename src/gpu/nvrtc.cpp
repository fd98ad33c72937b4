#include "gpu/nvrtc.hpp"

#include <memory>

#include "util/format.hpp"

namespace doctor::gpu {
namespace {

std::string fetch_text(const EntryPoint<Handle, std::size_t*>& get_size,
                       const EntryPoint<Handle, char*>& get, Handle program) {
  std::size_t size = 0;
  get_size(program, &size);
  std::string bytes(size, '\0');
  get(program, bytes.data());
  return bytes;
}

}  // namespace

Version Nvrtc::version() const {
  Version version;
  get_version(&version.major, &version.minor);
  return version;
}

std::vector<int> Nvrtc::targets() const {
  if (!count_targets.exported()) return {};
  int count = 0;
  count_targets(&count);
  std::vector<int> all(static_cast<std::size_t>(count));
  list_targets(all.data());
  return all;
}

std::string Nvrtc::compile(const std::string& source, int sm, std::string& log) const {
  const std::string target =
      formatted("--gpu-architecture={}_{}", get_cubin.exported() ? "sm" : "compute", sm);
  std::vector<const char*> options{target.c_str()};
  // With its cache on, NVRTC starts the driver, and would hang with it.
  if (version() >= Version{12, 9}) options.push_back("--no-cache");

  Handle program = nullptr;
  create(&program, source.c_str(), "multiply.cu", 0, nullptr, nullptr);
  const auto destroy_program = [this](Handle* handle) { destroy.quietly(handle); };
  const std::unique_ptr<Handle, decltype(destroy_program)> owner(&program, destroy_program);
  const int code =
      compile_program.attempt(program, static_cast<int>(options.size()), options.data());
  if (code != 0) {
    log = fetch_text(log_size, get_log, program);
    log.resize(std::min(log.size(), log.find('\0')));
    throw CallError{{.call = compile_program.symbol(), .code = code}};
  }
  if (get_cubin.exported()) return fetch_text(cubin_size, get_cubin, program);
  return fetch_text(ptx_size, get_ptx, program);
}

}  // namespace doctor::gpu
