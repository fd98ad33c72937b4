#include "formats/archive_walk.hpp"

#include <algorithm>

#include "formats/decompression.hpp"
#include "formats/image.hpp"
#include "formats/members.hpp"
#include "formats/zip.hpp"
#include "util/path.hpp"

namespace doctor::formats {
namespace {

// Where some bytes lie, and who wants to know what is in them.
struct WalkPlace {
  std::string path;
  int depth = 0;
  std::function<void(FoundFile)> report;
  std::string* format = nullptr;    ///< Gets the name of what is there.
  ImageReader* layer_of = nullptr;  ///< Where these bytes are a member of a tar.

  WalkPlace deeper() const { return {path, depth + 1, report, format, layer_of}; }
  void name_as(std::string_view name) const {
    if (format != nullptr) *format = name;
  }
};

NextPiece pieces_of(const WholeFile& file, std::uint64_t from) {
  return [&file, rest = file.bytes.substr(from), piece = std::string()]() mutable {
    piece = file.peek(rest.substr(0, 256U << 10));
    rest.remove_prefix(piece.size());
    return std::string_view(piece);
  };
}

bool is_all_zeros(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos;
}

// The `open_` functions say whether they know what the bytes are, and throw FormatError.
class Walker {
 public:
  Walker(const WalkSettings& settings, std::uint64_t size)
      : settings_(settings),
        room_(std::clamp(most_unpacked_ratio * size, always_unpacked_bytes, most_unpacked_bytes)) {}

  Walked walk(const std::string& path, const WholeFile& file) {
    const auto report = [&](FoundFile found) { result_.files.push_back(std::move(found)); };
    const WalkPlace place{path, 0, report, &result_.format};
    guarded(place, [&] {
      const WholeFile timed = with_deadline(file);
      const std::string start = timed.peek(file.bytes.substr(0, kind_is_told_by));
      if (needs_whole_file(kind_of(start)) && open_whole(timed, start, place)) return;
      ByteStream bytes(pieces_of(timed, 0));
      if (!open_packed(bytes, place)) refuse_if_named_as_archive(path);
    });
    return std::move(result_);
  }

 private:
  static bool needs_whole_file(FileKind kind) {
    return kind == FileKind::binary || kind == FileKind::script || kind == FileKind::other;
  }

  static void refuse_if_named_as_archive(const std::string& path) {
    if (!is_named_as_archive(path::name(path))) return;
    throw FormatError("it has an archive's name, but is damaged, encrypted or of an unknown kind");
  }

  static void check_depth(const WalkPlace& place) {
    if (place.depth < deepest_packing) return;
    throw FormatError(formatted("it is nested deeper than the limit of {}", deepest_packing));
  }

  // Runs the work, and names the place as unread if that fails.
  void guarded(const WalkPlace& place, const std::function<void()>& work) {
    try {
      work();
    } catch (const FormatError& error) {
      const bool is_closed = std::exchange(was_closed_, false);
      result_.is_damaged |= !is_late_ && !is_closed;
      place.report({.path = place.path, .unread = or_else(stopped_, error.what())});
    }
  }

  [[noreturn]] void refuse_kind(const std::string& why) {
    was_closed_ = true;
    throw FormatError(why);
  }

  // Once a limit of the whole file is reached, every further step fails.
  void check_limits(std::uint64_t unpacked = 0) {
    if (stopped_.empty() && unpacked > room_) {
      stopped_ = formatted("the file unpacks to more than the limit, which is {} times its size",
                           most_unpacked_ratio);
      stopped_ += " and at most " + byte_size(most_unpacked_bytes);
    }
    if (stopped_.empty() && settings_.deadline.passed()) {
      is_late_ = true;
      stopped_ = "the time ran out; allow more with --timeout";
    }
    if (!stopped_.empty()) throw FormatError(stopped_);
    room_ -= unpacked;
  }

  WholeFile with_deadline(WholeFile file) {
    file.peek = [this, peek = file.peek](std::string_view part) {
      check_limits();
      return peek(part);
    };
    return file;
  }

  bool open_stream(ByteStream& bytes, const WalkPlace& place) {
    const std::string_view start = bytes.peek(kind_is_told_by);
    const FileKind kind = kind_of(start);
    // Only its end shows a zip that has something in front.
    const bool may_end_as_zip = kind == FileKind::other && closed_kind_of(start).empty() &&
                                is_named_as_archive(path::name(place.path));
    if (kind != FileKind::binary && kind != FileKind::script && !may_end_as_zip) {
      return open_packed(bytes, place);
    }
    const std::string kept_start(start.substr(0, kind_is_told_by));
    const WholeFile file = with_deadline(whole_of(bytes));
    return open_whole(file, kept_start, place) || is_empty_tar(kept_start);
  }

  static bool is_empty_tar(std::string_view start) {
    return start.size() >= 512 && start.size() < kind_is_told_by && is_all_zeros(start);
  }

