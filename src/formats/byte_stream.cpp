#include "formats/byte_stream.hpp"

#include <algorithm>

#include "formats/bytes.hpp"

namespace doctor::formats {

std::string_view ByteStream::fetch() {
  if (!after_ready_.empty()) return std::exchange(after_ready_, {});
  if (ended_) return {};
  std::string_view piece;
  try {
    piece = input_();
  } catch (const FormatError&) {
    failure_ = std::current_exception();
  }
  ended_ = piece.empty();
  return piece;
}

std::string_view ByteStream::peek(std::size_t least) {
  taken_ = {};
  if (ready_.empty()) ready_ = fetch();
  if (ready_.size() >= least) return ready_;
  std::string joined(ready_);
  while (joined.size() < least) {
    const std::string_view piece = fetch();
    if (piece.empty()) break;
    const std::size_t used = std::min(piece.size(), least - joined.size());
    joined += piece.substr(0, used);
    after_ready_ = piece.substr(used);
  }
  joined_ = std::move(joined);
  ready_ = joined_;
  return ready_;
}

void ByteStream::check() const {
  if (failure_) std::rethrow_exception(failure_);
}

std::string_view ByteStream::take() {
  if (peek(0).empty()) check();
  taken_ = std::exchange(ready_, {});
  return taken_;
}

void ByteStream::give_back(std::size_t count) {
  if (taken_.empty()) return;
  ready_ = taken_.substr(taken_.size() - std::min(count, taken_.size()));
  taken_ = {};
}

bool ByteStream::skip_to(std::string_view marker) {
  while (peek(marker.size()).size() >= marker.size()) {
    if (const auto at = ready_.find(marker); at != std::string_view::npos) {
      ready_.remove_prefix(at);
      return true;
    }
    ready_.remove_prefix(ready_.size() - marker.size() + 1);
    // Join the end of this piece with much of the next, and not with one byte of it.
    peek(marker.size() + 4096);
  }
  while (!take().empty()) continue;
  return false;
}

bool ByteStream::skip_zeros() {
  for (auto piece = take(); !piece.empty(); piece = take()) {
    if (const auto at = piece.find_first_not_of('\0'); at != std::string_view::npos) {
      give_back(piece.size() - at);
      return true;
    }
  }
  return false;
}

}  // namespace doctor::formats
