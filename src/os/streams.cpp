#include "os/streams.hpp"

#include <filesystem>
#include <mutex>
#include <set>
#include <vector>

#include "os/files.hpp"
#include "os/watchdog.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace doctor::os {
namespace {

std::mutex inputs_mutex;
std::set<decltype(FileInfo::identity)> inputs_opened;

}  // namespace

std::string name_of_input(const std::string& path) { return path == "-" ? "standard input" : path; }

std::shared_ptr<const void> begin_input(const std::string& path) {
  // A probe's files are the machine's, and no inputs.
  if (this_thread_may_hang()) return nullptr;
  if (const auto file = real_files().regular_file(path == "-" ? "/dev/stdin" : path)) {
    const std::scoped_lock lock(inputs_mutex);
    inputs_opened.insert(file->identity);
  }
  return std::make_shared<Waiting>(name_of_input(path), Wait::input);
}

bool was_input(const std::string& path) {
  const auto file = real_files().regular_file(path);
  const std::scoped_lock lock(inputs_mutex);
  return file && inputs_opened.contains(file->identity);
}

void make_folders(const std::string& path) {
  const Waiting waiting(path);
  std::error_code error;
  std::filesystem::create_directories(std::u8string(path.begin(), path.end()), error);
  if (error) throw InputError(formatted("can't make {}: {}", path, error.message()));
}

InputError cannot_read(const std::string& path, std::string_view why) {
  return InputError(formatted("can't read {}: {}", name_of_input(path), why));
}

InputError cannot_write(const std::string& path, std::string_view why) {
  return InputError(formatted("can't write {}: {}", path, why));
}

NextPiece read_in_pieces(const std::string& path) {
  return [read = open_input(path), buffer = std::vector<char>(64U << 10), ended = false]() mutable {
    std::size_t size = 0;
    while (!ended && size < buffer.size()) {
      const std::size_t count = read(std::span(buffer).subspan(size));
      ended = count == 0;
      size += count;
    }
    return std::string_view(buffer.data(), size);
  };
}

std::string read_whole(const std::string& path, std::size_t limit) {
  const NextPiece next = read_in_pieces(path);
  std::string bytes;
  for (auto piece = next(); !piece.empty(); piece = next()) {
    if (bytes.append(piece).size() > limit) {
      throw cannot_read(path, "it is larger than the limit of " + byte_size(limit));
    }
  }
  return bytes;
}

}  // namespace doctor::os
