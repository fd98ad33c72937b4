#include "logs/facts/link_losses.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "logs/origin.hpp"
#include "util/text.hpp"

namespace doctor::logs {
namespace {

constexpr std::size_t most_link_lines = 20'000;
constexpr double end_of_boot_seconds = 300;
constexpr double shutdown_seconds = 120;
// A large server tests itself for a long time before Linux starts.
constexpr double restart_seconds = 1800;
constexpr double set_down_seconds = 5;

constexpr std::array<std::string_view, 5> shutdown_lines{
    "System is rebooting", "System is powering down", "Reached target Shutdown",
    "Reached target System Shutdown", "Reached target System Reboot"};

struct LossLine {
  std::string name;
  std::string_view device;
  bool from_kernel = false;
  bool is_set_down = false;  ///< No loss yet, but one will follow.
};

std::string_view name_at_end_of(std::string_view text) {
  std::size_t begin = text.size();
  while (begin > 0 && (is_word_char(text[begin - 1]) || text[begin - 1] == '-')) --begin;
  return text.substr(begin);
}

/// The PCI address in "mlx5_core 0000:1b:00.0 ens1np0".
std::string_view device_before_name(std::string_view text) {
  text.remove_suffix(name_at_end_of(text).size());
  text = trim(text);
  const std::string_view word = text.substr(text.rfind(' ') + 1);
  const bool is_address = std::ranges::count(word, ':') == 2 && contains(word, '.');
  return is_address ? word : std::string_view();
}

// The kernel's RDMA core: "mlx5_core 0000:1b:00.0 mlx5_3: Port: 1 Link DOWN". systemd-networkd
// writes "ib0: Link DOWN" where someone sets the interface down.
std::optional<LossLine> link_down_in(std::string_view line) {
  const std::string_view start = before(line, ": Port: ");
  const std::string_view number = before(after(line, ": Port: "), " Link DOWN");
  const std::string_view adapter = name_at_end_of(start);
  if (all_digits(number) && !adapter.empty()) {
    return LossLine{std::string(adapter) + ":" + std::string(number), device_before_name(start),
                    true};
  }
  if (!line.ends_with(": Link DOWN")) return std::nullopt;
  return LossLine{.name = std::string(name_at_end_of(before(line, ": Link DOWN"))),
                  .is_set_down = true};
}

// systemd-networkd: "ib0: Lost carrier". The kernel: "mlx5_core 0000:1b:00.0 ens1np0: Link down".
std::optional<LossLine> loss_in(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.ends_with(" Link DOWN")) return link_down_in(line);
  if (!line.ends_with('r') && !line.ends_with('n')) return std::nullopt;
  for (const std::string_view ending :
       {": Lost carrier", ": lost carrier", ": Link down", ": Link Down"}) {
    if (!line.ends_with(ending)) continue;
    const std::string_view start = line.substr(0, line.size() - ending.size());
    const bool from_kernel = ending.ends_with('n');
    if (from_kernel && !contains_any(start, {"mlx5_core ", "mlx4_en"})) return std::nullopt;
    return LossLine{std::string(name_at_end_of(start)),
                    from_kernel ? device_before_name(start) : std::string_view(), from_kernel};
  }
  return std::nullopt;
}

bool is_rdma_interface(std::string_view name) {
  return starts_with_any(name, {"ib", "rdma", "roce"});
}

// Links of containers, Wi-Fi, USB and the mainboard come and go, and carry no job.
bool may_carry_jobs(const LossLine& loss) {
  if (loss.name.empty()) return false;
  return loss.from_kernel || is_rdma_interface(loss.name) ||
         starts_with_any(loss.name, {"enp", "enP", "ens", "eth"});
}

bool ends_with_shutdown(std::string_view text) {
  return std::ranges::any_of(shutdown_lines,
                             [&](std::string_view ending) { return text.ends_with(ending); });
}

/// Of dmesg's "[  123.456789]".
std::optional<double> uptime_in(std::string_view line) {
  for (line = after(line, "["); !line.empty(); line = after(line, "[")) {
    const std::string_view stamp = trim(before(line, "]"));
    if (!all_digits(before(stamp, ".")) || !all_digits(after(stamp, "."))) continue;
    return static_cast<double>(leading_number(stamp).value_or(0));
  }
  return std::nullopt;
}

/// Since the start of the year.
std::optional<double> date_in_seconds(std::string_view line) {
  constexpr std::array days_before{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  const std::optional<LogTime> time = time_at(line, "");
  const int month = time ? time->day / 100 : 0;
  if (month < 1 || month > 12) return std::nullopt;
  double total = days_before.at(static_cast<std::size_t>(month - 1)) + time->day % 100;
  double unit = 24;
  for (const std::string& part : split(time->clock, ':')) {
    total = total * unit + leading_int(part).value_or(0);
    unit = 60;
  }
  return total;
}

}  // namespace

std::vector<std::string_view> LinkLossReader::phrases() {
  return {"lostcarrier",
          "linkdown",
          "linuxversion",
          "systemisrebooting",
          "systemispoweringdown",
          "reachedtargetshutdown",
          "reachedtargetsystemshutdown",
          "reachedtargetsystemreboot"};
}

std::vector<LinkLossReader::Link*> LinkLossReader::links_of(const std::string& host) {
  std::vector<Link*> found;
  auto entry = links_.lower_bound({host, "", "", false});
  for (; entry != links_.end() && std::get<0>(entry->first) == host; ++entry) {
    found.push_back(&entry->second);
  }
  return found;
}

// The last loss before a boot is that of the shutdown, which the log may not show.
void LinkLossReader::read_boot(const std::string& host, std::optional<double> date) {
  Boots& boots = boots_[host];
  boots = {boots.count + 1, date};
  for (Link* link : links_of(host)) {
    if (!std::exchange(link->ends_with_loss, false)) continue;
    std::vector<LinkLoss>& losses = link->history.losses;
    const double gap = date ? *date - losses.back().seconds.value_or(*date) : 0;
    if (gap >= 0 && gap <= restart_seconds) losses.pop_back();
  }
}

void LinkLossReader::read_shutdown(const std::string& host, double date) {
  boots_[host].last_shutdown = date;
  for (Link* link : links_of(host)) {
    if (!link->ends_with_loss) continue;
    std::vector<LinkLoss>& losses = link->history.losses;
    if (std::abs(date - losses.back().seconds.value_or(0)) > shutdown_seconds) continue;
    losses.pop_back();
    link->ends_with_loss = false;
  }
}

void LinkLossReader::read_line(std::string_view line, std::size_t phrase_end,
                               const std::function<std::uint64_t()>& line_number) {
  const std::string_view up_to_phrase = line.substr(0, phrase_end + 1);
  std::optional<LossLine> loss = loss_in(up_to_phrase);
  // The scanner shows a line once, and another phrase may come first.
  if (!loss) loss = loss_in(line);
  const bool is_boot = up_to_phrase.ends_with("Linux version");
  const bool is_shutdown = !loss && ends_with_shutdown(up_to_phrase);
  if (!is_boot && !is_shutdown && !(loss && may_carry_jobs(*loss))) return;
  if (++lines_read_ > most_link_lines) {
    ++left_out_;
    return;
  }
  const std::string host = origin_of(line).host;
  const std::optional<double> date = date_in_seconds(line);
  if (is_boot) return read_boot(host, date);
  if (is_shutdown && date) read_shutdown(host, *date);
  if (!loss) return;
  const Boots& boots = boots_[host];
  // The kernel and systemd-networkd may both report one loss. And many devices start as eth0.
  const std::string device(loss->device);
  Link& link = links_[{host, loss->name, device, loss->from_kernel}];
  if (link.history.name.empty()) {
    link.history = {host, loss->name, device, loss->from_kernel || is_rdma_interface(loss->name)};
  }
  if (loss->is_set_down) {
    link.set_down = date.value_or(0);
    return;
  }
  link.ends_with_loss = false;
  const std::optional<double> set_down = std::exchange(link.set_down, std::nullopt);
  // Each start of the machine takes its links down once.
  const std::optional<double> uptime = uptime_in(line);
  const bool clock_restarted = uptime && (!link.uptime || *uptime < *link.uptime);
  const bool is_first = link.boots != boots.count || clock_restarted;
  link.boots = boots.count;
  link.uptime = uptime;
  const double since_boot_line = date && boots.last_date ? *date - *boots.last_date : 0;
  if (is_first && uptime.value_or(since_boot_line) < end_of_boot_seconds) return;
  if (set_down && std::abs(date.value_or(0) - *set_down) <= set_down_seconds) return;
  if (date && boots.last_shutdown && std::abs(*date - *boots.last_shutdown) <= shutdown_seconds) {
    return;
  }
  link.ends_with_loss = true;
  link.history.losses.push_back({date ? date : uptime, line_number(), std::string(trim(line))});
}

std::vector<LinkHistory> LinkLossReader::finish() const {
  std::vector<LinkHistory> histories;
  for (const auto& entry : links_) {
    if (!entry.second.history.losses.empty()) histories.push_back(entry.second.history);
  }
  return histories;
}

}  // namespace doctor::logs
