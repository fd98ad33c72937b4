#include <fcntl.h>
#include <linux/fuse.h>
#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <thread>

#include "support/support.hpp"

// No path outlives --timeout. A doctor that hangs fails these by `timeout`, with another exit code.
namespace doctor::testing {
namespace {

/// A FUSE mount whose server takes each request, and answers only enough to open the file "opens".
/// Not even SIGKILL ends a process that waits for it.
class DeadMount {
 public:
  explicit DeadMount(std::string folder) : folder_(std::move(folder)) {
    const std::string options = formatted("fd={},rootmode=40000,user_id=0,group_id=0", device_);
    // No other program on this machine shall meet it.
    if (::unshare(CLONE_NEWNS) != 0 || ::mount("", "/", "", MS_REC | MS_PRIVATE, nullptr) != 0 ||
        ::mount("dead", folder_.c_str(), "fuse", 0, options.c_str()) != 0) {
      skip("needs the right to mount FUSE");
    }
    server_ = std::thread([this] { serve(); });
  }
  DeadMount(const DeadMount&) = delete;
  DeadMount& operator=(const DeadMount&) = delete;
  ~DeadMount() {
    is_done_ = true;
    server_.join();
    ::close(device_);
    ::umount2(folder_.c_str(), MNT_DETACH);
  }

 private:
  template <class Body>
  void answer(const fuse_in_header& request, const Body& body) const {
    const struct {
      fuse_out_header header;
      Body body;
    } reply{{sizeof(fuse_out_header) + sizeof body, 0, request.unique}, body};
    CHECK(::write(device_, &reply, reply.header.len) > 0);
  }

  void serve() const {
    std::vector<char> bytes(1U << 20);
    // FUSE_PARALLEL_DIROPS, which the portable build's old kernel headers lack.
    const std::uint32_t parallel_lookups = 1U << 18;
    const fuse_attr file{.ino = 2, .size = 100000, .mode = S_IFREG | 0755, .nlink = 1};
    while (!is_done_) {
      pollfd waiting{device_, POLLIN, 0};
      if (::poll(&waiting, 1, 20) <= 0 || ::read(device_, bytes.data(), bytes.size()) < 0) continue;
      fuse_in_header request{};
      std::memcpy(&request, bytes.data(), sizeof request);
      const std::string_view name = &bytes[sizeof request];
      if (request.opcode == FUSE_INIT) {
        answer(request, fuse_init_out{.major = 7, .minor = 27, .flags = parallel_lookups});
      } else if (request.opcode == FUSE_LOOKUP && name == "opens") {
        answer(request, fuse_entry_out{.nodeid = 2, .entry_valid = 99, .attr = file});
      } else if (request.opcode == FUSE_GETATTR && request.nodeid == 2) {
        answer(request, fuse_attr_out{.attr = file});
      } else if (request.opcode == FUSE_OPEN) {
        answer(request, fuse_open_out{});
      }
    }
  }

  std::string folder_;
  int device_ = ::open("/dev/fuse", O_RDWR | O_CLOEXEC | O_NONBLOCK);
  std::atomic<bool> is_done_{false};
  std::thread server_;
};

struct LateCase {
  std::string code;  ///< In which `late` is the doctor with a short deadline, after its first word.
  std::string named;
  int exit_code = 3;
};

// All at once, as they only wait. `cat` ends only when every copy of its pipe is closed.
void check_all_end(const TempDir& dir, const std::vector<LateCase>& cases) {
  std::string script = formatted(
      "cd {}\nlate() {{ timeout -s KILL 20 \"$0\" $1 --timeout 1 \"${{@:2}}\"; }}\n", dir.path());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    script += formatted(
        "{{ ({0}; echo \"exit $?\") 2>&1 7>&1 | timeout 25 cat; echo \"closed $?\"; }} > {1}.out "
        "&\n",
        cases[i].code, i);
  }
  run_in_bash(script + "wait", fake_gpu());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    INFO(cases[i].code);
    const std::string said = file_text(formatted("{}/{}.out", dir.path(), i));
    CHECK_CONTAINS(said, cases[i].named);
    CHECK_CONTAINS(said, formatted("exit {}\nclosed 0\n", cases[i].exit_code));
  }
}

TEST_CASE("a file system that does not answer is named, whichever option led there") {
  const TempDir dir;
  const DeadMount mount(dir.folder("dead"));
  std::vector<LateCase> cases;
  for (const char* command :
       {"check --quick -o", "check --python", "check --cuda-home", "advise --python", "env --rules",
        "validate --config", "validate --baseline", "validate --format nagios --nccl", "explain",
        "inspect --arch sm_90", "show", "diff /dev/null", "'fleet summarize'",
        "'fleet run' --via local --reports"}) {
    const std::string path = formatted("dead/{}", cases.size());
    cases.push_back({formatted("late {} {}", replace_all(command, "/dev/null", path), path), path});
  }
  append(cases, {{"CUDA_DOCTOR_RULES=dead/site late list causes", "dead/site"},
                 {"TMPDIR=$PWD/dead/temp late check --need build --skip toolkit", "dead/temp"},
                 {"late explain dead/opens", "dead/opens"},
                 {"late validate --nccl dead/opens", "dead/opens"},
                 {"late inspect --arch sm_90 dead/opens", "dead/opens"},
                 {"late run -o dead/run -- sh -c 'exit 7'", "dead/run", 7},
                 {"timeout --foreground -k 20 1 $0 show dead/signal", "", 124}});
  check_all_end(dir, cases);
}

TEST_CASE("a FIFO that nobody serves, a full pipe and an endless input end at the deadline") {
  const TempDir dir;
  const std::string full = "mkfifo $f; exec 8<> $f; dd if=/dev/zero of=$f oflag=nonblock 2>&-; ";
  check_all_end(
      dir,
      {{"mkfifo a; late list checks -o a", "waiting for a\n"},
       {"mkfifo b; late list checks -o b", "driver.library"},
       {"mkfifo c; late explain c", "waiting for c\n"},
       {"mkfifo d; late validate --config d", "waiting for d\n"},
       {"mkfifo e; late show - <> e", "waiting for standard input"},
       {"mkfifo f; late run -o f -- sh -c 'sleep 1.6; exit 7'", "waiting for f\n", 7},
       {"f=g; " + full + "late list checks -o g", "waiting for g\n"},
       {"f=h; " + full + "late list checks > h", "waiting for standard output"},
       {"f=i; " + full + "late list checks &> i", ""},
       {"while echo line; do sleep 0.05; done 2>&- | late explain -", "reading standard input"}});
}

TEST_CASE("a FIFO is read from a writer that comes late") {
  const TempDir dir;
  const Outcome outcome = run_in_bash(
      formatted("cd {}; mkfifo log; (sleep 0.3; echo 'CUDA error: out of memory' > log) &\n"
                "doctor explain --offline log",
                dir.path()),
      {{"PATH", "/usr/bin:/bin"}});
  CHECK(outcome.errors.empty());
  CHECK_CONTAINS(outcome.output, "out of memory");
}

TEST_CASE("a FIFO in a folder of reports is not waited for") {
  const TempDir dir;
  dir.file("a.json", run_doctor({"--quick", "--json"}, fake_gpu()).output);
  REQUIRE(::mkfifo((dir.path() + "/b.json").c_str(), 0600) == 0);
  CHECK_CONTAINS(run_doctor({"fleet", "summarize", dir.path()}).output, "it is a FIFO");
}

}  // namespace
}  // namespace doctor::testing
