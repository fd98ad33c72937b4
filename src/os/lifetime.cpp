#include "os/lifetime.hpp"

#include <atomic>
#include <random>

#include "util/format.hpp"
#include "util/path.hpp"

namespace doctor::os {
namespace {

std::atomic<bool> interrupt_deferred{false};
std::atomic<bool> interrupt_came{false};

}  // namespace

std::string watched_path(const std::string& folder, const std::string& prefix) {
  std::random_device random;
  std::string path = path::join(folder, formatted("{}{:08x}{:08x}", prefix, random(), random()));
  remove_at_exit(path);
  halt_if_ending();
  return path;
}

void defer_interrupt() { interrupt_deferred = true; }
bool interrupted() { return interrupt_came; }
bool absorb_interrupt() { return interrupt_deferred && !interrupt_came.exchange(true); }

}  // namespace doctor::os
