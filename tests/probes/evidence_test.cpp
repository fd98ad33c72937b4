#include "os/process.hpp"
#include "os/system.hpp"
#include "probes/binary_files.hpp"
#include "probes/kernel/kernel_log.hpp"
#include "probes/linker.hpp"
#include "probes/private_files.hpp"

namespace doctor::testing {
namespace {

TEST_CASE("a PCI bus or /dev that can't be read whole is unknown, not empty") {
  PrivateFiles files;
  CHECK(files.observe<PciBus>().is(Reason::failed));
  files.root.folder("sys/bus");
  CHECK(files.observe<PciBus>().is(Reason::absent));

  const std::string gpu = "sys/bus/pci/devices/0000:3b:00.0/";
  files.root.file(gpu + "vendor", "0x10de\n");
  files.root.file(gpu + "class", "0x030200\n");
  files.root.file("dev/nvidia0", "");
  CHECK(files.observe<PciBus>().value_or({}).gpus.size() == 1);
  CHECK(files.observe<DeviceNodes>().value_or({}).nodes.size() == 1);
  for (const char* part : {"vendor", "class", "driver"}) {
    files.closed = "/" + gpu + part;
    CHECK(files.observe<PciBus>().is(Reason::denied));
  }
  files.closed = "/dev/nvidia0";
  CHECK(files.observe<DeviceNodes>().is(Reason::denied));
}

TEST_CASE("a closed list of modules or packages does not read as a driver that is not there") {
  PrivateFiles files;
  files.root.folder("sys/module");
  CHECK(files.observe<KernelModule>().value_or({}).list_readable);
  files.root.file("lib/modules/6.8.0/modules.dep", "updates/nvidia.ko:\n");
  files.root.folder("var/lib/dkms/nvidia/580.65.06/source");
  files.root.file("var/lib/dpkg/status", "Package: libcuda1\nStatus: install ok installed\n");
  const DriverInstall install = files.observe<DriverInstall>().value_or({});
  CHECK(install.other_kernels == Strings{"6.8.0"});
  CHECK(install.dkms_module == "nvidia/580.65.06");
  CHECK(install.packages.size() == 1);
  for (const char* closed :
       {"/lib/modules", "/lib/modules/6.8.0", "/var/lib/dkms/nvidia", "/var/lib/dpkg"}) {
    files.closed = closed;
    CHECK(files.observe<DriverInstall>().is(Reason::denied));
  }
}

TEST_CASE("the fabric's services are unknown where /proc hides other users' processes") {
  if (os::on_windows) skip("needs Linux");
  const PrivateFiles files;
  Facts known;
  known.set(DriverApi{.failure = CallFailure{.call = "cuInit", .code = 802}});
  known.set(GpuStatus{});
  const auto services = [&] { return files.observe<FabricServices>(known).value_or({}); };
  CHECK(!services().manager_running.has_value());
  files.root.file("proc/1/comm", "systemd\n");
  CHECK(services().manager_running == false);
  files.root.file("proc/900/comm", "nv-fabricmanage\n");
  files.root.file("proc/901/comm", "nvidia-imex-ctl\n");
  files.root.file("etc/nvidia-imex/nodes_config.cfg", "# rack 1\r\n10.0.0.1\r\n\r\n10.0.0.2\r\n");
  CHECK(services().manager_running == true);
  CHECK(services().imex_running == false);
  CHECK(services().imex_nodes == 2);
}

TEST_CASE("a library or a folder's file that can't be read is not passed over") {
  PrivateFiles files;
  const std::string library = file_text(build_path("tests/fakes/driver/libcuda.so.1"));
  files.root.file("app/whole.so", library);
  files.root.file("cut.so", library.substr(0, 1000));
  const auto any = [](std::string_view) { return true; };
  CHECK(probes::unresolved_symbols(files, "/app/whole.so", {}, any).size() > 8);
  CHECK(probes::unresolved_symbols(files, "/app/whole.so", {"/cut.so"}, any).empty());
  const probes::Loader loader(files.context(), Platform{});
  CHECK(probes::resolve_linkage(files, loader, {.roots = {"/cut.so"}}).unread ==
        Strings{"/cut.so"});

  files.closed = "/app/whole.so";
  const auto examined = probes::examine_path(files.context(), Platform{}, "/app").files;
  CHECK(std::ranges::count(examined, "Permission denied", &probes::Examined::unread) == 1);
}

TEST_CASE("a long kernel log keeps each GPU's Xids, and counts what it leaves out") {
  std::string noise;
  for (int line = 0; line < 100; ++line) noise += "NVRM: Xid (PCI:0000:3b:00): 13, pid=7\n";
  const std::string fault = "NVRM: Xid (PCI:0000:3c:00): 79, GPU has fallen off the bus.";
  const KernelLog log = probes::gpu_messages(noise + fault + "\neth0: link up\n" + noise);
  CHECK(has(log.lines, fault));
  CHECK(log.lines.size() == 81);
  CHECK(log.lines_left_out == 120);
}

TEST_CASE("an Xid that comes again word for word is new") {
  const std::string fault = "NVRM: Xid (PCI:0000:3c:00): 74, NVLink: fatal error";
  CHECK(probes::new_gpu_messages(fault + "\n", fault + "\neth0: up\n").empty());
  CHECK(probes::new_gpu_messages(fault + "\n", fault + "\n" + fault + "\n") == Strings{fault});
}

TEST_CASE("NVML's list of processes is whole, or marked as unread") {
  if (os::on_windows) skip("needs Linux");
  const Variables variables{{"FAKE_DEVICES", "2"}, {"FAKE_CROWDED", "0"}, {"FAKE_SECRETIVE", "1"}};
  const Report report =
      run_doctor({"validate", "--level", "passive", "--json"}, fake_gpu() + variables).report();
  const auto gpus = report.record.facts.get<GpuStatus>().value_or({}).gpus;
  CHECK(gpus.at(0).processes.size() == 300);
  CHECK(!has(gpus.at(0).unread, NvmlReading::processes));
  CHECK(has(gpus.at(1).unread, NvmlReading::processes));
}

TEST_CASE("more GPUs than the limit are not cut down to it") {
  if (os::on_windows) skip("needs Linux");
  const Variables variables = fake_gpu() + Variables{{"FAKE_DEVICES", "257"}};
  const Facts facts =
      run_doctor({"validate", "--level", "passive", "--json"}, variables).report().record.facts;
  CHECK_CONTAINS(facts.get<DriverApi>().why().detail, "limit of 256 GPUs");
  CHECK_CONTAINS(facts.get<GpuStatus>().why().detail, "limit of 256 GPUs");
}

TEST_CASE("a child's output says how much of it was left out") {
  if (os::on_windows) skip("needs Linux");
  const os::Command command{{"/bin/sh", "-c", "echo one; echo two; /usr/bin/seq 20000 >&2"}};
  const os::Completed done = os::run(command, Deadline(Milliseconds(60'000)), {}, 4);
  CHECK(done.output == "one\n\n[4 more bytes were left out]\n");
  CHECK(done.errors.ends_with(" more bytes were left out]\n"));
}

}  // namespace
}  // namespace doctor::testing
