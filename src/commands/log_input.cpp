#include "commands/log_input.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats/bytes.hpp"
#include "formats/notebook.hpp"
#include "formats/packed.hpp"
#include "knowledge/not_logs.hpp"
#include "os/files.hpp"
#include "os/streams.hpp"
#include "util/format.hpp"
#include "util/path.hpp"

namespace doctor::commands {
namespace {

constexpr std::size_t most_log_files = 10000;
constexpr int deepest_archive = 3;

/// Why input that starts like this is no log. Empty where it may be one.
std::string refusal_of(std::string_view start) {
  using namespace std::string_view_literals;
  if (starts_with_any(start, {"\x89PNG", "\xff\xd8\xff", "%PDF-"})) {
    return "is a picture or a PDF; copy the error as text";
  }
  if (starts_with_any(start, {"\177ELF", "MZ\x90\x00"sv})) {
    return "is a program or a library, not a log; try: cuda-doctor inspect FILE";
  }
  // Zeros do not count: UTF-16 has them, and so has a log that was rotated in place.
  const auto is_never_in_text = [](char c) { return (c > 0 && c < 7) || (c > 15 && c < 26); };
  start = start.substr(0, 4096);
  const bool has_mark = starts_with_any(start, {"\xff\xfe", "\xfe\xff"});
  const auto strange = std::ranges::count_if(start, is_never_in_text);
  const bool has_no_words = std::ranges::count_if(start, is_letter) * 3 < std::ssize(start);
  if (!has_mark && has_no_words && strange > 16 && strange * 30 > std::ssize(start)) {
    return "is binary data, not a log";
  }
  return "";
}

// By its name too, as the first piece may hold nothing that only a notebook has.
bool is_named_as_notebook(std::string_view name, std::string_view start) {
  const std::size_t place = name.rfind(".ipynb");
  return place != name.npos && trim(start).starts_with('{') &&
         is_one_of(name.substr(place + 6), {"", ".gz", ".xz", ".zst", ".bz2"});
}

// For one that an editor or PowerShell has saved with a mark, or in UTF-16.
std::string notebook_in_utf8(const NextPiece& bytes) {
  constexpr std::size_t largest = 64U << 20;
  std::string text;
  decode_text(bytes, [&](std::string_view piece) {
    if (text.append(piece).size() <= largest) return;
    throw FormatError("save a notebook of over " + byte_size(largest) + " as plain UTF-8");
  });
  return text;
}

class LogGatherer {
 public:
  void read_named(const std::string& path) {
    if (path != "-" && files_.is_folder(path)) return read_folder(path);
    if (is_new(path)) unpack(path == "-" ? "" : path, os::read_in_pieces(path), 0);
  }

  LogInput finish() {
    if (logs_read_ == 0) throw InputError(why_there_is_no_log());
    for (const std::string& problem : problems_) reader_.add_remark("Not read whole: " + problem);
    for (const auto& [kind, names] : passed_over_) {
      const auto more = names.size() > 1 ? formatted(" and {} more", names.size() - 1) : "";
      reader_.add_remark(formatted("Passed over as {}: {}{}.", kind, names.front(), more));
    }
    return {reader_.finish(), problems_.empty()};
  }

 private:
  std::string why_there_is_no_log() const {
    if (!problems_.empty()) return problems_.front();
    if (!passed_over_.empty()) {
      return "there is only source code or data, and no log; to read such a file, name it";
    }
    return "the log is empty; errors go to standard error, so try: COMMAND 2>&1 | cuda-doctor "
           "explain";
  }

  bool is_new(const std::string& path) {
    const auto info = files_.info(path);
    return !info || info->type != os::FileType::regular || seen_.insert(info->identity).second;
  }

  bool passes_over(const std::string& name) {
    const std::string kind = knowledge::other_kind_of_file(name);
    if (!kind.empty()) passed_over_[kind].push_back(name);
    return !kind.empty();
  }

