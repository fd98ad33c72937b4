#include "fleet/collection.hpp"

#include <atomic>
#include <future>
#include <thread>

#include "fleet/digest.hpp"
#include "os/files.hpp"
#include "os/streams.hpp"
#include "output/pasted_report.hpp"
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
    } catch (const InputError& error) {
      into_.unreadable.emplace_back(error.what());
      return;
    }
    for (auto& [pod, text] : open_) end_report(text);
    if (reports_ == 0)
      into_.unreadable.push_back(formatted("can't read {}: it holds no report", file_));
  }

 private:
  void feed(std::string_view piece) {
    for (auto end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
      take_line(partial_.empty() ? piece.substr(0, end) : partial_.append(piece.substr(0, end)));
      partial_.clear();
      piece.remove_prefix(end + 1);
    }
    bound(partial_.append(piece));
  }

  void bound(const std::string& text) const {
    if (text.size() > output::largest_report_bytes)
      throw InputError(formatted("can't read {}: a report in it is larger than the limit of {}",
                                 file_, byte_size(output::largest_report_bytes)));
  }

  void take_line(std::string_view line) {
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    if (line.ends_with('\r')) line.remove_suffix(1);
    // kubectl's --prefix and --timestamps. The pods' lines may be interleaved.
    const std::string_view pod = line.starts_with("[pod/") ? before(line, " ") : std::string_view();
    if (!pod.empty()) line = after(line, " ");
    if (line.size() > 20 && line[4] == '-' && line[10] == 'T' && is_digit(line[0]))
      line = after(line, " ");
    std::string& text = pod.empty() ? open_.begin()->second : open_[std::string(pod)];
    const bool starts = line.starts_with('{');
    if (starts) end_report(text);
    if (!starts && text.empty()) return;
    bound(text.append(line));
    if ((starts && trim(line).ends_with('}')) || line == "}") end_report(text);
  }

  void end_report(std::string& text) {
    if (text.empty()) return;
    ++reports_;
    try {
      if (auto node = digest_report(text)) {
        if (node->host.empty())
          node->host = formatted("{}{}", before(path::name(file_), ".json"),
                                 reports_ > 1 ? formatted("-{}", reports_) : "");
        into_.nodes.push_back(std::move(*node));
      }
    } catch (const InputError& error) {
      constexpr int most_named = 5;
      if (++damaged_ <= most_named)
        into_.unreadable.push_back(
            formatted("can't read {}{}: {}", file_,
                      reports_ > 1 ? formatted(" (report {})", reports_) : "", error.what()));
    }
    text.clear();
  }

  std::string file_;
  Collection& into_;
  std::string partial_;
  std::map<std::string, std::string> open_{{"", ""}};
  int reports_ = 0;
  int damaged_ = 0;
};

void add_files(const std::string& folder, Strings& files, Collection& collection) {
  const auto entries = os::real_files().list(folder);
  if (!entries)
    return collection.unreadable.push_back(
        formatted("can't read {}: {}", folder, entries.why().detail));
  for (const auto& [name, type] : *entries) {
    const std::string inside = path::join(folder, name);
    if (name == expected_nodes_file)
      append(collection.expected, expand_node_set(os::real_files().text(inside)));
    // A summary's own pages may have been saved beside the reports.
    if (name.starts_with('.') || name.ends_with(".html") || name.ends_with(".csv")) continue;
    if (type == os::FileType::folder) {
      add_files(inside, files, collection);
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
    if (path != "-" && os::real_files().info(path).is(Reason::absent))
      throw InputError(formatted("can't read {}: there is no such file or folder", path));
    if (os::real_files().is_folder(path)) {
      add_files(path, files, all);
    } else {
      files.push_back(path);
    }
  }
  std::vector<Collection> of_file(files.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> readers;
  for (unsigned reader = std::clamp(std::thread::hardware_concurrency(), 1U, 4U); reader > 0;
       --reader) {
    readers.push_back(std::async(std::launch::async | std::launch::deferred, [&] {
      for (std::size_t i = next++; i < files.size(); i = next++)
        ReportSplitter(files[i], of_file[i]).read();
    }));
  }
  for (auto& reader : readers) reader.get();
  for (Collection& each : of_file) {
    std::ranges::move(each.nodes, std::back_inserter(all.nodes));
    append(all.unreadable, each.unreadable);
  }
  return all;
}

}  // namespace doctor::fleet
