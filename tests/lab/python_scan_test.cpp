#include "os/files.hpp"
#include "support/support.hpp"

/// Packages that have no data file, built here with a real compiler. tests/environments has real
/// ones.
namespace doctor::testing {
namespace {

class BuiltSite {
 public:
  BuiltSite() { variables = fake_gpu() + Variables{{"PYTHONPATH", dir.path()}}; }

  /// Compiles the C code into a file of the distribution.
  void library(const std::string& distribution, const std::string& file, const std::string& code,
               const Strings& links = {}) {
    const std::string target = dir.file(file, "");
    Strings command{program_path("gcc"),
                    "-shared",
                    "-fPIC",
                    "-o",
                    target,
                    dir.file("code.c", code),
                    "-Wl,--no-as-needed,-soname," + path::name(file)};
    for (const std::string& link : links) command.push_back(path::join(dir.path(), link));
    REQUIRE(run_program(command).code == 0);
    list(distribution, file);
  }
  void text(const std::string& distribution, const std::string& file, const std::string& content) {
    dir.file(file, content);
    list(distribution, file);
  }
  Report check() const { return checked({"--only", "python"}, variables); }

  TempDir dir;
  Variables variables;

 private:
  void list(const std::string& distribution, const std::string& file) {
    if (distribution.empty()) return;
    records_[distribution] += file + ",,\n";
    dir.file(distribution + ".dist-info/RECORD", records_[distribution]);
  }

  std::map<std::string, std::string> records_;
};

const std::string absent_cublas = "away/libcublas.so.12";
const std::string mesh_module = "void PyInit__mesh(void) {}";

TEST_CASE("a package with no data file is found by what it links, and judged") {
  BuiltSite site;
  site.library("", absent_cublas, "");
  site.library("mesh-1.0", "mesh/_mesh.so", mesh_module, {absent_cublas});
  site.text("mesh-1.0", "mesh/__init__.py", "from . import _mesh\n");
  const Report report = site.check();
  REQUIRE(faults(report) == "library-not-found");
  CHECK(report.status == ReportStatus::broken);
  CHECK_CONTAINS(all_text(report.findings[0]), "nvidia-cublas-cu12");

  // The wheel alone is not enough, until the package loads it.
  site.library("nvidia_cublas_cu12-12.1", "nvidia/cublas/lib/libcublas.so.12", "");
  CHECK(site.check().findings.at(0).fixes.at(0).verified);
  site.text("mesh-1.0", "mesh/own.py", "ctypes.CDLL(here / name)\n");
  CHECK(faults(site.check()) == "library-not-found");
  site.text("mesh-1.0", "mesh/loader.py", "ctypes.CDLL(site / 'nvidia' / name)\n");
  CHECK(faults(site.check()).empty());
  CHECK(status_of(site.check(), "python.libraries") == CheckStatus::pass);
}

TEST_CASE("an optional part, or a library for another CUDA version, is no fault") {
  BuiltSite site;
  site.library("", absent_cublas, "");
  site.library("", "away/libcublas.so.11", "");
  site.library("plain-1.0", "plain/_core.so", "char big[99999] = {1}; void PyInit__core(void) {}");
  site.library("plain-1.0", "plain/plugins/libgpu.so", "", {absent_cublas});
  site.library("both-1.0", "both/libboth_cuda11.so", "char big[9999] = {1};",
               {"away/libcublas.so.11"});
  site.library("both-1.0", "both/libboth_cuda12.so", "", {absent_cublas});
  CHECK(faults(site.check()) == "library-not-found");
  site.variables["LD_LIBRARY_PATH"] += ":" + site.dir.folder("there");
  site.library("", "there/libcublas.so.12", "");
  CHECK(faults(site.check()).empty());
}

TEST_CASE("a package that only opens CUDA by name is found, and gets a note at most") {
  BuiltSite site;
  const std::string opener =
      "#include <dlfcn.h>\nvoid PyInit__mesh(void) { dlopen(\"libcublas.so.77\", 2); }";
  site.library("mesh_gpu-1.0", "mesh/_mesh.so", opener);
  site.library("other-1.0", "other/_mesh.so", opener);
  const Report report = site.check();
  CHECK(report.status == ReportStatus::healthy);
  CHECK(report.record.facts.get<PythonPackages>()->gpu_packages.size() == 2);
  CHECK_CONTAINS(report.findings.at(0).summary, "mesh-gpu 1.0 may open libcublas.so.77");
}

TEST_CASE("a library without symbol versions that lacks a function is named") {
  BuiltSite site;
  const std::string nccl = "nvidia/nccl/lib/libnccl.so.2";
  site.library("nvidia_nccl_cu12-2.21.5", nccl, "void ncclOld(void) {}");
  site.library("mesh-1.0", "mesh/_mesh.so",
               "void ncclNew(void); void PyInit__mesh(void) { ncclNew(); }", {nccl});
  site.text("mesh-1.0", "mesh/__init__.py", "ctypes.CDLL(site / 'nvidia' / name)\n");
  site.dir.file("mesh-1.0.dist-info/METADATA", "Requires-Dist: nvidia-nccl-cu12>=2.27\n");
  const Report report = site.check();
  REQUIRE(faults(report) == "library-version-conflict");
  CHECK_CONTAINS(all_text(report.findings[0]), "needs ncclNew");
  CHECK_LACKS(all_text(report.findings[0]), "RPATH");
  CHECK_CONTAINS(all_text(report.findings[0]), "install mesh==1.0 'nvidia-nccl-cu12>=2.27'");
}

TEST_CASE("a library that a wheel lists, and that is gone, is installed again") {
  BuiltSite site;
  const std::string cublas = "nvidia/cublas/lib/libcublas.so.12";
  site.library("nvidia_cublas_cu12-12.1", cublas, "");
  site.library("mesh-1.0", "mesh/_mesh.so", mesh_module, {cublas});
  REQUIRE(run_program({"/bin/rm", path::join(site.dir.path(), cublas)}).code == 0);
  CHECK_CONTAINS(all_text(site.check().findings.at(0)), "--no-deps nvidia-cublas-cu12==12.1");
}

TEST_CASE("the Python of the project is judged, unless another is activated or named") {
  const TempDir dir;
  const std::string setup = formatted(
      "cd {} && for e in app/.venv other; do /usr/bin/python3 -m venv "
      "--without-pip $e; done",
      dir.path());
  dir.file("app/pyproject.toml", "[project]\nname = 'app'\ndependencies = ['Foo_Bar>=1']\n");
  dir.file("app/uv.lock", "");
  REQUIRE(run_in_bash(setup, fake_gpu()).code == 0);
  const auto python_for = [&](const std::string& start, const std::string& options) {
    const std::string code = formatted("cd {} && {} doctor --json --no-redact --only python {}",
                                       dir.folder("app/src"), start, options);
    return *run_in_bash(code, fake_gpu()).report().record.facts.get<Interpreter>();
  };
  const Interpreter own = python_for("", "");
  CHECK(own.prefix == dir.path() + "/app/.venv");
  CHECK((own.chosen_by == ChosenBy::project));
  CHECK(own.project.value_or(Project{}).folder == dir.path() + "/app");
  const Interpreter active = python_for(". ../../other/bin/activate &&", "");
  CHECK(active.prefix == dir.path() + "/other");
  CHECK(!active.project);
  CHECK(python_for("", "--python ../../other").prefix == active.prefix);
  CHECK(python_for("cd / &&", "--python " + dir.path() + "/app").prefix == own.prefix);
  CHECK(run_doctor({"--python", dir.folder("empty")}).code == 2);
}

}  // namespace
}  // namespace doctor::testing
