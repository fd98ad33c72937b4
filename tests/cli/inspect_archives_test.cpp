#include "os/files.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

// Returns the folder that holds that group of tests/support/archives.py.
std::string made_archives(const TempDir& dir, const std::string& group) {
  const Outcome made = run_program(
      {program_path("python3"), "-B", source_path("tests/support/archives.py"), dir.path(), group});
  REQUIRE_MESSAGE(made.code == 0, made.errors);
  return path::join(dir.path(), group);
}

Outcome inspect_for_hopper(const Strings& arguments) {
  Strings all{"inspect", "--json", "--no-redact", "--arch", "sm_90"};
  append(all, arguments);
  return run_doctor(all);
}

// "NAME=VERDICT ..." for the members of an archive.
std::string member_verdicts(const std::string& archive) {
  const Report report = inspect_for_hopper({archive}).report();
  Strings parts;
  for (const InspectedFile& file : report.files.value()) {
    const std::string verdict = file.verdict ? formatted("{}", *file.verdict) : "unread";
    parts.push_back(formatted("{}={}", after(file.path, "!/"), verdict));
  }
  return join(parts, " ");
}

TEST_CASE("a library is found in every kind of archive, whatever its name") {
  const TempDir dir;
  const std::string folder = made_archives(dir, "readable");
  const Strings archives = os::real_files().matching(folder, "*");
  REQUIRE(archives.size() > 20);
  for (std::size_t i = 0; i < archives.size(); ++i) {
    dir.file(formatted("unnamed/{}", i), file_text(archives[i]));
  }
  for (const std::string& place : {folder, dir.path() + "/unnamed"}) {
    const Outcome outcome = inspect_for_hopper({place});
    CHECK(outcome.code == 1);
    const auto files = outcome.report().files.value();
    CHECK(files.size() == archives.size());
    for (const InspectedFile& file : files) {
      INFO(file.path, ": ", file.reason);
      CHECK(file.cubins == Strings{"sm_80"});
      CHECK(file.verdict == CodeVerdict::none);
      CHECK(file.unread.empty());
    }
  }
  CHECK(member_verdicts(folder + "/k.deb") == "data.tar.xz!/usr/lib/libk.so=none");
  CHECK(member_verdicts(folder + "/wheel-in.zip") == "k.whl=none");
  const auto wheel = inspect_for_hopper({folder + "/k.whl"}).report().files.value();
  REQUIRE(wheel.size() == 1);
  CHECK(wheel[0].path == folder + "/k.whl");
  CHECK(wheel[0].format == "wheel");
}

TEST_CASE("what rpmbuild and GNU tar write, with hard links and holes") {
  const TempDir dir;
  const std::string folder = made_archives(dir, "readable");
  dir.file("k.spec",
           "Name: k\nVersion: 1\nRelease: 1\nSummary: k\nLicense: MIT\nAutoReqProv: no\n"
           "%description\n%install\ncp %{_topdir}/libk.so %{buildroot}/\n"
           "ln %{buildroot}/libk.so %{buildroot}/libk.so.1\n%files\n/libk.so*\n");
  const Outcome built = run_in_bash(
      formatted("set -e; cd {}; zcat {}/libk.so.gz >libk.so; {} -bb k.spec -D \"_topdir $PWD\" "
                "-D '__os_install_post %{{nil}}' -D '_build_id_links none'; mv RPMS/*/*.rpm k.rpm; "
                "truncate -s 3M libk.so; tar -cSf holes.tar libk.so",
                dir.path(), folder, program_path("rpmbuild")),
      {{"PATH", "/usr/bin:/bin"}});
  REQUIRE_MESSAGE(built.code == 0, built.errors);
  CHECK(member_verdicts(dir.path() + "/k.rpm") == "libk.so.1=none");
  CHECK(member_verdicts(dir.path() + "/holes.tar") == "libk.so=none");
}

