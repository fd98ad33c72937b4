#include "formats/zip.hpp"

#include <minizip/unzip.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "formats/bytes.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace doctor::formats {
namespace {

// Releases of minizip name and size their types differently.
using Position = decltype(unz_file_info64::uncompressed_size);

struct MemoryFile {
  std::string_view bytes;
  std::uint64_t position = 0;
};

MemoryFile& file_of(void* stream) { return *static_cast<MemoryFile*>(stream); }

zlib_filefunc64_def functions_for(MemoryFile& file) {
  zlib_filefunc64_def functions{};
  functions.opaque = &file;
  functions.zopen64_file = [](void* opaque, const void*, int) { return opaque; };
  functions.zclose_file = [](void*, void*) { return 0; };
  functions.zerror_file = [](void*, void*) { return 0; };
  functions.ztell64_file = [](void*, void* stream) -> Position { return file_of(stream).position; };
  functions.zread_file = [](void*, void* stream, void* buffer, auto size) {
    MemoryFile& from = file_of(stream);
    const std::size_t count = from.bytes.copy(static_cast<char*>(buffer), size, from.position);
    from.position += count;
    return static_cast<decltype(size)>(count);
  };
  functions.zseek64_file = [](void*, void* stream, Position offset, int origin) -> long {
    MemoryFile& in = file_of(stream);
    std::uint64_t target = offset;
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) target += in.position;
    if (origin == ZLIB_FILEFUNC_SEEK_END) target += in.bytes.size();
    if (target > in.bytes.size()) return -1;
    in.position = target;
    return 0;
  };
  return functions;
}

void require(bool holds) {
  if (!holds) throw FormatError("the zip archive is truncated or damaged");
}

template <class Visit>
void each_entry(unzFile zip, Visit visit) {
  // A name has at most 65,535 bytes.
  std::vector<char> name(1U << 16);
  int status = unzGoToFirstFile(zip);
  for (; status == UNZ_OK; status = unzGoToNextFile(zip)) {
    unz_file_info64 info{};
    require(unzGetCurrentFileInfo64(zip, &info, name.data(), 1U << 16, nullptr, 0, nullptr, 0) ==
            UNZ_OK);
    visit(name.data(), info);
  }
  require(status == UNZ_END_OF_LIST_OF_FILE);
}

}  // namespace

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

void each_zip_member(std::string_view bytes, const std::function<void(const ZipMember&)>& visit) {
  MemoryFile file{bytes};
  zlib_filefunc64_def functions = functions_for(file);
  const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen2_64("", &functions), unzClose);
  require(zip != nullptr);

  // The library never unpacks a member past the size that it declares, so the sum of those is a
  // true bound.
  constexpr std::uint64_t always_allowed = 64U << 20;
  const std::uint64_t limit =
      std::min(most_unpacked_bytes, std::max(always_allowed, most_unpacked_ratio * bytes.size()));
  std::uint64_t total = 0;
  each_entry(zip.get(), [&](const char*, const unz_file_info64& info) {
    if (info.uncompressed_size > limit - total) {
      throw FormatError(formatted(
          "it unpacks to more than the limit, which is {} and at most {} times its own size",
          byte_size(most_unpacked_bytes), most_unpacked_ratio));
    }
    total += info.uncompressed_size;
  });

  std::vector<char> buffer(256U << 10);
  const auto next_piece = [&] {
    const int count =
        unzReadCurrentFile(zip.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    require(count >= 0);
    return std::string_view(buffer.data(), static_cast<std::size_t>(count));
  };
  each_entry(zip.get(), [&](const char* name, const unz_file_info64& info) {
    if ((info.flag & 1U) != 0) throw FormatError("the zip archive is encrypted");
    require(unzOpenCurrentFile(zip.get()) == UNZ_OK);
    visit({name, next_piece});
    require(unzCloseCurrentFile(zip.get()) == UNZ_OK);
  });
}

}  // namespace doctor::formats