  WholeFile whole_of(ByteStream& bytes) const {
    constexpr std::size_t most_in_memory = 2U << 20;
    const auto held = std::make_shared<std::string>();
    while (held->size() < most_in_memory) {
      const std::string_view piece = bytes.take();
      if (piece.empty()) return {*held, copy_of, held};
      *held += piece;
    }
    std::uint64_t size = 0;
    return settings_.store([&] {
      const std::string_view piece = size == 0 ? std::string_view(*held) : bytes.take();
      size += piece.size();
      if (size > largest_packed_binary) {
        throw FormatError("it is larger than the limit of " + byte_size(largest_packed_binary));
      }
      return piece;
    });
  }

  bool open_whole(const WholeFile& file, std::string_view start, const WalkPlace& place) {
    const FileKind kind = kind_of(start);
    if (kind == FileKind::binary) {
      open_binary(file, start, place);
      return true;
    }
    if (!closed_kind_of(start).empty()) return false;
    if (open_zip_at_end(file, 0, place)) return true;
    if (kind != FileKind::script) return false;
    // An installer such as NVIDIA's .run files or Miniconda is a script, and then an archive.
    const std::size_t last = std::min(file.bytes.size(), zip_tail_size);
    const std::string end = file.peek(file.bytes.substr(file.bytes.size() - last));
    if (!contains(end, '\0') && !has_base64_payload(start)) return false;
    refuse_kind("it is a script with packed data; unpack that, and inspect the folder");
  }

  bool open_zip_at_end(const WholeFile& file, std::uint64_t from, const WalkPlace& place) {
    const auto start = start_of_zip(file.bytes, file.peek);
    if (!start || *start < from) return false;
    ByteStream bytes(pieces_of(file, *start));
    return open_packed(bytes, place);
  }

  void open_binary(const WholeFile& file, std::string_view start, const WalkPlace& place) {
    // So much holds any signature, and no library.
    constexpr std::uint64_t most_unexplained = 16U << 10;
    const Binary binary = read_binary(file.bytes, file.peek);
    place.name_as(binary.format);
    if (place.format != nullptr) result_.binary = binary;
    if (!binary.code.empty() || std::ranges::any_of(binary.needs, settings_.matters)) {
      place.report({place.path, binary});
    }
    if (start.starts_with("\177ELF") && starts_with_any(start.substr(8), {"AI\1", "AI\2"})) {
      refuse_kind("it is an AppImage; unpack it with --appimage-extract, and inspect the folder");
    }
    if (binary.appended_at == 0) return;
    check_depth(place);
    const WalkPlace behind{path::of_member(place.path, "(appended data)"), place.depth + 1,
                           place.report};
    guarded(behind, [&] {
      if (open_zip_at_end(file, binary.appended_at, behind)) return;
      ByteStream bytes(pieces_of(file, binary.appended_at));
      if (!bytes.skip_zeros() || open_stream(bytes, behind)) return;
      if (file.bytes.size() - binary.appended_at <= most_unexplained) return;
      refuse_kind("it is of no kind that the doctor knows");
    });
  }

  bool open_packed(ByteStream& bytes, const WalkPlace& place) {
    const std::string_view start = bytes.peek(kind_is_told_by);
    const FileKind kind = kind_of(start);
    if (needs_whole_file(kind)) {
      if (const std::string_view closed = closed_kind_of(start); !closed.empty()) {
        refuse_kind(formatted("it is {}, which the doctor does not open", closed));
      }
      // Its start may be wrong or short only because it is damaged.
      bytes.check();
      if (is_failed_binary(path::name(place.path), start)) {
        throw FormatError("it has a binary's name, but is damaged or of an unknown kind");
      }
      const bool is_empty = is_empty_tar(start);
      if (is_empty) place.name_as("tar archive");
      return is_empty;
    }
    check_depth(place);
    if (kind == FileKind::zip) {
      open_zip(bytes, place);
    } else if (kind == FileKind::rpm) {
      open_rpm(bytes, place);
    } else if (kind == FileKind::tar || kind == FileKind::ar || kind == FileKind::cpio) {
      open_archive(kind, bytes, place);
    } else {
      return open_compressed(kind, bytes, place);
    }
    return true;
  }

  bool open_compressed(FileKind kind, ByteStream& bytes, const WalkPlace& place) {
    const NextPiece next = decompressed(kind, bytes);
    ByteStream plain([&] {
      const std::string_view piece = next();
      check_limits(piece.size());
      return piece;
    });
    return open_stream(plain, place.deeper());
  }

