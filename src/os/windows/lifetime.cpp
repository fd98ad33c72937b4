#include "os/lifetime.hpp"

#include <atomic>
#include <filesystem>
#include <mutex>

#include "os/windows/win32.hpp"
#include "util/text.hpp"
// This needs windows.h first.
#include <sddl.h>

namespace doctor::os {
namespace {

std::atomic<bool> ending{false};
std::mutex leftovers_mutex;
Strings leftovers;

[[noreturn]] void clean_up_and_end(UINT code) {
  const std::scoped_lock lock(leftovers_mutex);
  for (const std::string& path : leftovers) {
    // A child that is still dying holds its files for a moment.
    for (int attempt = 0; attempt < 10; ++attempt) {
      std::error_code error;
      std::filesystem::remove_all(wide(path), error);
      if (!error) break;
      ::Sleep(30);
    }
  }
  end_at_once(code);
}

BOOL WINAPI on_console_event(DWORD event) {
  if (event == CTRL_C_EVENT && absorb_interrupt()) return TRUE;
  ending = true;
  kill_all_children();
  clean_up_and_end(STATUS_CONTROL_C_EXIT);
}

// Full access for this user alone, which all that is inside inherits.
std::wstring private_access() {
  HANDLE token = nullptr;
  ::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &token);
  const Handle owned(token);
  struct {
    TOKEN_USER user;
    BYTE room[SECURITY_MAX_SID_SIZE];
  } answer{};
  DWORD size = 0;
  wchar_t* sid = nullptr;
  if (::GetTokenInformation(token, TokenUser, &answer, sizeof answer, &size) == 0 ||
      ::ConvertSidToStringSidW(answer.user.User.Sid, &sid) == 0) {
    return {};
  }
  std::wstring text = L"D:P(A;OICI;FA;;;" + std::wstring(sid) + L")";
  ::LocalFree(sid);
  return text;
}

}  // namespace

std::thread side_thread(std::function<void()> work) {
  try {
    return std::thread(std::move(work));
  } catch (const std::system_error&) {
    return {};
  }
}

void guard_lifetime(const Strings&) {
  // Children inherit both: no dialog waits for a click, and no DLL comes from the current folder.
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  ::SetDllDirectoryW(L"");
  // Whoever reads the report would otherwise wait for a child that the driver holds.
  for (const DWORD stream : {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    ::SetHandleInformation(::GetStdHandle(stream), HANDLE_FLAG_INHERIT, 0);
  }
  ::SetConsoleCtrlHandler(on_console_event, TRUE);
}

bool started_with_closed_stream() { return false; }

void allow_many_children() {}

void halt_if_ending() {
  if (ending) ::Sleep(INFINITE);
}

Observed<std::string> make_scratch_folder(const std::string& parent) {
  std::string folder = watched_path(parent, "cuda-doctor-");
  SECURITY_ATTRIBUTES security{sizeof security, nullptr, FALSE};
  if (::ConvertStringSecurityDescriptorToSecurityDescriptorW(
          private_access().c_str(), SDDL_REVISION_1, &security.lpSecurityDescriptor, nullptr) ==
      0) {
    return why_not();
  }
  const bool made = ::CreateDirectoryW(native_path(folder).c_str(), &security) != 0;
  const DWORD error = ::GetLastError();
  ::LocalFree(security.lpSecurityDescriptor);
  if (!made) return why_not(error);
  return folder;
}

void remove_scratch_folder(const std::string& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(wide(folder), ignored);
}

void remove_at_exit(const std::string& path) {
  const std::scoped_lock lock(leftovers_mutex);
  leftovers.push_back(path);
}

// Only the watching of a command makes such files, and that is not done here.
void remove_all_at_exit(const std::string&) {}

void end_early(int code, const Strings&, const std::function<void()>& last_words) {
  // Both the words and the cleaning may hang too.
  const std::thread timer = side_thread([code] {
    ::Sleep(400);
    end_at_once(static_cast<UINT>(code));
  });
  last_words();
  exit_now(code);
}

void exit_now(int code) {
  halt_if_ending();
  kill_all_children();
  clean_up_and_end(static_cast<UINT>(code));
}

}  // namespace doctor::os
