#include "os/streams.hpp"

#include <vector>

#include "util/format.hpp"
#include "util/text.hpp"

namespace doctor::os {

InputError cannot_read(const std::string& path, std::string_view why) {
  return InputError(formatted("can't read {}: {}", path == "-" ? "standard input" : path, why));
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
