#include "formats/members.hpp"

#include <algorithm>
#include <exception>
#include <limits>
#include <utility>

#include "formats/bytes.hpp"
#include "formats/libarchive.hpp"
#include "formats/zip.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace doctor::formats {
namespace {

// libarchive keeps a whole header in memory, with its names and maps.
constexpr std::int64_t largest_header = 4 << 20;
// A smaller member of a zip is read even if nobody wants it, as only its sum shows that its first
// bytes were right.
constexpr std::int64_t largest_checked_member = 16 << 20;

std::string bare_name(std::string_view name) {
  while (starts_with_any(name, {"./", "/"})) name.remove_prefix(name.find('/') + 1);
  while (name.ends_with('/')) name.remove_suffix(1);
  return shortened(name, 1024);
}

class MemberReader {
 public:
  MemberReader(FileKind kind, ByteStream& input, const MemberVisitor& visitor)
      : kind_(kind), input_(input), visitor_(visitor) {
    archive* handle = handle_.get();
    if (kind == FileKind::tar) archive_read_support_format_tar(handle);
    if (kind == FileKind::zip) archive_read_support_format_zip_streamable(handle);
    if (kind == FileKind::ar) archive_read_support_format_ar(handle);
    if (kind == FileKind::cpio) archive_read_support_format_cpio(handle);
    if (kind == FileKind::rpm) {
      archive_read_support_filter_rpm(handle);
      archive_read_support_format_raw(handle);
    }
  }

  // Returns what went wrong, if anything did. Throws what the input threw.
  std::string read_all(std::uint64_t& count) {
    archive* handle = handle_.get();
    is_dead_ = archive_read_open(handle, this, nullptr, supply, nullptr) != ARCHIVE_OK;
    while (!is_dead_) {
      archive_entry* entry = nullptr;
      header_from_ = supplied_;
      const int status = read_header_in_utf8(handle, &entry);
      header_from_ = -1;
      if (status == ARCHIVE_EOF) break;
      if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
        ++count;
        read_member(entry);
      } else if (status == ARCHIVE_RETRY) {
        // tar looks for the next good header.
        problem_ = damage();
      } else {
        is_dead_ = true;
      }
    }
    if (failure_) std::rethrow_exception(failure_);
    const std::int64_t used = archive_filter_bytes(handle, -1);
    has_end_mark_ = used > archive_read_header_position(handle);
    input_.give_back(static_cast<std::size_t>(std::max<std::int64_t>(0, supplied_ - used)));
    return is_dead_ ? damage() : problem_;
  }

  bool has_end_mark() const { return has_end_mark_; }

 private:
  static la_ssize_t supply(archive*, void* data, const void** bytes) {
    MemberReader& self = *static_cast<MemberReader*>(data);
    try {
      if (self.header_from_ >= 0 && self.supplied_ - self.header_from_ > largest_header) {
        throw FormatError("a header in it is larger than the limit of " +
                          byte_size(largest_header));
      }
      const std::string_view piece = self.input_.take();
      self.supplied_ += std::ssize(piece);
      *bytes = piece.data();
      return static_cast<la_ssize_t>(piece.size());
    } catch (...) {
      // As an end and not an error, after which libarchive would drop what it holds.
      self.failure_ = std::current_exception();
      return 0;
    }
  }

  std::string damage() const { return damage_message(handle_.get(), "archive"); }

  std::string refusal_of(archive_entry* entry) const {
    if (archive_entry_is_encrypted(entry) != 0) return "it is encrypted";
    const char* format = archive_format_name(handle_.get());
    // libarchive would give these as much memory as they ask for.
    if (kind_ == FileKind::zip && format != nullptr &&
        contains_any(format, {"lzma", "xz", "ppmd"})) {
      return "the doctor does not unpack its method, " + std::string(format);
    }
    return {};
  }