  void read_folder(const std::string& folder) {
    const auto entries = files_.list(folder);
    if (!entries) return problems_.push_back(formatted("the folder {} can't be listed", folder));
    for (const os::FolderEntry& entry : *entries) {
      const std::string path = path::join(folder, entry.name);
      if (entry.type != os::FileType::folder) {
        read_found(path);
      } else if (entry.name.starts_with('.') || entry.name.ends_with("-packages")) {
        passed_over_["a folder of tools"].push_back(path);
      } else {
        read_folder(path);
      }
    }
  }

  void read_found(const std::string& path) {
    const auto info = files_.info(path);
    // A FIFO would never end, and a link to a folder may lead back here.
    if (info && info->type != os::FileType::regular) {
      return passed_over_["no plain file"].push_back(path);
    }
    if (passes_over(path) || !is_new(path)) return;
    try {
      unpack(path, os::read_in_pieces(path), 1);
    } catch (const InputError& error) {
      problems_.emplace_back(error.what());
    }
  }

  /// `depth` is 0 for a file that the user named.
  void unpack(const std::string& name, const NextPiece& input, int depth) {
    try {
      formats::each_packed_file(input, [&](const std::string& member, const NextPiece& bytes) {
        if (member.empty()) return read_file(name, bytes, depth == 0);
        const std::string inner = name.empty() ? member : formatted("{}:{}", name, member);
        if (passes_over(inner)) return;
        if (depth < deepest_archive) return unpack(inner, bytes, depth + 1);
        add_once(problems_, formatted("{} holds archives that are nested too deep", name));
      });
    } catch (const FormatError& error) {
      problems_.push_back(formatted("{}: {}", or_else(name, "the input"), error.what()));
    }
  }

  void read_file(const std::string& name, const NextPiece& bytes, bool was_named) {
    std::string_view start = bytes();
    if (const std::string refusal = refusal_of(start); !refusal.empty()) {
      if (was_named) return problems_.push_back(or_else(name, "the input") + " " + refusal);
      return passed_over_["data"].push_back(name);
    }
    if (logs_read_ == most_log_files) {
      return add_once(problems_, formatted("there are more than {} files", most_log_files));
    }
    const std::string text = decoded_text(start);
    const bool is_plain_utf8 = text == start;
    const bool is_notebook = formats::is_notebook(text) || is_named_as_notebook(name, text);
    const NextPiece all = [&] { return start.empty() ? bytes() : std::exchange(start, {}); };
    reader_.begin_file(name);
    if (is_notebook) {
      read_notebook(name, all, is_plain_utf8);
    } else {
      decode_text(all, [&](std::string_view piece) { reader_.feed(piece); });
    }
    if (reader_.end_file()) {
      ++logs_read_;
    } else if (is_notebook && was_named) {
      problems_.push_back(or_else(name, "the input") +
                          " is a notebook without outputs; run it, and save it again");
    }
  }

  void read_notebook(const std::string& name, const NextPiece& bytes, bool is_plain_utf8) {
    int last_cell = 0;
    try {
      const std::string whole = is_plain_utf8 ? "" : notebook_in_utf8(bytes);
      const NextPiece decoded = [rest = std::string_view(whole)]() mutable {
        return std::exchange(rest, {});
      };
      const NextPiece& json = is_plain_utf8 ? bytes : decoded;
      formats::each_notebook_output(json, [&](int cell, std::string_view text) {
        if (std::exchange(last_cell, cell) != cell) reader_.begin_part(formatted("cell {}", cell));
        reader_.feed(text);
      });
    } catch (const FormatError& error) {
      problems_.push_back(formatted("{}: {}", or_else(name, "the input"), error.what()));
    }
  }

  const os::Files& files_ = os::real_files();
  logs::LogReader reader_{/*reads_names=*/true};
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen_;
  std::size_t logs_read_ = 0;
  Strings problems_;
  std::map<std::string, Strings> passed_over_;
};

}  // namespace

LogInput read_logs(const Strings& paths) {
  LogGatherer gatherer;
  for (const std::string& path : paths) gatherer.read_named(path);
  return gatherer.finish();
}

}  // namespace doctor::commands
