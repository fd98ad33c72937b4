#include <sys/xattr.h>
#include <unistd.h>

#include <array>

#include "os/system.hpp"
#include "support/support.hpp"

// What -o does to each kind of target.
namespace doctor::testing {
namespace {

/// Runs the code in a folder that has the file "old". `save TARGET` writes a report of 10 kB and
/// prints its exit code, and `is_report FILE` prints "whole" for that report.
Outcome with_targets(const TempDir& dir, const std::string& code) {
  dir.file("old", "old\n");
  return run_in_bash(formatted(R"sh(cd {}
save() {{ $as "$0" list checks --json -o "$@" >/dev/null; echo $?; }}
is_report() {{ [ "$(cat "$@" | sed -n '1p;$p' | tr -d '\n')" = '{{}}' ] && echo whole; }}
{})sh",
                               dir.path(), code),
                     {{"PATH", "/usr/bin:/bin"}});
}

TEST_CASE("-o writes to devices, FIFOs and process substitutions, and replaces none") {
  const TempDir dir;
  const Outcome outcome = with_targets(dir, R"sh(
save /dev/null; save /dev/full
mkfifo fifo; { sleep 0.3; is_report fifo > seen; } & save fifo; wait; cat seen
save >(is_report > seen); wait $!; cat seen
test -p fifo -a -c /dev/null && echo kept)sh");
  CHECK(outcome.output == "0\n2\n0\nwhole\n0\nwhole\nkept\n");
  CHECK_CONTAINS(outcome.errors, "can't write /dev/full: No space");
}

TEST_CASE("-o refuses a descriptor that the caller has not opened") {
  const TempDir dir;
  const Outcome outcome =
      with_targets(dir, "exec 3>&- 4>&- 5>&- 6>&-; for fd in 3 4 5 6; do save /dev/fd/$fd; done");
  CHECK(outcome.output == "2\n2\n2\n2\n");
  CHECK_CONTAINS(outcome.errors, "can't write /dev/fd/3: Bad file descriptor");
}

TEST_CASE("-o writes through links") {
  const TempDir dir;
  const Outcome outcome = with_targets(dir, R"sh(
mkdir sub; ln -s ../new sub/second; ln -s sub/second dangling
save dangling; is_report new; readlink dangling
seq 50000 > long; ln long twin; save long; is_report twin
ln old other; save old; is_report other
ln -s loop loop; save loop; readlink loop
save absent/; save old/below; save 'a\b'; is_report 'a\b')sh");
  CHECK(outcome.output == "0\nwhole\nsub/second\n0\nwhole\n0\nwhole\n2\nloop\n2\n2\n0\nwhole\n");
  CHECK_CONTAINS(outcome.errors, "can't write loop: Too many levels of symbolic links");
}

TEST_CASE("-o follows the umask for a new file, and keeps an old one's mode") {
  const TempDir dir;
  const Outcome outcome =
      with_targets(dir, "chmod 604 old; umask 027; save old; save new; stat -c %a old new; ls -A");
  CHECK(outcome.output == "0\n0\n604\n640\nnew\nold\n");
}

TEST_CASE("-o keeps a file's owner, group, ACL and attributes, and gains no ACL") {
  if (::geteuid() != 0) skip("needs root");
  using namespace std::string_view_literals;
  // As the kernel stores "u::rw,u:77:r,g::-,m::r,o::-".
  constexpr auto acl =
      "\2\0\0\0\1\0\6\0\xff\xff\xff\xff\2\0\4\0M\0\0\0\4\0\0\0\xff\xff\xff\xff"
      "\x10\0\4\0\xff\xff\xff\xff\x20\0\0\0\xff\xff\xff\xff"sv;
  const TempDir dir;
  const std::string file = dir.file("theirs", "old");
  const std::string plain = dir.file("plain", "old");
  const auto set = [](const std::string& path, const char* name, std::string_view value) {
    if (::setxattr(path.c_str(), name, value.data(), value.size(), 0) != 0) skip("needs ACLs");
  };
  const auto get = [](const std::string& path, const char* name) {
    std::array<char, 256> value{};
    const ssize_t size = ::getxattr(path.c_str(), name, value.data(), value.size());
    return std::string(value.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  };
  set(file, "system.posix_acl_access", acl);
  set(file, "user.note", "mine");
  set(dir.path(), "system.posix_acl_default", acl);
  const Outcome outcome = with_targets(
      dir,
      "chown 71:72 theirs; save theirs; save plain; is_report theirs; stat -c %u:%g:%a theirs");
  CHECK(outcome.output == "0\n0\nwhole\n71:72:640\n");
  CHECK(get(file, "system.posix_acl_access") == acl);
  CHECK(get(file, "user.note") == "mine");
  CHECK(get(plain, "system.posix_acl_access").empty());
}

TEST_CASE("a user's -o writes what that user may write, in any folder") {
  if (::geteuid() != 0) skip("needs root");
  const TempDir dir;
  // The build folder may be closed to that user.
  const Outcome outcome = with_targets(dir, R"sh(
exec 9< "$0"; BASH_ARGV0=/proc/self/fd/9; as='setpriv --reuid 71 --regid 71 --clear-groups'
chmod 755 .
for mode in 555 1777 777; do
  mkdir $mode; install -m 666 -o 72 -g 72 old $mode/file; chmod $mode $mode
  echo $(save $mode/file; is_report $mode/file; stat -c %u:%g:%a $mode/file; ls -A $mode)
done
install -m 644 old 777/closed; save 777/closed; cat 777/closed; save 555/new)sh");
  const std::string written = "0 whole 72:72:666 file\n";
  CHECK(outcome.output == written + written + written + "2\nold\n2\n");
}

TEST_CASE("-o writes a bind-mounted file in place, and a full disk leaves it as it was") {
  const TempDir dir;
  const Outcome outcome = with_targets(dir, R"sh(
export -f save is_report; mkdir small; touch mounted
unshare -Urm true || exit
unshare -Urm bash -c '
mount --bind old mounted; save mounted; is_report old
mount -t tmpfs -o size=4k none small; echo old > small/file
mount --bind small/file mounted; save mounted; cat small/file' "$0")sh");
  if (contains(outcome.errors, "unshare:")) skip("needs namespaces");
  CHECK(outcome.output == "0\nwhole\n2\nold\n");
  CHECK_CONTAINS(outcome.errors, "No space left");
}

TEST_CASE("a limit on file size leaves a file that must be written in place as it was") {
  const TempDir dir;
  const Outcome outcome = with_targets(dir, R"sh(
seq 50000 > long; ln long twin; ln old other
(ulimit -f 1; save old; save long); cat old; seq 50000 | cmp - long && echo same)sh");
  CHECK(outcome.output == "2\n2\nold\nsame\n");
}

TEST_CASE("a report that can't be saved is printed") {
  const Outcome full = run_doctor({"list", "checks", "--json", "-o", "/dev/full"});
  CHECK(full.code == 2);
  CHECK(full.report().kind == ReportKind::list);
  CHECK_CONTAINS(full.errors, "the report went to standard output instead of /dev/full");

  const Outcome run = run_doctor({"run", "--json", "-o", "/dev/full", "sh", "-c", "exit 7"});
  CHECK(run.code == 7);
  CHECK(run.output.empty());
  CHECK_CONTAINS(run.errors, "\"exit_code\": 7");
}

TEST_CASE("a node's verdict counts where its report can't be saved") {
  const TempDir dir;
  dir.link("reports/" + os::system_info().host_name + ".json", "/nowhere/at/all");
  const Outcome outcome = run_doctor({"fleet", "run", "--via", "local", "--level", "passive",
                                      "--json", "--reports", dir.path() + "/reports"},
                                     fake_gpu());
  const FleetSummary summary = outcome.report().fleet.value();
  CHECK_CONTAINS(join(summary.unreadable, "\n"), "can't write " + dir.path());
  CHECK_LACKS(outcome.output, "can't be read");
}

TEST_CASE("-o never replaces one of the command's inputs") {
  const TempDir dir;
  const std::string log = "RuntimeError: CUDA error: out of memory\n";
  const std::string report = run_doctor({"--quick", "--json"}, fake_gpu()).output;
  const std::string rule = "title = \"a\"\n[[signature]]\nphrases = [\"no module\"]\n";
  dir.link("alias", "in/a.log");
  for (const auto& [command, file, bytes] : std::vector<std::array<std::string, 3>>{
           {"explain --offline in/a.log -o in/a.log", "in/a.log", log},
           {"explain --offline alias -o ./in/a.log", "in/a.log", log},
           {"explain --offline -o alias < in/a.log", "in/a.log", log},
           {"explain --offline in -o alias", "in/a.log", log},
           {"inspect --arch sm_90 x.so -o x.so", "x.so", "\177ELF"},
           {"validate --config c.toml -o c.toml", "c.toml", "[expect]\n"},
           {"show r.json --format text -o r.json", "r.json", report},
           {"diff r.json r.json -o r.json", "r.json", report},
           {"fleet summarize nodes -o nodes/a.json", "nodes/a.json", report},
           {"list causes --rules site -o site/causes/a.toml", "site/causes/a.toml", rule},
           {"run -o job.sh -- sh job.sh", "job.sh", "true\n"}}) {
    const std::string code = "doctor " + command;
    INFO(code);
    const std::string path = dir.file(file, bytes);
    const Outcome outcome = with_targets(dir, code);
    CHECK(outcome.code == (command.starts_with("run") ? 125 : 2));
    CHECK_CONTAINS(outcome.errors, "it is an input of this command");
    CHECK(file_text(path) == bytes);
  }
  // A summary beside the reports is read the next time, and may still be made anew.
  const std::string summarize = "doctor fleet summarize nodes/*.json -o nodes/summary.json";
  CHECK(with_targets(dir, summarize + "; " + summarize).errors.empty());
  CHECK(with_targets(dir, "doctor show --rejudge r.json -o r.json").code == 0);
}

TEST_CASE("run -o spares a file that the command wrote, and still adds to a stream") {
  const TempDir dir;
  for (const char* file : {"new", "old"}) {
    const Outcome outcome = with_targets(
        dir, formatted("doctor run --json -o {0} -- sh -c 'echo results > {0}'; cat {0}", file));
    CHECK(outcome.output == "results\n");
    CHECK_CONTAINS(outcome.errors, "your command wrote it");
    CHECK_CONTAINS(outcome.errors, "\"schema_version\"");
  }
  const Outcome added =
      with_targets(dir, "doctor run --json -o /dev/fd/3 -- sh -c 'echo a >&3' 3>log; cat log");
  CHECK(added.output.starts_with("a\n{"));
}

}  // namespace
}  // namespace doctor::testing
