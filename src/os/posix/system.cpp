#include "os/system.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/klog.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <array>
#include <climits>
#include <ctime>

#include "os/files.hpp"
#include "os/posix/descriptor.hpp"

namespace doctor::os {
namespace {

bool may_raise_hard_limits() {
  constexpr int cap_sys_resource = 24;
  const auto effective =
      leading_number(value_of_key(real_files().text("/proc/self/status"), "CapEff", ':'), 16);
  return ((effective.value_or(0) >> cap_sys_resource) & 1) != 0;
}

std::string read_kmsg(const Descriptor& kmsg) {
  constexpr std::size_t limit = 16U << 20;
  std::string records;
  std::array<char, 8192> buffer{};
  while (records.size() < limit) {
    const ssize_t count = ::read(kmsg.get(), buffer.data(), buffer.size());
    // EPIPE: the ring buffer overtook the reader, who goes on at its oldest record.
    if (count < 0 && (errno == EPIPE || errno == EINTR)) continue;
    if (count <= 0) break;
    records.append(buffer.data(), static_cast<std::size_t>(count));
  }
  std::string messages;
  for (const auto record : lines_of(records)) {
    if (!record.empty() && is_digit(record[0]))
      messages.append(replace_all(after(record, ";"), "\\x0a", " ")) += '\n';
  }
  return messages;
}

}  // namespace

Strings command_line(int count, char** words) {
  return {words + std::min(count, 1), words + count};
}

SystemInfo system_info() {
  utsname names{};
  ::uname(&names);
  std::array<char, 64> c_library{};
  ::confstr(_CS_GNU_LIBC_VERSION, c_library.data(), c_library.size());
  return {names.nodename, names.release, std::string(after(c_library.data(), " "))};
}

UserInfo user_info() {
  std::vector<gid_t> groups(static_cast<std::size_t>(std::max(::getgroups(0, nullptr), 0)));
  groups.resize(static_cast<std::size_t>(
      std::max(::getgroups(static_cast<int>(groups.size()), groups.data()), 0)));
  groups.push_back(::getegid());
  return {
      ::geteuid(), groups, {real_files().text("/proc/" + std::to_string(::getppid()) + "/comm")}};
}

AddressLimit address_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_AS, &limit);
  if (limit.rlim_cur == RLIM_INFINITY) return {std::nullopt, true};
  return {limit.rlim_cur, limit.rlim_max == RLIM_INFINITY || may_raise_hard_limits()};
}

std::string own_executable() {
  // Without /proc, the name that the kernel was given is all there is.
  if (::access("/proc/self/exe", X_OK) == 0) return "/proc/self/exe";
  return reinterpret_cast<const char*>(
      ::getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
}

void run_on_cpus(const std::string& list) {
  cpu_set_t allowed;
  cpu_set_t near;
  CPU_ZERO(&near);
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  for (const std::string& range : split(list, ',')) {
    const int first = std::max(leading_int(range).value_or(0), 0);
    const int last = std::min(leading_int(after(range, "-")).value_or(first), CPU_SETSIZE - 1);
    for (int cpu = first; cpu <= last; ++cpu) CPU_SET(static_cast<std::size_t>(cpu), &near);
  }
  CPU_AND(&near, &near, &allowed);
  if (CPU_COUNT(&near) > 0) ::sched_setaffinity(0, sizeof near, &near);
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  ::gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

Observed<std::string> kernel_messages() {
  if (const Descriptor kmsg(::open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC)); kmsg)
    return read_kmsg(kmsg);
  constexpr int read_all = 3;
  std::string buffer(1U << 20, '\0');
  const int length = ::klogctl(read_all, buffer.data(), static_cast<int>(buffer.size()));
  if (length < 0) return Missing{Reason::denied, "the kernel log can't be read: " + error_text()};
  buffer.resize(static_cast<std::size_t>(length));
  std::string messages;
  for (const auto line : lines_of(buffer))
    messages.append(contains(line, "] ") ? after(line, "] ") : line) += '\n';
  return messages;
}

}  // namespace doctor::os