  void read_member(archive_entry* entry) {
    const char* link = archive_entry_hardlink(entry);
    const char* target = archive_entry_symlink(entry);
    const std::int64_t size = archive_entry_size(entry);
    const bool is_sized = archive_entry_size_is_set(entry) != 0;
    const std::string refusal = refusal_of(entry);
    position_ = 0;
    zeros_ = 0;
    block_ = {};
    is_open_ = true;
    has_thrown_ = false;
    const Member member{
        .name = bare_name(member_name(entry)),
        .is_folder = archive_entry_filetype(entry) == AE_IFDIR,
        .has_data = link != nullptr ? size > 0 : archive_entry_filetype(entry) == AE_IFREG,
        .same_as = link != nullptr ? bare_name(link) : "",
        .points_to = target != nullptr ? target : "",
        .bytes = [&] { return refusal.empty() ? next_piece() : throw FormatError(refusal); },
    };
    visitor_.visit(member);
    // Without a size, libarchive's way to skip can stop within a zip that the member holds.
    if (kind_ == FileKind::zip && refusal.empty() &&
        (!is_sized || size <= largest_checked_member)) {
      try {
        while (!has_thrown_ && !next_piece().empty()) continue;
      } catch (const FormatError& error) {
        if (!failure_) visitor_.damaged(member.name, error.what());
      }
    }
    if (is_dead_ || kind_ == FileKind::rpm) return;
    if (kind_ == FileKind::zip && is_open_ && size > position_) {
      visitor_.grew(static_cast<std::uint64_t>(size - position_));
    }
    is_dead_ = archive_read_data_skip(handle_.get()) < ARCHIVE_WARN;
  }

  std::string_view next_piece() {
    while (is_open_ && zeros_ == 0 && block_.empty()) read_block();
    if (zeros_ == 0) return std::exchange(block_, {});
    static const std::string hole(64U << 10, '\0');
    const std::size_t count = std::min<std::uint64_t>(zeros_, hole.size());
    visitor_.grew(count);
    zeros_ -= count;
    return std::string_view(hole).substr(0, count);
  }

  void read_block() {
    const void* bytes = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(handle_.get(), &bytes, &size, &offset);
    is_open_ = status == ARCHIVE_OK;
    if (status < ARCHIVE_OK) {
      has_thrown_ = true;
      is_dead_ = status == ARCHIVE_FATAL;
      if (failure_) std::rethrow_exception(failure_);
      throw FormatError(damage_message(handle_.get(), "member"));
    }
    // A sparse file leaves out its runs of zeros.
    if (kind_ == FileKind::tar && offset > position_) {
      zeros_ = static_cast<std::uint64_t>(offset - position_);
      position_ = offset;
    }
    if (!is_open_ || bytes == nullptr) return;
    if (kind_ == FileKind::zip) visitor_.grew(size);
    block_ = {static_cast<const char*>(bytes), size};
    position_ += std::min<std::int64_t>(std::ssize(block_),
                                        std::numeric_limits<std::int64_t>::max() - position_);
  }

  FileKind kind_;
  ByteStream& input_;
  const MemberVisitor& visitor_;
  ArchiveHandle handle_ = new_archive();
  std::exception_ptr failure_;
  std::string problem_;
  std::int64_t supplied_ = 0;
  std::int64_t header_from_ = -1;
  bool is_dead_ = false;
  bool has_end_mark_ = false;

  // Of the current member.
  bool is_open_ = false;
  bool has_thrown_ = false;
  std::int64_t position_ = 0;
  std::uint64_t zeros_ = 0;
  std::string_view block_;
};

void each_zip_member(ByteStream& input, const MemberVisitor& visitor) {
  constexpr int most_restarts = 100;
  std::uint64_t count = 0;
  std::string problem = MemberReader(FileKind::zip, input, visitor).read_all(count);
  // Each member stands alone, so a new reader can go on behind a damaged one.
  for (int restarts = 0; !problem.empty(); ++restarts) {
    if (restarts == most_restarts || !input.skip_to("PK\3\4")) throw FormatError(problem);
    problem = MemberReader(FileKind::zip, input, visitor).read_all(count);
  }
  std::string tail;
  for (auto piece = input.take(); !piece.empty(); piece = input.take()) {
    add_keeping_end(tail, piece, zip_tail_size);
  }
  const auto listed = zip_member_count(tail);
  if (!listed) throw FormatError("the zip archive is truncated or damaged: its end is missing");
  // libarchive passes over a member whose header is damaged.
  if (count < *listed) {
    throw FormatError(formatted("the zip archive is damaged: only {} of its {} members were found",
                                count, *listed));
  }
}

}  // namespace

bool each_member(FileKind kind, ByteStream& input, const MemberVisitor& visitor) {
  if (kind == FileKind::zip) {
    each_zip_member(input, visitor);
    return true;
  }
  std::uint64_t count = 0;
  MemberReader reader(kind, input, visitor);
  const std::string problem = reader.read_all(count);
  if (!problem.empty()) throw FormatError(problem);
  return kind != FileKind::tar || reader.has_end_mark();
}

}  // namespace doctor::formats
