#pragma once

#include <list>
#include <mutex>

#include "os/files.hpp"
#include "util/deadline.hpp"

namespace doctor::engine {

/// Knows which file calls are under way, so that a report can name the path that a dead file system
/// holds up.
class WatchedFiles final : public os::Files {
  template <class Call>
  auto watch(const std::string& path, Call call) const {
    std::unique_lock lock(mutex_);
    const auto entry = calls_.insert(calls_.end(), {path, Clock::now()});
    lock.unlock();
    auto result = call();
    lock.lock();
    calls_.erase(entry);
    return result;
  }

 public:
  explicit WatchedFiles(const os::Files& files) : files_(files) {}

  /// Empty unless a call has been waiting for long.
  std::string stuck_path() const {
    constexpr int long_ms = 300;
    const std::scoped_lock lock(mutex_);
    return !calls_.empty() && ms_since(calls_.front().second) > long_ms ? calls_.front().first : "";
  }

  Observed<os::FileInfo> info(const std::string& path) const override {
    return watch(path, [&] { return files_.info(path); });
  }
  Observed<std::string> read(const std::string& path, std::size_t limit) const override {
    return watch(path, [&] { return files_.read(path, limit); });
  }
  Observed<os::MappedFile> map(const std::string& path) const override {
    return watch(path, [&] { return files_.map(path); });
  }
  Observed<std::vector<os::FolderEntry>> list(const std::string& folder) const override {
    return watch(folder, [&] { return files_.list(folder); });
  }
  Observed<std::string> link_target(const std::string& path) const override {
    return watch(path, [&] { return files_.link_target(path); });
  }
  std::string real_path(const std::string& path) const override {
    return watch(path, [&] { return files_.real_path(path); });
  }
  os::Permission permission(const std::string& path, os::Access access) const override {
    return watch(path, [&] { return files_.permission(path, access); });
  }
  Observed<os::Volume> volume(const std::string& path) const override {
    return watch(path, [&] { return files_.volume(path); });
  }

 private:
  const os::Files& files_;
  mutable std::mutex mutex_;
  mutable std::list<std::pair<std::string, Clock::time_point>> calls_;
};

}  // namespace doctor::engine