TEST_CASE("what was not read is named, and is never said to hold no GPU code") {
  const TempDir dir;
  const std::string folder = made_archives(dir, "unreadable");
  const Outcome outcome = inspect_for_hopper({folder});
  CHECK(outcome.code == 3);
  const auto files = outcome.report().files.value();
  std::map<std::string, std::string> reasons;
  for (const InspectedFile& file : files) {
    CHECK_MESSAGE(!file.verdict, file.path);
    for (const UnreadPart& part : file.unread) {
      reasons[path::name(before(part.path, "!/"))] += part.reason;
    }
  }
  for (const std::string& file : os::real_files().matching(folder, "*")) {
    CHECK_MESSAGE(reasons.contains(path::name(file)), file);
  }
  CHECK_CONTAINS(reasons["encrypted.zip"], "encrypted");
  CHECK_CONTAINS(reasons["sif"], "Apptainer");
  CHECK_CONTAINS(reasons["nested.gz"], "nested deeper than the limit");
  CHECK_CONTAINS(reasons["bomb.tar.zst"], "unpacks to more than the limit");
  CHECK_CONTAINS(reasons["wide-window.tar.zst"], "more memory");

  for (const char* format : {"text", "markdown"}) {
    const Outcome alone =
        run_doctor({"inspect", "--format", format, "--arch", "90", folder + "/appimage"});
    CHECK(alone.code == 3);
    CHECK_CONTAINS(alone.output, "is an AppImage");
  }
  CHECK(inspect_for_hopper({folder + "/cut.whl"}).code == 2);
  const Outcome two = inspect_for_hopper({folder + "/cut.so", "/bin/true"});
  CHECK(two.code == 2);
  CHECK(two.report().files.value().size() == 2);
}

TEST_CASE("a link to a folder is named where that folder is not read anyway") {
  const TempDir dir;
  const std::string app = dir.folder("app");
  dir.file("app/lib/README", "words");
  dir.link("app/lib64", "lib");
  dir.link("app/lib/loop", "..");
  CHECK(inspect_for_hopper({app}).code == 0);
  dir.link("app/more", dir.folder("elsewhere"));
  const Outcome outcome = inspect_for_hopper({app});
  CHECK(outcome.code == 3);
  CHECK(outcome.report().files.value().at(0).unread.at(0).path == app + "/more");
}

TEST_CASE("an archive's libraries are judged one by one, and an image's as a container sees them") {
  const TempDir dir;
  const std::string folder = made_archives(dir, "mixed");
  for (const char* image : {"/docker.tar", "/oci.tar"}) {
    CHECK(member_verdicts(folder + image) ==
          "second.so=none replaced.so=native opaque/b.so=native");
  }
  CHECK(member_verdicts(folder + "/two-images.tar") == "a:1!/usr/lib/libk.so=none");
  CHECK(member_verdicts(folder + "/two-libraries.tar") ==
        "old.so=none new.so=native cut.so=unread");
  CHECK_CONTAINS(member_verdicts(folder + "/many.tar"), "usr/lib/libk.so=none ...=native");
  CHECK(member_verdicts(folder + "/texts.tar") == "bom.ptx=none licence.ptx=none");
  CHECK(member_verdicts(folder + "/plain.tar.gz") == "=no-gpu-code");

  const Outcome wheel = inspect_for_hopper({folder + "/two-libraries.whl"});
  CHECK(wheel.code == 3);
  const auto files = wheel.report().files.value();
  REQUIRE(files.size() == 1);
  CHECK(files[0].members_without_code == Strings{"k/libk.so"});
  CHECK(files[0].unread.at(0).path.ends_with("!/k/more.7z"));

  const InspectedFile damaged =
      inspect_for_hopper({folder + "/damaged-member.whl"}).report().files.value().at(0);
  CHECK(damaged.cubins == Strings{"sm_80"});
  CHECK(damaged.unread.at(0).path.ends_with("!/bad.so"));
}

TEST_CASE("without room or time, inspect names what it left") {
  const TempDir dir;
  const std::string folder = made_archives(dir, "readable");
  const Outcome full =
      run_in_bash("trap '' XFSZ; ulimit -f 1000; doctor inspect --json --arch 80 " + folder,
                  {{"PATH", "/usr/bin:/bin"}});
  CHECK(full.code == 3);
  CHECK_CONTAINS(full.output, "there is no room in");
  CHECK_CONTAINS(full.output, "\"native\"");

  // Reading a hole costs time, and no room.
  const Outcome late = run_in_bash(
      formatted("cd {}; truncate -s 1T k.tar; doctor inspect --json --timeout 1 --arch 80 k.tar",
                folder),
      {{"PATH", "/usr/bin:/bin"}});
  CHECK(late.code == 3);
  CHECK_CONTAINS(late.output, "the time ran out");
  CHECK_CONTAINS(late.output, "\"native\"");
}

}  // namespace
}  // namespace doctor::testing