  // `see` gets each member first, and may change who hears of what is in it.
  bool visit_members(FileKind kind, ByteStream& bytes, const WalkPlace& place,
                     const std::function<void(const Member&, ByteStream&, WalkPlace&)>& see) {
    const auto place_of = [&](const std::string& name) {
      return WalkPlace{path::of_member(place.path, name), place.depth + 1, place.report};
    };
    const auto visit = [&](const Member& member) {
      check_limits();
      ByteStream inside(member.bytes);
      WalkPlace inner = place_of(member.name);
      see(member, inside, inner);
      if (!member.has_data) return;
      guarded(inner, [&] {
        const bool is_json = starts_with_any(trim(inside.peek(64)), {"{", "["});
        if (open_stream(inside, inner)) return;
        refuse_if_named_as_archive(inner.path);
        if (inner.layer_of != nullptr && !is_json) inner.layer_of->mark_as_unknown();
      });
    };
    const auto damaged = [&](const std::string& name, const std::string& why) {
      guarded(place_of(name), [&] { throw FormatError(why); });
    };
    return each_member(kind, bytes, {visit, damaged, [&](auto count) { check_limits(count); }});
  }

  void open_rpm(ByteStream& bytes, const WalkPlace& place) {
    const auto visit = [&](const Member& payload) {
      ByteStream inside(payload.bytes);
      if (open_packed(inside, place.deeper())) return;
      throw FormatError("its payload is damaged or of an unknown kind");
    };
    each_member(FileKind::rpm, bytes, {visit, {}, {}});
    place.name_as("RPM package");
  }

  // A zip's own binaries are judged as one, as they are installed as one. So is all of a wheel.
  void open_zip(ByteStream& bytes, const WalkPlace& place) {
    FileSum sum(settings_.matters);
    FileList others(settings_.matters);
    bool is_wheel = place.path.ends_with(".whl");
    bool is_conda = false;
    WalkPlace zip = place;
    zip.report = [&](FoundFile file) { others.add(std::move(file)); };
    const auto see = [&](const Member& member, ByteStream&, WalkPlace& inner) {
      is_wheel |= contains(member.name, ".dist-info/");
      is_conda |= member.name.starts_with("pkg-") && member.name.ends_with(".tar.zst");
      sum.bring(path::name(member.name));
      inner.report = [&, own_path = inner.path](FoundFile file) {
        const bool is_own = file.path == own_path && file.unread.empty() && file.members.empty();
        return is_own ? sum.add(file) : others.add(std::move(file));
      };
    };
    guarded(zip, [&] { visit_members(FileKind::zip, bytes, zip, see); });

    std::vector<FoundFile> files = others.take(place.path);
    if (is_wheel && (sum.count() > 0 || files.size() != 1 || files[0].path != place.path)) {
      for (const FoundFile& file : std::exchange(files, {})) sum.add(file);
    }
    if (sum.count() > 0) place.report(sum.result(place.path, "wheel"));
    for (FoundFile& file : files) place.report(std::move(file));
    place.name_as(is_conda && !is_wheel ? "conda package" : "wheel");
  }

  void open_archive(FileKind kind, ByteStream& bytes, const WalkPlace& place) {
    FileList list(settings_.matters);
    ImageReader image;
    std::string format = kind == FileKind::tar ? "tar archive" : "archive";
    bool awaits_data = false;
    WalkPlace archive = place;
    archive.report = [&](FoundFile file) { list.add(std::move(file)); };
    const auto see = [&](const Member& member, ByteStream& inside, WalkPlace& inner) {
      if (kind == FileKind::ar && member.name == "debian-binary") {
        format = "Debian package";
        awaits_data = true;
      }
      if (member.name.starts_with("data.tar")) awaits_data = false;
      if (kind != FileKind::tar) return;
      image.begin_member(member, inside);
      inner.layer_of = &image;
      if (place.layer_of == nullptr) return;
      place.layer_of->add_to_layer(member);
      inner.report = [&](FoundFile file) {
        place.layer_of->mark_as_listed(member.name);
        list.add(std::move(file));
      };
    };
    guarded(archive, [&] {
      // Some tools leave the mark out of a layer. Packing around a tar shows a cut by itself.
      if (!visit_members(kind, bytes, archive, see) && place.depth == 0) {
        throw FormatError("the archive is truncated: it lacks the mark at its end");
      }
      if (awaits_data) throw FormatError("the package is truncated: it lacks its data.tar");
      // Archives can be joined end to end. Reading on also brings a compression's sum to light.
      if (!bytes.skip_zeros()) return;
      if (!open_packed(bytes, {place.path, place.depth + 1, archive.report})) {
        throw FormatError("the archive is damaged: other data follows its end");
      }
    });
    std::vector<FoundFile> files = list.take(place.path);
    if (image.flatten(place.path, files)) format = "container image";
    for (FoundFile& file : files) place.report(std::move(file));
    place.name_as(format);
  }

  const WalkSettings& settings_;
  std::uint64_t room_;
  std::string stopped_;
  bool is_late_ = false;
  bool was_closed_ = false;
  Walked result_;
};

}  // namespace

Walked walk_file(const std::string& path, const WholeFile& file, const WalkSettings& settings) {
  return Walker(settings, file.bytes.size()).walk(path, file);
}

}  // namespace doctor::formats
