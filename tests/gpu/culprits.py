"""On a GPU, breaks real programs by one setting each, and expects `run` to name and prove it.

Usage: culprits.py DOCTOR [FOLDER]. With FOLDER, each report is saved there, for tests/scenarios.
DOCTOR_CASES is a regular expression for the names of the cases to run.
"""

import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from real_programs import PROGRAMS, TOOLKIT, empty_library, known_faults, other_faults
from support import SKIPPED, print_results, save

RUNTIME_PROGRAM = """
#include <cstdio>
int main() {
  void* memory;
  cudaError_t error = cudaMalloc(&memory, 4);
  if (error) std::printf("CUDA error %d: %s\\n", error, cudaGetErrorString(error));
  return error != cudaSuccess;
}
"""


class Lab:
    def __init__(self, doctor, folder, save_to):
        self.doctor, self.folder, self.save_to = os.path.abspath(doctor), Path(folder), save_to

    def environment(self, change):
        """With caches of its own, so that no case gains from another."""
        home = tempfile.mkdtemp(dir=self.folder)
        own = {"HOME": home, "TMPDIR": home, "NCCL_SOCKET_IFNAME": "lo"}
        merged = os.environ | own | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"} | change
        return {name: value for name, value in merged.items() if value is not None}

    def python(self, name, code):
        script = self.folder / "scripts" / f"try_{name}.py"
        script.parent.mkdir(exist_ok=True)
        script.write_text(code)
        return [sys.executable, script]

    def run(self, name, options, environment):
        """The report, and all that the doctor and the command wrote to standard error."""
        file = self.folder / f"{name}.json"
        command = [self.doctor, options[0], "-o", file, *options[1:]]
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        report = json.loads(file.read_text())
        save(report, self.save_to, name)
        return report, done.stderr.decode(errors="replace")


def summary(report):
    found = [f"{each['cause']}: {each['summary']}" for each in report["findings"]]
    return f"{report['duration_ms'] / 1000:.0f} s, {found or report.get('remarks')}"


def names(report, variable):
    """Whether the one finding is about the variable, and has a proven fix that changes it."""
    if len(report["findings"]) != 1:
        return False
    fix = report["findings"][0]["fixes"][0]
    return fix["verified"] and variable in fix["environment"]


def fault(lab, name, program, change, variable, retry):
    options = ["run", *(["--retry"] if retry else []), "--", *lab.python(name, PROGRAMS[program])]
    report, _ = lab.run(name, options, lab.environment(change))
    runs = report["command"]["runs"]
    holds = report["command"]["exit_code"] != 0 and names(report, variable)
    if holds and retry:
        holds = report["findings"][0]["fixes"][0]["proof"] == "the command then succeeds"
    return f"{name}: {runs} runs, {summary(report)}", holds and (retry or runs == 1)


def healthy(lab, name, program):
    command = lab.python(name, PROGRAMS[program])
    report, errors = lab.run(name, ["run", "--", *command], lab.environment({}))
    used = report["command"]["used_gpu"]
    holds = report["command"]["exit_code"] == 0 and "cuda-doctor" not in errors
    return f"{name}: used the GPU: {used}", holds and used == "yes" and not report["findings"]


def watched(lab, name, command, change, causes):
    if callable(command):
        command = command()
    report, errors = lab.run(name, ["run", "--", *command], lab.environment(change))
    lines = errors.count("cuda-doctor:")
    holds = [each["cause"] for each in report["findings"]] == causes and lines == 1
    return f"{name}: {summary(report)}", holds


def with_runpath(lab, name, folder):
    source, program = lab.folder / f"{name}.cu", lab.folder / name
    source.write_text(RUNTIME_PROGRAM)
    linker = f"-Xlinker=--enable-new-dtags,-rpath,{folder}"
    subprocess.run(["nvcc", source, linker, "-o", program], check=True)
    return [program]


