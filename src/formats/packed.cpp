#include "formats/packed.hpp"

#include <exception>
#include <utility>

#include "formats/bytes.hpp"
#include "formats/libarchive.hpp"

namespace doctor::formats {
namespace {

// One libarchive reader. A failure only ends its data; the first is kept, to be thrown later.
class Unpacker {
 public:
  Unpacker(const NextPiece& input, const char* what, std::exception_ptr& failure)
      : input_(input), what_(what), failure_(failure) {
    archive_read_support_format_raw(handle_.get());
    archive_read_support_format_empty(handle_.get());
  }

  void allow(int (*support)(archive*)) {
    // Any other answer means that it would start a program to do the work.
    if (support(new_archive().get()) == ARCHIVE_OK) support(handle_.get());
  }

  // Says whether there may be files.
  bool open() {
    if (archive_read_open(handle_.get(), this, nullptr, read_input, nullptr) == ARCHIVE_OK) {
      return true;
    }
    note_damage();
    return false;
  }

  // Null after the last.
  archive_entry* next_file() {
    archive_entry* entry = nullptr;
    int status = read_header_in_utf8(handle_.get(), &entry);
    // tar looks for the next good header.
    for (; status == ARCHIVE_RETRY; status = read_header_in_utf8(handle_.get(), &entry)) {
      note_damage();
    }
    in_file_ = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    if (!in_file_ && status != ARCHIVE_EOF) note_damage();
    return in_file_ ? entry : nullptr;
  }

  std::string_view next_piece() {
    while (in_file_) {
      const void* bytes = nullptr;
      std::size_t size = 0;
      la_int64_t offset = 0;
      const int status = archive_read_data_block(handle_.get(), &bytes, &size, &offset);
      in_file_ = status == ARCHIVE_OK;
      if (status < ARCHIVE_OK) note_damage();
      // A wrong checksum comes with the last piece.
      if (status != ARCHIVE_FATAL && bytes != nullptr && size > 0) {
        return {static_cast<const char*>(bytes), size};
      }
    }
    return {};
  }

  int format() const { return archive_format(handle_.get()); }

  void note(const std::string& message) {
    if (!failure_) failure_ = std::make_exception_ptr(FormatError(message));
  }

 private:
  static la_ssize_t read_input(archive*, void* data, const void** bytes) {
    Unpacker& self = *static_cast<Unpacker*>(data);
    try {
      const std::string_view piece = self.input_();
      *bytes = piece.data();
      return static_cast<la_ssize_t>(piece.size());
    } catch (...) {
      // As an end and not an error, after which libarchive would drop what it holds.
      if (!self.failure_) self.failure_ = std::current_exception();
      return 0;
    }
  }

  void note_damage() { note(damage_message(handle_.get(), what_)); }

  const NextPiece& input_;
  const char* what_;
  std::exception_ptr& failure_;
  ArchiveHandle handle_ = new_archive();
  bool in_file_ = false;
};

// The pieces of the current file. Short ones at its start are joined, and only those are copied.
class PackedPieces {
 public:
  explicit PackedPieces(Unpacker& from) : from_(from), first_(from.next_piece()) {
    constexpr std::size_t least = 4096;
    if (first_.size() >= least) return;
    for (auto piece = first_; !piece.empty(); piece = from.next_piece()) {
      const std::size_t wanted = least - joined_.size();
      joined_ += piece.substr(0, wanted);
      if (piece.size() < wanted) continue;
      second_ = piece.substr(wanted);
      break;
    }
    first_ = joined_;
  }

  std::string_view first() const { return first_; }

  std::string_view operator()() {
    if (first_.empty()) return from_.next_piece();
    return std::exchange(first_, std::exchange(second_, {}));
  }

 private:
  Unpacker& from_;
  std::string joined_;
  std::string_view first_;
  std::string_view second_;
};

}  // namespace

void each_packed_file(
    const NextPiece& input,
    const std::function<void(const std::string& name, const NextPiece& bytes)>& visit) {
  // Two readers, since a single one drops what it holds when an error meets its look for a tar.
  std::exception_ptr failure;
  Unpacker stream(input, "compressed data", failure);
  stream.allow(archive_read_support_filter_gzip);
  stream.allow(archive_read_support_filter_xz);
  stream.allow(archive_read_support_filter_zstd);
  stream.allow(archive_read_support_filter_bzip2);
  if (stream.open()) stream.next_file();
  PackedPieces pieces(stream);
  const NextPiece unpacked = std::ref(pieces);

  Unpacker files(unpacked, "archive", failure);
  files.allow(archive_read_support_format_zip_streamable);
  // A log that was rotated in place starts with zeros, and would pass for an empty tar.
  if (!pieces.first().starts_with('\0')) files.allow(archive_read_support_format_tar);
  if (files.open()) {
    while (archive_entry* entry = files.next_file()) {
      if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry)) continue;
      if (archive_entry_is_encrypted(entry) != 0) {
        files.note("the zip archive is encrypted");
        continue;
      }
      const std::string name = files.format() == ARCHIVE_FORMAT_RAW ? "" : member_name(entry);
      PackedPieces bytes(files);
      visit(name, std::ref(bytes));
    }
    if (files.format() == ARCHIVE_FORMAT_EMPTY && !failure) visit("", unpacked);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace doctor::formats
