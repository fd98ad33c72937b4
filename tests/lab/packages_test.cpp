#include "model/facts/all.hpp"
#include "os/files.hpp"
#include "support/support.hpp"

namespace doctor::testing {
namespace {

const std::string release = "cuda-doctor-" DOCTOR_VERSION;

std::string packaged(const std::string& name) {
  const Strings found = os::real_files().matching(source_path("dist"), name);
  if (found.empty()) skip("needs " + name + " from ./dev package");
  return found.front();
}

std::string linux_wheel() { return packaged("cuda_doctor-" DOCTOR_VERSION "-*x86_64.whl"); }

std::string output_of(const std::string& code, const TempDir& dir) {
  const Outcome outcome =
      run_in_bash(formatted("set -e; cd {}; {}", dir.path(), code),
                  {{"PATH", "/usr/bin:/bin:/usr/sbin:/sbin"}, {"HOME", dir.path()}});
  CHECK_MESSAGE(outcome.code == 0, code, "\n", outcome.errors);
  return outcome.output;
}

void check_four_commands(const Strings& doctor) {
  Strings command{"/usr/bin/python3", "-B", source_path("tests/lab/installed.py"),
                  build_path("tests/fakes/driver"), DOCTOR_VERSION};
  append(command, doctor);
  const Outcome outcome = run_program(command);
  CHECK_MESSAGE(outcome.code == 0, outcome.errors);
}

/// Installs each Linux package into a root of its own. Returns their programs.
Strings install_each_package(const TempDir& dir) {
  const std::string stem = packaged(release + "-linux-x86_64");
  output_of(formatted("mkdir -p alone/bin && install {} alone/bin/cuda-doctor", stem), dir);
  output_of(formatted("mkdir tar && tar -xf {}.tar.gz -C tar --strip-components=1", stem), dir);
  output_of(formatted("mkdir -p deb/var/lib/dpkg && dpkg --root=$PWD/deb --log=log "
                      "--force-depends,not-root -i {}.deb",
                      stem),
            dir);
  output_of(formatted("rpm --root $PWD/rpm --nodeps -i {}.rpm", stem), dir);
  output_of("python3 -m venv venv && venv/bin/pip install --no-index " + linux_wheel(), dir);
  Strings programs;
  for (const char* prefix : {"alone", "tar", "deb/usr", "rpm/usr", "venv"}) {
    programs.push_back(formatted("{}/{}/bin/cuda-doctor", dir.path(), prefix));
  }
  return programs;
}

void check_is_portable(const std::string& program) {
  CHECK(os::real_files().info(program)->size < 6'000'000);
  const std::string needs = run_program({"/usr/bin/readelf", "-d", "-V", "-W", program}).output;
  CHECK_CONTAINS(needs, "[libc.so.6]");
  CHECK_CONTAINS(needs, "Name: GLIBC_");
  CHECK_LACKS(needs, "PATH)");
  for (const auto line : lines_of(needs)) {
    INFO(std::string(line));
    if (contains(line, "(NEEDED)")) {
      CHECK(is_one_of(before(after(line, "["), "."), {"libc", "libm", "libdl", "libpthread",
                                                      "librt", "libutil", "ld-linux-x86-64"}));
    }
    if (contains(line, "Name: ")) {
      const auto glibc = Version::parse(before(after(line, "Name: GLIBC_"), " "));
      CHECK((glibc && *glibc <= Version{2, 17}));
    }
  }
}

TEST_CASE("each Linux package holds a small, portable doctor, whose commands work") {
  const std::string stem = packaged(release + "-linux-x86_64");
  const TempDir dir;
  output_of(formatted("cd {} && sha256sum -c SHA256SUMS", path::parent(stem)), dir);
  for (const std::string& program : install_each_package(dir)) {
    INFO(program);
    check_four_commands({program});
    check_is_portable(program);
  }
  check_four_commands({dir.path() + "/venv/bin/python", "-m", "cuda_doctor"});
  for (const char* file : {"man/man1/cuda-doctor.1", "bash-completion/completions/cuda-doctor",
                           "cuda-doctor/cluster/slurm/prolog.sh"}) {
    CHECK(os::real_files().exists(formatted("{}/tar/share/{}", dir.path(), file)));
  }
  CHECK_CONTAINS(file_text(dir.path() + "/tar/share/doc/cuda-doctor/NOTICES.md"),
                 "Permission is hereby granted");
  CHECK(output_of(formatted("dpkg-deb -f {}.deb Depends", stem), dir) == "libc6 (>= 2.17)\n");
  CHECK_CONTAINS(output_of(formatted("rpm -q --requires -p {}.rpm", stem), dir), "glibc >= 2.17");
}

TEST_CASE("the package for Windows holds the program") {
  const TempDir dir;
  CHECK_CONTAINS(
      output_of("python3 -m zipfile -l " + packaged(release + "-windows-x86_64.zip"), dir),
      "cuda-doctor.exe");
}

TEST_CASE("the wheel's Python package passes the tests in tests/wheel") {
  const Variables wheel{{"DOCTOR_WHEEL", linux_wheel()}};
  const Outcome outcome = run_program(
      {"/usr/bin/python3", "-B", "-m", "unittest", "discover", source_path("tests/wheel")},
      fake_gpu() + wheel);
  CHECK_MESSAGE(outcome.code == 0, outcome.errors);
  CHECK_LACKS(outcome.errors, "Ran 0 tests");
}

TEST_CASE("the portable program's commands work where there is nothing but glibc 2.17") {
  const std::string program = packaged(release + "-linux-x86_64");
  const std::string sysroot = lab_path("portable-x86_64/x86_64-conda-linux-gnu/sysroot");
  const std::string bwrap = program_path("bwrap");
  const auto in_old_system = [&](const std::string& words, std::string_view input = {}) {
    Strings command{bwrap, "--ro-bind", sysroot + "/lib64", "/lib64", "--ro-bind", program};
    append(command, words_of("/doctor --proc /proc --dev /dev --tmpfs /tmp --dir /sys/bus"));
    append(command, words_of("/doctor " + words));
    return run_program(command, {}, input);
  };
  const Outcome outcome = in_old_system("--json");
  if (contains(outcome.errors, "bwrap:")) skip("needs namespaces");
  CHECK(outcome.report().record.facts.get<Platform>()->glibc == Version{2, 17});
  CHECK(faults(outcome.report()) == "no-gpu");

  // The doctor is the only program there to run.
  const Outcome wrapped = in_old_system("run -- /doctor --version");
  CHECK(wrapped.code == 0);
  CHECK(wrapped.output == "cuda-doctor " DOCTOR_VERSION "\n");
  const Outcome explained = in_old_system("explain --offline --json -", "nvcc: command not found");
  CHECK(faults(explained.report()) == "nvcc-not-found");
  const Outcome advised =
      in_old_system("advise torch --driver 580 --arch sm_90 --python-version 3.12 --json");
  CHECK(advised.code == 0);
  CHECK_CONTAINS(join(advised.report().recommendations.value().at(0).commands, "\n"), "torch");
}

}  // namespace
}  // namespace doctor::testing
