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

std::string output_of(const std::string& code, const TempDir& dir) {
  const Outcome outcome =
      run_in_bash(formatted("set -e; cd {}; {}", dir.path(), code),
                  {{"PATH", "/usr/bin:/bin:/usr/sbin:/sbin"}, {"HOME", dir.path()}});
  CHECK_MESSAGE(outcome.code == 0, code, "\n", outcome.errors);
  return outcome.output;
}

void check_runs_a_kernel(const std::string& program) {
  CHECK(status_of(run_program({program, "--quick", "--json"}, fake_gpu()).report(),
                  "kernel.run-ptx") == CheckStatus::pass);
}

TEST_CASE("the doctor runs from each package") {
  const std::string stem = packaged(release + "-linux-x86_64");
  const TempDir dir;
  output_of(formatted("cd {} && sha256sum -c SHA256SUMS", path::parent(stem)), dir);
  output_of(formatted("mkdir tar && tar -xf {}.tar.gz -C tar --strip-components=1", stem), dir);
  output_of(formatted("mkdir -p deb/var/lib/dpkg && dpkg --root=$PWD/deb --log=log "
                      "--force-depends,not-root -i {}.deb",
                      stem),
            dir);
  output_of(formatted("rpm --root $PWD/rpm --nodeps -i {}.rpm", stem), dir);
  output_of("python3 -m venv venv && venv/bin/pip install --no-index " + packaged("*x86_64.whl"),
            dir);
  for (const char* prefix : {"tar", "deb/usr", "rpm/usr", "venv"}) {
    check_runs_a_kernel(formatted("{}/{}/bin/cuda-doctor", dir.path(), prefix));
  }
  for (const char* file : {"man/man1/cuda-doctor.1", "bash-completion/completions/cuda-doctor",
                           "cuda-doctor/cluster/slurm/prolog.sh"}) {
    CHECK(os::real_files().exists(formatted("{}/tar/share/{}", dir.path(), file)));
  }
  CHECK_CONTAINS(file_text(dir.path() + "/tar/share/doc/cuda-doctor/NOTICES.md"),
                 "Permission is hereby granted");
  CHECK(output_of(formatted("dpkg-deb -f {}.deb Depends", stem), dir) == "libc6 (>= 2.17)\n");
  CHECK_CONTAINS(
      output_of("python3 -m zipfile -l " + packaged(release + "-windows-x86_64.zip"), dir),
      "cuda-doctor.exe");
}

TEST_CASE("the wheel's Python package passes the tests in tests/wheel") {
  const Variables wheel{{"DOCTOR_WHEEL", packaged("*x86_64.whl")}};
  const Outcome outcome = run_program(
      {"/usr/bin/python3", "-B", "-m", "unittest", "discover", source_path("tests/wheel")},
      fake_gpu() + wheel);
  CHECK_MESSAGE(outcome.code == 0, outcome.errors);
  CHECK_LACKS(outcome.errors, "Ran 0 tests");
}

TEST_CASE("the portable program is small, and runs where there is nothing but glibc 2.17") {
  const std::string program = packaged(release + "-linux-x86_64");
  const std::string sysroot = lab_path("portable-x86_64/x86_64-conda-linux-gnu/sysroot");
  const std::string bwrap = program_path("bwrap");
  CHECK(os::real_files().info(program)->size < 6'000'000);
  const std::string dynamic = run_program({"/usr/bin/readelf", "-d", program}).output;
  CHECK_CONTAINS(dynamic, "libc.so.6");
  CHECK_LACKS(dynamic, "PATH");
  const Outcome outcome = run_program(
      {bwrap, "--ro-bind", sysroot + "/lib64", "/lib64", "--ro-bind", program, "/doctor", "--proc",
       "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", "/sys/bus", "/doctor", "--json"});
  if (contains(outcome.errors, "bwrap:")) {
    skip("needs namespaces");
  }
  CHECK(outcome.report().record.facts.get<Platform>()->glibc == Version{2, 17});
  CHECK(faults(outcome.report()) == "no-gpu");
}

}  // namespace
}  // namespace doctor::testing
