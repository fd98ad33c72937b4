#include "fleet/collection.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "fleet/digest.hpp"
#include "fleet/network/record_file.hpp"
#include "fleet/parallel.hpp"
#include "os/files.hpp"
#include "os/streams.hpp"
#include "output/pasted_report.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/node_set.hpp"
#include "util/path.hpp"

namespace doctor::fleet {
namespace {

/// Finds the reports in a stream of lines. One starts with '{' in the first column, and ends on
/// that line or at a '}' there.
class ReportSplitter {
 public:
  ReportSplitter(std::string file, Collection& into) : file_(std::move(file)), into_(into) {}

  void read() {
    try {
      decode_text(os::read_in_pieces(file_), [this](std::string_view piece) { feed(piece); });
      take_line(partial_);
      for (auto& [pod, text] : open_) end_report(text);
      if (reports_ == 0) complain(file_, "it holds no report");
    } catch (const InputError& error) {
      into_.unreadable.emplace_back(error.what());
    }
    if (damaged_ > most_named) {
      complain(file_, formatted("{} more of its reports are damaged", damaged_ - most_named));
    }
  }

 private:
  static constexpr int most_named = 5;

  void complain(std::string_view what, std::string_view why) {
    into_.unreadable.push_back(formatted("can't read {}: {}", what, why));
  }

  void feed(std::string_view piece) {
    for (auto end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
      std::string_view line = piece.substr(0, end);
      if (!partial_.empty()) line = partial_.append(line);
      take_line(line);
      partial_.clear();
      piece.remove_prefix(end + 1);
    }
    refuse_too_large(partial_.append(piece));
  }

  void refuse_too_large(const std::string& text) const {
    if (text.size() <= output::largest_report_bytes) return;
    throw os::cannot_read(file_, "a report in it is larger than the limit of " +
                                     byte_size(output::largest_report_bytes));
  }

  void take_line(std::string_view line) {
    // Where `cat` has joined files, each begins like a file of its own.
    std::string decoded;
    if (!line.empty() && (line[0] & 0x80) != 0) line = decoded = decoded_text(line);
    if (line.ends_with('\r')) line.remove_suffix(1);
    // kubectl's --prefix and --timestamps. The pods' lines may be mixed.
    std::string pod;
    if (line.starts_with("[pod/")) {
      pod = before(line, " ");
      line = after(line, " ");
    }
    const bool has_time =
        line.size() > 20 && is_digit(line[0]) && line[4] == '-' && line[10] == 'T';
    if (has_time) line = after(line, " ");

    std::string& text = open_[pod];
    const bool starts = line.starts_with('{');
    if (starts) end_report(text);
    if (!starts && text.empty()) return;
    refuse_too_large(text.append(line));
    if ((starts && trim(line).ends_with('}')) || line == "}") end_report(text);
  }

  void end_report(std::string& text) {
    if (text.empty()) return;
    ++reports_;
    try {
      add(digest_report(text));
    } catch (const InputError& error) {
      std::string what = file_;
      if (reports_ > 1) what += formatted(" (report {})", reports_);
      if (++damaged_ <= most_named) complain(what, error.what());
    }
    text.clear();
  }

  void add(Digest digest) {
    if (digest.kind != ReportKind::validate && digest.kind != ReportKind::check) {
      return into_.other_kinds.push_back(digest.kind);
    }
    NodeDigest& node = into_.nodes.emplace_back(std::move(digest.node));
    if (!node.host.empty()) return;
    node.host = std::string(before(path::name(file_), ".json"));
    if (reports_ > 1) node.host += formatted("-{}", reports_);
  }

  std::string file_;
  Collection& into_;
  std::string partial_;
  std::map<std::string, std::string> open_;  ///< The unfinished report of each pod.
  int reports_ = 0;
  int damaged_ = 0;
};

void add_expected_nodes(const std::string& file, Collection& collection) {
  try {
    const std::string nodes = os::read_whole(file, output::largest_report_bytes);
    append(collection.expected, expand_node_set(nodes));
  } catch (const InputError& error) {
    collection.unreadable.emplace_back(error.what());
  }
}

// Each folder that gave a report, so that `summarize FOLDER/*.json` misses no fault.
void add_network_records(const Strings& files, Collection& collection) {
  std::set<std::string> folders;
  for (const std::string& file : files) {
    if (file != "-") folders.insert(or_else(path::parent(file), "."));
  }
  for (const std::string& folder : folders) {
    try {
      append(collection.networks, load_network_records(folder));
    } catch (const InputError& error) {
      collection.unreadable.emplace_back(error.what());
    }
  }
  std::ranges::stable_sort(collection.networks, {}, &NetworkRecord::created);
}

void add_files(const std::string& folder, Strings& files, Collection& collection) {
  const auto entries = os::real_files().list(folder);
  if (!entries) {
    collection.unreadable.emplace_back(os::cannot_read(folder, entries.why().detail).what());
    return;
  }
  for (const auto& [name, type] : *entries) {
    const std::string inside = path::join(folder, name);
    if (name == expected_nodes_file) add_expected_nodes(inside, collection);
    // A summary's own pages may have been saved beside the reports.
    if (name.starts_with('.') || name.ends_with(".html") || name.ends_with(".csv")) continue;
    if (type == os::FileType::folder) {
      add_files(inside, files, collection);
    } else if (os::real_files().info(inside).value_or({}).type == os::FileType::fifo) {
      // Nobody has named it, so nobody will write to it.
      collection.unreadable.emplace_back(os::cannot_read(inside, "it is a FIFO").what());
    } else {
      files.push_back(inside);
    }
  }
}

}  // namespace

Collection collect_reports(const Strings& paths) {
  Collection all;
  Strings files;
  for (const std::string& path : paths) {
    if (path != "-" && os::real_files().info(path).is(Reason::absent)) {
      throw os::cannot_read(path, "there is no such file or folder");
    }
    if (os::real_files().is_folder(path)) {
      add_files(path, files, all);
    } else {
      files.push_back(path);
    }
  }
  add_network_records(files, all);
  std::vector<Collection> of_file(files.size());
  const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
  for_each_in_parallel(files.size(), threads,
                       [&](std::size_t i) { ReportSplitter(files[i], of_file[i]).read(); });
  for (Collection& each : of_file) {
    std::ranges::move(each.nodes, std::back_inserter(all.nodes));
    append(all.other_kinds, each.other_kinds);
    append(all.unreadable, each.unreadable);
  }
  return all;
}

void use_expected_names(Collection& collection) {
  const std::set<std::string_view> expected(collection.expected.begin(), collection.expected.end());
  for (NodeDigest& node : collection.nodes) {
    const std::string short_name(before(node.host, "."));
    if (!expected.contains(node.host) && expected.contains(short_name)) node.host = short_name;
  }
}

}  // namespace doctor::fleet
