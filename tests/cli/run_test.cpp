#include "os/files.hpp"
#include "support/support.hpp"

/// `run` must change nothing that the command, or whoever started it, can see.
namespace doctor::testing {
namespace {

const Variables plain_shell{{"PATH", "/usr/bin:/bin"}};

// Runs bash code in which $wrap stands before a command: once with nothing there, once with `run`.
void check_like_alone(const std::string& code) {
  INFO(code);
  const TempDir dir;
  const auto run_with = [&](const std::string& wrap) {
    return run_in_bash(formatted("cd {}; rm -f ./*; wrap=\"{}\"\n{}", dir.path(), wrap, code),
                       plain_shell);
  };
  const Outcome alone = run_with("env");
  const Outcome wrapped = run_with("$0 run --");
  CHECK(!alone.output.empty());
  CHECK(wrapped.output == alone.output);
  CHECK(wrapped.errors == alone.errors);
  CHECK(wrapped.code == alone.code);
}

TEST_CASE("run: streams, arguments and signal settings reach the command unchanged") {
  check_like_alone("head -c 3000000 /dev/urandom > in; $wrap cat < in | cmp - in; echo $?");
  check_like_alone(R"(printf 'a\0b\r' | $wrap sh -c 'od -c; printf e >&2')");
  check_like_alone("$wrap printf '<%s>' '' '[a,b]' -- --json ++ '$(x)' -o");
  check_like_alone("$wrap sh -c 'for i in 1 2 3; do echo o$i; echo e$i >&2; done' 2>&1 | cat");
  check_like_alone("echo old > log; $wrap sh -c 'test -f /dev/stdout && echo new' >> log; cat log");
  check_like_alone("$wrap bash -c 'exec 3>&1 4>own; echo a >&3'; cat own");
  check_like_alone("$wrap sh -c 'echo a >&5' 5>&1");
  check_like_alone("$wrap bash -c 'exec 3>&1; echo ~no-such-user'");
  check_like_alone("$wrap sh -c 'ulimit -f 0; /bin/echo a' | cat");
  check_like_alone("echo 'NCCL_DEBUG=INFO; echo $NCCL_DEBUG_FILE' > job; $wrap sh job");
  check_like_alone("$wrap setpriv --reuid 7 /bin/echo a 2>&- | cat; echo end");
  check_like_alone("$wrap sh -c 'test -e /dev/fd/0; echo $?' <&-");
  check_like_alone("trap '' HUP PIPE; $wrap grep -E '^Sig(Ign|Blk)' /proc/self/status");
  check_like_alone("$wrap grep -E '^Sig(Ign|Blk)' /proc/self/status");
  check_like_alone("(ulimit -f 0; $wrap echo a) | cat");
  check_like_alone("echo 'echo no interpreter' > script; chmod +x script; $wrap ./script");
}

TEST_CASE("run: a closed pipe ends the command as it would alone") {
  check_like_alone("$wrap yes | head -n 1; echo ${PIPESTATUS[0]}");
  check_like_alone(
      "$wrap sh -c 'echo a; until [ -e gone ]; do sleep 0.1; done; sleep 0.3; echo b' | "
      "{ read -r; exec <&-; touch gone; }; echo ${PIPESTATUS[0]}");
}

TEST_CASE("run: a child that outlives the command holds nobody up, and loses no output") {
  check_like_alone(
      "{ $wrap sh -c '(until [ -e go ]; do sleep 0.1; done; /bin/echo late) & echo early'; "
      "echo \"ended $?\"; touch go; } | cat");
}

TEST_CASE("run: a signal reaches the command once, whether it is sent to the doctor or the group") {
  const std::string python = program_path("python3");
  for (const char* target : {"$!", "-$!"}) {
    check_like_alone(formatted(R"(set -m
$wrap {} -c '
import signal, time
got = []
signal.signal(signal.SIGINT, lambda *_: got.append(1))
open("ready", "w").close()
while not got: time.sleep(0.01)
time.sleep(0.5)
print(len(got))
exit(7)' &
set +m
until [ -e ready ]; do sleep 0.05; done; kill -INT -- {}; wait $!; echo $?)",
                               python, target));
  }
  const Outcome killed = run_doctor({"run", "sh", "-c", "kill -TERM $$"});
  CHECK(killed.code == 143);
  CHECK(killed.errors.empty());
}

TEST_CASE("run: a command that stops itself stops its job, and Ctrl-C ends the calling script") {
  check_like_alone(
      "exec 2>/dev/null; set -m; $wrap sh -c 'kill -STOP $$; echo resumed'; echo stopped; fg "
      ">/dev/null; echo $?");
  check_like_alone(
      R"(setsid -w bash -c "$wrap sh -c 'kill -INT 0; sleep 5'; echo on" 2>/dev/null; echo end)");
}

TEST_CASE("run: a terminal stays a terminal, with its size, its keys and Ctrl-C") {
  const TempDir dir;
  const std::string terminal = dir.file("terminal.py", R"(
import fcntl, os, pty, struct, sys, termios
pid, master = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 33, 111, 0, 0))
    os.execvp(sys.argv[1], sys.argv[1:])
seen = b""
for prompt, keys in [(b"name?", b"me\n"), (b"waiting\r\n", b"\x03")]:
    while prompt not in seen:
        seen += os.read(master, 999)
    os.write(master, keys)
status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
print(seen, status)
)");
  const std::string script = dir.script("script", R"(
[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && stty size <&2
printf 'a\tb\nname?'; read -r name; echo "$name" >&2; echo waiting; exec sleep 100)");
  check_like_alone(formatted("{} {} $wrap {}", program_path("python3"), terminal, script));
}

