#include "os/system.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/klog.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <climits>

#include "os/files.hpp"
#include "os/posix/descriptor.hpp"
#include "os/posix/front.hpp"

namespace doctor::os {
namespace {

bool may_raise_hard_limits() {
  constexpr int cap_sys_resource = 24;
  const auto effective =
      leading_number(value_of_key(real_files().text("/proc/self/status"), "CapEff", ':'), 16);
  return ((effective.value_or(0) >> cap_sys_resource) & 1) != 0;
}

Missing no_kernel_log(Reason reason, const std::string& why) {
  return {reason, "the kernel log can't be read: " + why};
}

Observed<std::string> read_kmsg(const Descriptor& kmsg) {
  constexpr std::size_t limit = 64U << 20;
  std::string records;
  std::array<char, 8192> buffer{};
  while (true) {
    const ssize_t count = kmsg.read(buffer);
    if (count == 0 || (count < 0 && errno == EAGAIN)) break;
    // The ring buffer overtook the reader, who goes on at its oldest record.
    if (count < 0 && errno == EPIPE) continue;
    if (count < 0) return no_kernel_log(Reason::failed, error_text());
    records.append(buffer.data(), static_cast<std::size_t>(count));
    if (records.size() > limit) {
      return no_kernel_log(Reason::failed, "it has over " + byte_size(limit));
    }
  }
  // The kernel always has something to say; a sandbox may put /dev/null in its place.
  if (records.empty()) return no_kernel_log(Reason::denied, "/dev/kmsg is masked");
  std::string messages;
  for (const auto record : lines_of(records)) {
    if (!record.empty() && is_digit(record[0])) {
      messages.append(replace_all(after(record, ";"), "\\x0a", " ")) += '\n';
    }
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

unsigned user_id() { return ::geteuid(); }

UserInfo user_info() {
  std::vector<gid_t> groups(NGROUPS_MAX);
  const int count = ::getgroups(NGROUPS_MAX, groups.data());
  groups.resize(static_cast<std::size_t>(std::max(count, 0)));
  groups.push_back(::getegid());
  const std::string parent =
      real_files().text("/proc/" + std::to_string(front::caller_id()) + "/comm");
  return {::geteuid(), groups, {parent}};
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
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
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

Observed<std::string> kernel_messages() {
  const Descriptor kmsg(::open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (kmsg) return read_kmsg(kmsg);
  constexpr int read_all = 3;
  constexpr int ring_size = 10;
  // As text, the records take more room than in the ring.
  const int room = 2 * std::clamp(::klogctl(ring_size, nullptr, 0), 1 << 19, 1 << 29);
  std::string buffer(static_cast<std::size_t>(room), '\0');
  const int length = ::klogctl(read_all, buffer.data(), room);
  if (length < 0) return no_kernel_log(Reason::denied, error_text());
  buffer.resize(static_cast<std::size_t>(length));
  std::string messages;
  for (const auto line : lines_of(buffer)) {
    messages.append(or_else(after(line, "] "), line)) += '\n';
  }
  return messages;
}

}  // namespace doctor::os
