"""Provokes each fault that an environment can, on a real GPU, and expects its cause and fix.

Usage: faults.py DOCTOR [FOLDER]. With FOLDER, each report is saved there, for tests/scenarios.
Nothing here changes the GPU or the system.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from support import SKIPPED, print_results, run_json, save

TOOLKIT = Path(shutil.which("nvcc")).parent.parent
SYSTEM_PATH = "/usr/bin:/bin"
HEALTHY = {"PATH": f"{TOOLKIT}/bin:{SYSTEM_PATH}", "CUDA_HOME": str(TOOLKIT)}


def run(doctor, variables, script='exec "$0" --json', prefix=()):
    command = [*prefix, "/bin/bash", "-c", script, doctor]
    return run_json(command, env=HEALTHY | variables, cwd="/")


def cases(stubs):
    """Each is a name, the variables, a shell command to run first, and the causes in order."""
    yield "healthy", {}, "", []
    for name, value in [("two-of-one", "0,7"), ("leading-space", " 0")]:
        yield f"healthy-{name}", {"CUDA_VISIBLE_DEVICES": value}, "", []
    for number, value in enumerate(["", "7", "abc", "7,0", "-1", '"0"', "GPU-dead", "all", "0,0"]):
        yield f"devices-hidden-{number}", {"CUDA_VISIBLE_DEVICES": value}, "", ["devices-hidden"]
    yield "stub", {"LD_LIBRARY_PATH": f"{stubs}:/opt"}, "", ["driver-stub-loaded"]
    if (TOOLKIT / "compat").is_dir():
        yield "compat", {"LD_LIBRARY_PATH": f"{TOOLKIT}/compat"}, "", ["driver-kernel-mismatch"]
    yield "ulimit-4g", {}, "ulimit -Sv 4000000;", ["address-space-limited"]
    yield "ulimit-8g", {}, "ulimit -Sv 8000000;", ["address-space-limited"]
    yield "jit-off", {"CUDA_DISABLE_PTX_JIT": "1"}, "", ["ptx-jit-unavailable"]
    yield "nvcc-off-path", {"PATH": SYSTEM_PATH}, "", ["nvcc-not-found"]
    yield "wrong-ccbin", {"NVCC_CCBIN": "/usr/bin/g++-99"}, "", ["host-compiler-missing"]
    three = {"LD_LIBRARY_PATH": stubs, "CUDA_VISIBLE_DEVICES": "7", "PATH": SYSTEM_PATH}
    yield "three-at-once", three, "", ["driver-stub-loaded", "devices-hidden", "nvcc-not-found"]


def results(doctor, stubs, save_to=None):
    for name, variables, first, causes in cases(stubs):
        code, report = run(doctor, variables, f'{first} exec "$0" --json')
        faults = [finding for finding in report["findings"] if finding["severity"] != "note"]
        named = [finding["cause"] for finding in faults]
        proven = all(finding["fixes"][0]["verified"] for finding in faults)
        runs = [each["status"] for each in report["checks"] if each["id"].startswith("kernel.run")]
        ended_right = code == 1 if causes else code == 0 and runs.count("pass") == 3
        text = f"{name}: exit {code}, {named}, proven {proven}, {report['duration_ms']} ms"
        yield text, named == causes and proven and ended_right
        if len(causes) > 1 or first:
            code, after = run(doctor, variables, f'{first} eval "$("$0" env)"; exec "$0" --json')
            yield f"{name} after env: {after['status']}", code == 0 and after["status"] == "healthy"
        save(report, save_to, name)
    if not (TOOLKIT / "compat").is_dir():
        yield "compat: needs the toolkit's compat folder", SKIPPED
    if os.geteuid() != 0:
        yield "a switch to an ordinary user: needs root", SKIPPED
        return
    as_nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    code, report = run(doctor, {}, prefix=as_nobody)
    yield f"ordinary user: {report['status']}", code == 0 and report["status"] == "healthy"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        stubs = f"{folder}/stubs"
        os.mkdir(stubs)
        os.symlink(TOOLKIT / "lib64/stubs/libcuda.so", f"{stubs}/libcuda.so.1")
        sys.exit(print_results(results(shutil.copy(sys.argv[1], folder), stubs, *sys.argv[2:])))
