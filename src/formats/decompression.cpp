#include "formats/decompression.hpp"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <bit>
#include <memory>
#include <new>
#include <span>

#include "formats/bytes.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace doctor::formats {
namespace {

enum class Decoded { part, all, damage, large_window };

// Decodes one stream. Each call shortens `in` and `out` by what it used.
using DecodeStep = std::function<Decoded(std::string_view& in, std::span<char>& out)>;

// zlib, bzip2 and liblzma name their fields alike, and differ in the types.
template <class Stream, class Call>
auto with_buffers(Stream& stream, std::string_view& in, std::span<char>& out, Call call) {
  const std::size_t given = std::min<std::size_t>(in.size(), 1U << 30);
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(in.data()));
  stream.avail_in = static_cast<decltype(stream.avail_in)>(given);
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = static_cast<decltype(stream.avail_out)>(out.size());
  const auto status = call();
  in.remove_prefix(given - stream.avail_in);
  out = out.last(stream.avail_out);
  return status;
}

template <class Stream, class End>
std::shared_ptr<Stream> new_stream(End end) {
  return {new Stream{}, [end](Stream* stream) {
            end(stream);
            delete stream;
          }};
}

DecodeStep gzip_step() {
  constexpr int with_gzip_header = 16;
  const auto stream = new_stream<z_stream>(inflateEnd);
  if (inflateInit2(stream.get(), MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  return [stream](std::string_view& in, std::span<char>& out) {
    const int status =
        with_buffers(*stream, in, out, [&] { return inflate(stream.get(), Z_NO_FLUSH); });
    if (status == Z_STREAM_END) return Decoded::all;
    return status == Z_OK || status == Z_BUF_ERROR ? Decoded::part : Decoded::damage;
  };
}

DecodeStep bzip2_step() {
  const auto stream = new_stream<bz_stream>(BZ2_bzDecompressEnd);
  if (BZ2_bzDecompressInit(stream.get(), 0, 0) != BZ_OK) throw std::bad_alloc();
  return [stream](std::string_view& in, std::span<char>& out) {
    const int status =
        with_buffers(*stream, in, out, [&] { return BZ2_bzDecompress(stream.get()); });
    if (status == BZ_STREAM_END) return Decoded::all;
    return status == BZ_OK ? Decoded::part : Decoded::damage;
  };
}

DecodeStep xz_step() {
  constexpr std::uint64_t own_state = 1U << 20;
  const auto stream = new_stream<lzma_stream>(lzma_end);
  if (lzma_stream_decoder(stream.get(), largest_window + own_state, 0) != LZMA_OK) {
    throw std::bad_alloc();
  }
  return [stream](std::string_view& in, std::span<char>& out) {
    switch (with_buffers(*stream, in, out, [&] { return lzma_code(stream.get(), LZMA_RUN); })) {
      case LZMA_OK:
      case LZMA_BUF_ERROR: return Decoded::part;
      case LZMA_STREAM_END: return Decoded::all;
      case LZMA_MEM_ERROR:
      case LZMA_MEMLIMIT_ERROR: return Decoded::large_window;
      default: return Decoded::damage;
    }
  };
}

DecodeStep zstd_step() {
  const std::shared_ptr<ZSTD_DCtx> stream(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!stream) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(stream.get(), ZSTD_d_windowLogMax, std::countr_zero(largest_window));
  return [stream](std::string_view& in, std::span<char>& out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream.get(), &to, &from);
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    switch (ZSTD_getErrorCode(status)) {
      case ZSTD_error_no_error: return status == 0 ? Decoded::all : Decoded::part;
      case ZSTD_error_memory_allocation:
      case ZSTD_error_frameParameter_windowTooLarge: return Decoded::large_window;
      default: return Decoded::damage;
    }
  };
}

DecodeStep step_for(FileKind kind) {
  switch (kind) {
    case FileKind::gzip: return gzip_step();
    case FileKind::bzip2: return bzip2_step();
    case FileKind::xz: return xz_step();
    default: return zstd_step();
  }
}

class Decompressor {
 public:
  Decompressor(FileKind kind, ByteStream& input)
      : kind_(kind), input_(&input), step_(step_for(kind)) {}

  std::string_view operator()() {
    std::span<char> room(buffer_);
    while (room.size() == buffer_.size()) {
      if (state_ == Decoded::damage) {
        throw FormatError("the compressed data is truncated or damaged");
      }
      if (state_ == Decoded::large_window) {
        throw FormatError(formatted("it takes more memory to unpack than the limit of {}",
                                    byte_size(largest_window)));
      }
      // Parallel compressors write many streams in a row.
      if (state_ == Decoded::all) {
        if (!input_->skip_zeros()) return {};
        step_ = step_for(kind_);
      }
      std::string_view in = input_->take();
      const bool input_ended = in.empty();
      state_ = step_(in, room);
      input_->give_back(in.size());
      if (input_ended && state_ == Decoded::part && room.size() == buffer_.size()) {
        state_ = Decoded::damage;
      }
    }
    return {buffer_.data(), buffer_.size() - room.size()};
  }

 private:
  FileKind kind_;
  ByteStream* input_;
  DecodeStep step_;
  Decoded state_ = Decoded::part;
  std::string buffer_ = std::string(128U << 10, '\0');
};

}  // namespace

NextPiece decompressed(FileKind kind, ByteStream& input) { return Decompressor(kind, input); }

}  // namespace doctor::formats