TEST_CASE("run: full temporary folders and sandboxes change nothing") {
  const Strings sandbox{program_path("bwrap"), "--bind", "/", "/", "--unshare-user", "/bin/true"};
  if (run_program(sandbox).code != 0) skip("needs user namespaces");
  const std::string small = "bwrap --dev-bind / / --size 4096 --perms 1777 --tmpfs /dev/shm";
  check_like_alone(small + " $wrap sh -c 'head -c 9999 /dev/zero 2>&- >/dev/shm/a; /bin/echo a'");
  check_like_alone("bwrap --ro-bind / / --dev /dev --remount-ro /dev $wrap /bin/echo a");
  check_like_alone("TMPDIR=/absent $wrap /bin/echo a");
  check_like_alone("$wrap bwrap --bind / / --dev /dev --unshare-user --uid 7 /bin/echo a");
}

TEST_CASE("run: the user's own log settings stay, and the doctor's logs are removed") {
  const Variables own =
      plain_shell +
      Variables{{"LD_DEBUG", ""}, {"CUDA_LOG_FILE", "stderr"}, {"NCCL_DEBUG", "INFO"}};
  CHECK(run_doctor({"run", "env"}, own).output == run_program({"/usr/bin/env"}, own).output);
  const std::string prefix(trim(run_doctor({"run", "printenv", "LD_DEBUG_OUTPUT"}).output));
  REQUIRE(path::is_absolute(prefix));
  CHECK(os::real_files().matching(path::parent(prefix), path::name(prefix) + "*").empty());
}

TEST_CASE("run: an ordinary failure gets one line of its own, and no secret is saved") {
  const Variables variables = plain_shell + Variables{{"SERVICE_KEY", "0123456789abcdef"}};
  const Outcome outcome = run_doctor({"run", "sh", "-c", "printf 'no gpu' >&2; exit 1"}, variables);
  CHECK(outcome.errors.starts_with("no gpu\ncuda-doctor: not the installation"));
  CHECK(lines_of(outcome.errors).size() == 2);
  const std::string error = "CUDA error: no kernel image is available for execution on the device";
  const Report report =
      watched({"sh", "-c", formatted("echo $SERVICE_KEY: {}; exit 1", error)}, variables);
  CHECK(report.record.facts.get<WatchedCommand>()->output == formatted("[secret]: {}\n", error));
}

TEST_CASE("run: its own exit codes, and the command runs only when all is in order") {
  const TempDir dir;
  const std::string mark = dir.path() + "/ran";
  CHECK(run_doctor({"run", "--", "no-such-program"}).code == 127);
  CHECK(run_doctor({"run", "--", dir.file("plain", "")}).code == 126);
  CHECK(run_doctor({"run"}).code == 125);
  for (const Strings& options :
       {Strings{"--typo"}, Strings{"--only", "typo"}, Strings{"-o", "/absent/report.json"}}) {
    Strings words{"run"};
    append(words, options);
    append(words, {"--", "touch", mark});
    CHECK(run_doctor(words).code == 125);
  }
  CHECK(!os::real_files().exists(mark));
  CHECK(run_doctor({"run", "-o", "/dev/full", "sh", "-c", "exit 3"}).code == 3);
  CHECK(run_doctor({"run", "--timeout", "0.01", "sleep", "0.3"}).code == 0);
}

}  // namespace
}  // namespace doctor::testing
