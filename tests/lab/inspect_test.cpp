#include "os/files.hpp"
#include "support/support.hpp"
#include "util/path.hpp"

namespace doctor::testing {
namespace {

InspectedFile inspected(const std::string& file, const std::string& arch) {
  return run_doctor({"inspect", "--json", "--arch", arch, file}).report().files.value().at(0);
}

// cuobjdump names PTX like a cubin, and shows no 'f'.
void expect_agreement(const std::string& cuobjdump, const std::string& file) {
  INFO(file);
  std::map<std::string, int> theirs;
  const std::string listing = run_program({cuobjdump, "-lelf", "-lptx", file}).output;
  for (const auto line : lines_of(listing)) {
    if (contains(line, "sm_")) ++theirs[std::string(line.substr(line.rfind("sm_")))];
  }
  std::map<std::string, int> ours;
  for (const TargetCount& each : inspected(file, "90").counts) {
    const char* form = each.target.starts_with("sm") ? "cubin" : "ptx";
    ours[formatted("sm_{}.{}", trim(after(each.target, "_"), "f"), form)] += each.count;
  }
  CHECK(ours == theirs);
}

TEST_CASE("a file or subfolder that can't be read is named, and leaves no verdict") {
  const TempDir dir;
  dir.file("lib/closed.so", "secret");
  dir.folder("lib/private");
  dir.file("lib/notes.txt", "no binary");
  // Root reads any file, and another user may not reach the build folder.
  const std::string as_user =
      "$([ $(id -u) = 0 ] && echo setpriv --reuid=65534 --regid=65534 --clear-groups)";
  const Outcome outcome = run_in_bash(formatted("cd {} && chmod 0 lib/[cp]* && cp {} . && {} "
                                                "./cuda-doctor inspect --json --arch 90 lib",
                                                dir.path(), doctor_path(), as_user),
                                      {{"PATH", "/usr/bin:/bin"}});
  CHECK(outcome.code == 3);
  const auto files = outcome.report().files.value();
  REQUIRE(files.size() == 2);
  CHECK(files[1].path == "lib/private");
  CHECK(files[0].path == "lib/closed.so");
  CHECK_CONTAINS(files[0].reason, "can't be read");
}

TEST_CASE("nvcc's output, of every kind and under each compression mode") {
  const std::string toolkit = real_toolkit();
  const std::string cuobjdump = lab_path("tools/bin/cuobjdump");
  const TempDir dir;
  dir.file("k.cu",
           "__global__ void k(float* x) { *x *= 2; }\nint main() { k<<<1, 1>>>(nullptr); }\n");
  const Variables variables{{"PATH", toolkit + "/bin:/usr/bin"}};
  const Outcome built = run_in_bash("set -e; cd " + dir.path() + R"(
    all="-gencode arch=compute_80,code=[sm_80,compute_80] -gencode arch=compute_90a,code=sm_90a
      -gencode arch=compute_100f,code=sm_100f"
    for mode in none speed balance size default; do
      nvcc $all -Xfatbin -compress-all --compress-mode=$mode -fatbin k.cu -o $mode.fatbin
    done
    nvcc -arch=sm_80 -rdc=true -c k.cu -o relocatable.o; ar rc k.a relocatable.o
    nvcc -gencode arch=compute_80,code=sm_80 -cudart shared k.cu -o program
    nvcc -cubin -arch=sm_90a k.cu; nvcc -ptx -arch=sm_100f k.cu
    python3 -m zipfile -c k.whl program k.cu)",
                                    variables);
  REQUIRE_MESSAGE(built.code == 0, built.errors);
  for (const char* name : {"none.fatbin", "speed.fatbin", "balance.fatbin", "size.fatbin",
                           "default.fatbin", "relocatable.o", "k.a", "program"}) {
    expect_agreement(cuobjdump, path::join(dir.path(), name));
  }
  CHECK(inspected(dir.path() + "/size.fatbin", "90").cubins ==
        Strings{"sm_80", "sm_90a", "sm_100f"});
  CHECK(inspected(dir.path() + "/size.fatbin", "120").verdict == CodeVerdict::jit);
  CHECK(inspected(dir.path() + "/k.cubin", "90").cubins == Strings{"sm_90a"});
  CHECK(inspected(dir.path() + "/k.ptx", "103").verdict == CodeVerdict::jit);
  CHECK(inspected(dir.path() + "/k.whl", "86").verdict == CodeVerdict::native);
  CHECK(inspected(dir.path() + "/k.whl", "86").needs.at(0).starts_with("libcudart.so."));
  CHECK(
      run_doctor({"inspect", "--json", "--arch", "80", dir.path()}).report().files.value().size() ==
      11);

  const Outcome on_gpu = run_doctor({"inspect", dir.path() + "/program"}, fake_gpu());
  CHECK(on_gpu.code == 1);
  CHECK_CONTAINS(on_gpu.output, "-gencode arch=compute_90,code=sm_90");
  const std::string whole = file_text(dir.path() + "/program");
  for (const auto& [bytes, reason] : {std::pair{whole.substr(0, whole.size() / 2), "truncated"},
                                      {"plain text", "not a program"},
                                      {"", "empty"}}) {
    const Outcome outcome = run_doctor({"inspect", "--arch", "90", dir.file("bad", bytes)});
    CHECK(outcome.code == 2);
    CHECK_CONTAINS(outcome.errors, reason);
  }
}

TEST_CASE("a wheel that unpacks past the limit is refused") {
  const TempDir dir;
  REQUIRE(run_in_bash("cd " + dir.path() +
                          " && truncate -s 100M zeros && python3 -m zipfile -c bomb.whl zeros",
                      {{"PATH", "/usr/bin"}})
              .code == 0);
  const Outcome outcome = run_doctor({"inspect", "--arch", "90", dir.path() + "/bomb.whl"});
  CHECK(outcome.code == 2);
  CHECK_CONTAINS(outcome.errors, "limit");
}

// tests/gpu/programs.py compares every library with cuobjdump, which is too slow to do here.
TEST_CASE("the toolkit's own libraries support what the toolkit does") {
  const std::string toolkit = real_toolkit();
  for (const std::string& name : words_of("libcublasLt.so.13 libcusparse.so.12 libcufft.so.12")) {
    const std::string file = path::join(toolkit, "lib64/" + name);
    if (!os::real_files().exists(file)) skip("needs the math libraries of CUDA 13");
    for (const std::string& arch : words_of("80 86 90 120")) {
      CHECK_MESSAGE(inspected(file, arch).verdict == CodeVerdict::native, name, " on ", arch);
    }
    CHECK(inspected(file, "70").verdict == CodeVerdict::none);
  }
  const std::string without_kernels = toolkit + "/lib64/libcufftw.so.12";
  CHECK(inspected(without_kernels, "90").verdict == CodeVerdict::no_gpu_code);
}

}  // namespace
}  // namespace doctor::testing
