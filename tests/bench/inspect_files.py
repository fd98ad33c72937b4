"""Times `cuda-doctor inspect` against cuobjdump, on the large libraries that this machine has."""

import shutil
import sys
from pathlib import Path

from timing import judge, medians, output_of, peak_mb, succeeds


def libraries():
    if nvcc := shutil.which("nvcc"):
        yield from sorted(Path(nvcc).resolve().parent.parent.glob("lib64/libcusparse.so.*"))[:1]
    find = "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
    if succeeds("python3", "-c", find):
        yield from Path(output_of("python3", "-c", find).strip()).glob("lib/libtorch_cuda.so")


def main(doctor):
    found = list(libraries())
    if not shutil.which("cuobjdump") or not found:
        print("inspect: skipped, as it needs cuobjdump, and cuSPARSE or torch")
        return True
    results = []
    for library in found:
        ours = [doctor, "inspect", "--arch", "sm_90", library]
        times = medians({"inspect": ours, "cuobjdump": ["cuobjdump", "-lelf", "-lptx", library]}, 3)
        own, peer = times["inspect"], times["cuobjdump"]
        print(f"{library.name}: inspect {own:.4f} s, cuobjdump {peer:.2f} s")
        results.append(judge("cuobjdump / inspect", peer / own, 50, at_least=True))
        results.append(judge("inspect: peak memory, MB", peak_mb(ours, "VmHWM"), 64))
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
