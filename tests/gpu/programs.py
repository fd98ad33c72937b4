"""On a GPU, holds `inspect` to the driver and to cuobjdump, and `--import` to real frameworks.

Usage: programs.py DOCTOR [FOLDER]. With FOLDER, the report of --import is saved there.
"""

import collections
import ctypes
import importlib.util
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import print_results, run_json, save


def report_of(*command):
    return run_json([*command, "--json"])[1]


def against_the_driver(doctor):
    driver = ctypes.CDLL("libcuda.so.1")
    handle = ctypes.c_void_p()
    assert driver.cuInit(0) == driver.cuDevicePrimaryCtxRetain(ctypes.byref(handle), 0) == 0
    driver.cuCtxSetCurrent(handle)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "k.cu")
        source.write_text('extern "C" __global__ void k(float* x) { *x *= 2; }')
        forms = [("cubin", "sm"), ("ptx", "compute"), ("fatbin", "sm"), ("fatbin", "compute")]

        def build(job):
            (form, code), arch = job
            file = Path(folder, f"{code}_{arch}.{form}")
            target = f"-gencode=arch=compute_{arch},code={code}_{arch}"
            subprocess.run(["nvcc", f"-{form}", target, source, "-o", file], check=True)
            return file

        jobs = [(form, arch) for form in forms for arch in ["80", "90", "90a", "100", "100f"]]
        with ThreadPoolExecutor() as pool:
            files = list(pool.map(build, jobs))
        files.append(Path(folder, "too-new.ptx"))
        ptx = Path(folder, "compute_80.ptx").read_text()
        files[-1].write_text(re.sub(r"\.version \S+", ".version 9.9", ptx))
        for file, judged in zip(files, report_of(doctor, "inspect", *files)["files"]):
            code = driver.cuModuleLoadData(ctypes.byref(handle), file.read_bytes() + b"\0")
            code = code or driver.cuModuleGetFunction(ctypes.byref(ctypes.c_void_p()), handle, b"k")
            expected = "jit" if file.name.startswith("compute") else "native"
            if code:
                expected = "none"
            verdict = judged["verdict"]
            yield f"{file.name}: driver {code}, inspect {verdict}", verdict == expected


def against_cuobjdump(doctor):
    folders = [Path(shutil.which("nvcc")).resolve().parent.parent / "lib64"]
    if torch := importlib.util.find_spec("torch"):
        folders.append(Path(torch.submodule_search_locations[0], "lib"))
    files = sorted(
        {file.resolve() for folder in folders for file in folder.glob("lib*") if file.is_file()}
    )

    def compare(file):
        listing = subprocess.run(
            ["cuobjdump", "-lelf", "-lptx", file], capture_output=True, text=True, check=False
        )
        theirs = collections.Counter(
            re.findall(r"sm_(\d+a?)f?\.(cubin|ptx)$", listing.stdout, re.MULTILINE)
        )
        judged = report_of(doctor, "inspect", "--arch", "90", file)["files"][0]
        ours = collections.Counter()
        for each in judged["counts"]:
            kind, arch = each["target"].split("_")
            ours[arch.rstrip("f"), "cubin" if kind == "sm" else "ptx"] += each["count"]
        return file.name, judged["verdict"], ours - theirs, theirs - ours

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(compare, files))
    for name, verdict, extra, lacking in results:
        if extra or lacking or verdict in ("none", "partial"):
            yield f"{name}: {verdict}, extra {dict(extra)}, lacking {dict(lacking)}", False
    yield f"{len(files)} libraries compared with cuobjdump", bool(files)


def imports(doctor, save_to):
    report = report_of(doctor, "--import", "--timeout", "120")
    save(report, save_to, "healthy-python")
    findings = [(finding["severity"], finding["summary"]) for finding in report["findings"]]
    yield f"--import: {report['status']}, {findings}", report["status"] == "healthy"
    for run in report["facts"]["python_imports"]["value"]["runs"]:
        holds = run["kernel_right"] or (run["imported"] and run["import_only"])
        text = f"{run['framework']}/{run['exercise']}: {run['steps']} {run['remark']}"
        yield f"{text}, {len(run['libraries'])} libraries {run['error'][-300:]}", holds


def results(doctor, save_to=None):
    yield from imports(doctor, save_to)
    yield from against_the_driver(doctor)
    yield from against_cuobjdump(doctor)


if __name__ == "__main__":
    sys.exit(print_results(results(*sys.argv[1:])))