def watched_cases(lab):
    stubs = lab.folder / "stubs"
    stubs.mkdir()
    (stubs / "libcuda.so.1").symlink_to(TOOLKIT / "lib64/stubs/libcuda.so")
    no_path = {"LD_LIBRARY_PATH": None}
    for name, folder, cause in [
        ("runpath-stub", stubs, "driver-stub-loaded"),
        ("runpath-compat", TOOLKIT / "compat", "driver-kernel-mismatch"),
    ]:
        yield name, lambda n=name, f=folder: with_runpath(lab, n, f), no_path, [cause]
    on_cpu = "import torch\nprint(torch.rand(4).sum())"
    hides = "import os\nos.environ['CUDA_VISIBLE_DEVICES'] = '99'\n"
    falls_back = "import torch\ntorch.ones(1).to('cuda' if torch.cuda.is_available() else 'cpu')"
    in_jax = "import jax\njax.numpy.ones(2) + 1"
    second = f"import ctypes\nctypes.CDLL('{empty_library(lab.folder, 'libcudnn_graph.so.9')}')\n"
    for name, code, change, causes in [
        ("cpu-never-asked", on_cpu, {}, ["gpu-not-used"]),
        ("cpu-hidden", falls_back, {"CUDA_VISIBLE_DEVICES": "99"}, ["devices-hidden"]),
        ("cpu-jax", in_jax, {"JAX_PLATFORMS": "cpu"}, ["setting-invalid"]),
        ("hides-itself", hides + PROGRAMS["matmul"], {}, ["devices-hidden"]),
        ("second-cudnn", second + PROGRAMS["conv"], {}, ["library-version-conflict"]),
        ("own-bug", PROGRAMS["matmul"] + "print(y)", {}, []),
        ("own-bug-in-torch", PROGRAMS["conv"] + "layer(torch.rand(2).cuda())", {}, []),
    ]:
        yield name, lab.python(name, code), change, causes


def falls_back(lab, name):
    """Without its variable this program passes, but on the CPU."""
    code = "import os, cupy\nif 'ON_GPU' in os.environ:\n    assert cupy.ones(2).sum() == 3"
    options = ["run", "--retry", "--", *lab.python(name, code)]
    report, _ = lab.run(name, options, lab.environment({"ON_GPU": "1"}))
    return f"{name}: {summary(report)}", not report["findings"]


def checked(lab, name, options, change, variable):
    """`check` finds it too, and leaves the user's folders empty."""
    environment = lab.environment(change)
    report, _ = lab.run(name, ["check", *options], environment)
    left = os.listdir(environment["HOME"])
    fixes = [each["fixes"][0] for each in report["findings"]]
    holds = any(fix["verified"] and variable in fix["environment"] for fix in fixes)
    return f"{name}: {summary(report)}, files left: {left}", holds and not left


def results(doctor, folder, save_to=None):
    lab = Lab(doctor, folder, save_to)
    has_pycuda = importlib.util.find_spec("pycuda")
    if not has_pycuda:
        yield "PyCUDA's cases: needs PyCUDA", SKIPPED
    # A diagnosis runs its trials side by side, and has a minute. A retry is one program at a time.
    wide, narrow = [], []
    for kind, faults in [("known", known_faults(folder)), ("other", other_faults(folder))]:
        for name, program, *rest in faults:
            if has_pycuda or program != "pycuda":
                wide.append((fault, f"{kind}-{name}", program, *rest, False))
                narrow.append((fault, f"{kind}-{name}-retry", program, *rest, True))
    programs = [name for name in PROGRAMS if has_pycuda or name != "pycuda"]
    narrow += [(healthy, f"healthy-run-{name}", name) for name in programs]
    narrow += [(watched, f"watched-{name}", *rest) for name, *rest in watched_cases(lab)]
    narrow.append((falls_back, "watched-falls-back"))
    narrow.append((checked, "check-cmake", [], {"CUDAFLAGS": "-O2 --old-option"}, "CUDAFLAGS"))
    change = {"NCCL_SOCKET_IFNAME": "ib7"}
    wide.append((checked, "check-import", ["--import"], change, "NCCL_SOCKET_IFNAME"))
    wanted = re.compile(os.environ.get("DOCTOR_CASES", ""))
    cores = os.cpu_count()
    start = time.monotonic()
    with ThreadPoolExecutor(cores // 8 or 1) as few, ThreadPoolExecutor(cores // 4 or 1) as many:
        jobs = [
            pool.submit(test, lab, *arguments)
            for pool, cases in [(few, wide), (many, narrow)]
            for test, *arguments in cases
            if wanted.search(arguments[0])
        ]
        for job in as_completed(jobs):
            yield job.result()
    yield f"{len(jobs)} cases in {time.monotonic() - start:.0f} s", bool(jobs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(print_results(results(sys.argv[1], scratch, *sys.argv[2:])))
