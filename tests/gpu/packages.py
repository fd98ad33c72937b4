"""Builds Python packages that have no data file, and holds the doctor's verdict to a real run.

Usage: packages.py DOCTOR [FOLDER]. With FOLDER, each report is saved there, for tests/scenarios.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support import print_results, run_json, save

SOURCE = """
#include <cstdio>
__global__ void fill(int* out) { *out = 7; }
extern "C" int launch() {
  int* on_gpu = nullptr;
  int value = 0;
  cudaMalloc(&on_gpu, sizeof value);
  fill<<<1, 1>>>(on_gpu);
  cudaMemcpy(&value, on_gpu, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}
"""
LOADER = """
import ctypes, os
launch = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libmesh.so")).launch
"""


def cases(sm, folder):
    """Each is a name, nvcc's options, and the causes."""
    older = 80 if sm >= 90 else 90
    Path(folder, "empty.c").write_text("")
    absent = ["gcc", "-shared", "-o", f"{folder}/libcublas.so.12", f"{folder}/empty.c"]
    subprocess.run([*absent, "-Wl,-soname,libcublas.so.12"], check=True)
    own = f"-gencode=arch=compute_{sm},code=sm_{sm}"
    yield "healthy-package-native", [own], []
    yield "healthy-package-ptx", ["-gencode=arch=compute_75,code=compute_75"], []
    other = f"-gencode=arch=compute_{older},code=sm_{older}"
    yield "package-no-code", [other], ["no-kernel-image"]
    link = ["-Xlinker", f"--no-as-needed,{folder}/libcublas.so.12"]
    yield "package-no-library", [own, *link], ["library-not-found"]


def install(site, options):
    (site / "mesh").mkdir(parents=True)
    (site / "mesh-1.0.dist-info").mkdir()
    (site / "mesh-1.0.dist-info/RECORD").write_text("mesh/__init__.py,,\nmesh/libmesh.so,,\n")
    (site / "mesh/__init__.py").write_text(LOADER)
    (site / "mesh.cu").write_text(SOURCE)
    build = ["nvcc", "-shared", "-Xcompiler", "-fPIC", "-o", site / "mesh/libmesh.so"]
    subprocess.run([*build, site / "mesh.cu", *options], check=True)


def causes_in(report):
    return [each["cause"] for each in report["findings"] if each["severity"] != "note"]


def results(doctor, folder, save_to=None):
    code, report = run_json([doctor, "--json"])
    summary = next(each["summary"] for each in report["checks"] if each["id"] == "python.packages")
    yield f"this machine's Python: {summary}", code == 0 and not causes_in(report)
    save(report, save_to, "healthy-python-scan")
    code, advice = run_json([doctor, "advise", "--json"])
    for each in advice["recommendations"]:
        yield f"advise {each['target']}: {each['commands']}", code == 0 and each["possible"]

    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    sm = int(subprocess.check_output(query, text=True).split()[0].replace(".", ""))
    for name, options, causes in cases(sm, folder):
        site = Path(folder, name)
        install(site, options)
        environment = os.environ | {"PYTHONPATH": str(site)}
        program = ["/usr/bin/python3", "-B", "-c", "import mesh; assert mesh.launch() == 7"]
        works = subprocess.run(program, env=environment, capture_output=True).returncode == 0
        check = [doctor, "--json", "--only", "python", "--python", program[0]]
        code, report = run_json(check, env=environment)
        text = f"{name}: it runs: {works}; exit {code}, {causes_in(report)}"
        yield text, causes_in(report) == causes and works == (code == 0) == (not causes)
        save(report, save_to, name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(print_results(results(sys.argv[1], scratch, *sys.argv[2:])))
