#include "windows/machine.hpp"

namespace doctor::testing {
namespace {

const std::string boost_dll = "boost_python312-vc143-mt-x64-1_84.dll";

std::string boost_bytes() { return file_text(build_path("tests/fakes/boost/" + boost_dll)); }
std::string module_bytes() { return file_text(build_path("tests/fakes/module/_driver.dll")); }

Report inspected(const WindowsMachine& machine, const std::string& file) {
  return machine.in_cmd({}, formatted("inspect --json --no-redact \"{}\"", file)).report();
}

TEST_CASE("Windows: the DLL behind \"DLL load failed\"") {
  WindowsMachine machine;
  const std::string module = machine.disk.file("pycuda/_driver.pyd", module_bytes());
  CHECK(faults(inspected(machine, module)) == "library-not-found");
  CHECK(inspected(machine, module).status == ReportStatus::broken);
  CHECK_CONTAINS(all_text(inspected(machine, module).findings.at(0)), "--no-deps pycuda");
  machine.disk.file("pycuda/" + boost_dll, as_32_bit(boost_bytes()));
  CHECK(faults(inspected(machine, module)) == "bitness-mismatch");

  // PATH serves a program or DLL, but not a Python module.
  machine.put_on_path(path::parent(machine.disk.file("boost libs/" + boost_dll, boost_bytes())));
  CHECK(faults(inspected(machine, machine.disk.file("app/plugin.dll", module_bytes()))).empty());
  const Report report = inspected(machine, module);
  REQUIRE(faults(report) == "library-not-found");
  CHECK_CONTAINS(all_text(report.findings[0]), "does not look for DLLs on PATH");
  machine.in_cmd({"set COPYCMD=/Y", report.findings[0].fixes.at(0).commands.at(0)}, "--version");
  CHECK(faults(inspected(machine, module)).empty());

  machine.remove_driver_library();
  CHECK(faults(inspected(machine, module)) == "driver-library-missing");
}

TEST_CASE("Windows: the real Python fails to load just what the doctor says it will") {
  const std::string python = lab_path("windows-python/python.exe");
  WindowsMachine machine;
  machine.install_toolkit();
  machine.put_on_path(machine.install_studio("VS/2022", "14.38", "x64"));
  machine.put_on_path(path::parent(python));
  machine.put_on_path(path::parent(machine.disk.file("boost/" + boost_dll, boost_bytes())));
  const std::string site = "Zo\u00eb's site/";
  machine.variables["PYTHONPATH"] = machine.disk.folder(site);
  const std::string module =
      machine.disk.file(site + "pycuda/_driver.cp312-win_amd64.pyd", module_bytes());
  for (const std::string& file :
       words_of("pycuda-2021.1.dist-info/METADATA pycuda/compyte/array.py numpy.py pytools.py "
                "mako.py pycuda/cuda/pycuda-complex.hpp")) {
    machine.disk.file(site + file, "");
  }
  const auto loads = [&] {
    return run_program({python, "-B", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", module},
                       machine.variables)
               .code == 0;
  };

  const Report report = machine.check();
  CHECK(!loads());
  REQUIRE(faults(report) == "library-not-found");
  CHECK_CONTAINS(all_text(report.findings[0]), boost_dll);
  machine.disk.file(site + "pycuda/" + boost_dll, boost_bytes());
  CHECK(loads());
  CHECK(faults(machine.check()).empty());
  machine.remove_driver_library();
  CHECK(!loads());
  CHECK(faults(machine.check()) == "driver-library-missing");
}

}  // namespace
}  // namespace doctor::testing
