"""Times `cuda-doctor check` against the least that could do its work. Needs a GPU and nvcc."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import judge, medians, output_of, peak_mb, succeeds

HERE = Path(__file__).resolve().parent


def main(doctor):
    if not shutil.which("nvcc") or not succeeds(doctor, "--quick", "-q"):
        print("check: skipped, as it needs a working GPU and nvcc")
        return True
    toolkit = Path(shutil.which("nvcc")).resolve().parent.parent
    with tempfile.TemporaryDirectory() as folder:
        floor = f"{folder}/floor"
        flags = [f"-I{toolkit}/include", f"-L{toolkit}/lib64/stubs", "-lcuda"]
        subprocess.run(["gcc", "-O2", HERE / "floor.c", "-o", floor, *flags], check=True)
        environment = {**os.environ, "CUDA_CACHE_DISABLE": "1"}
        # With one of these, `check` runs CMake too, which the peers do not.
        for name in ["CUDACXX", "CUDAHOSTCXX", "CUDAFLAGS", "CUDAARCHS"]:
            environment.pop(name, None)
        query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
        sm = output_of(*query).split()[0].replace(".", "")
        script = f'nvcc -arch=sm_{sm} "$1" -o "$2" && "$2"'
        by_hand = ["sh", "-c", script, "-", HERE / "floor.cu", f"{folder}/by-hand"]
        times = medians({"floor": [floor], "--quick": [doctor, "--quick"]}, 31, environment)
        whole = {"nvcc by hand": by_hand, "check": [doctor]}
        if succeeds("python3", "-c", "import torch"):
            whole["collect_env"] = ["python3", "-m", "torch.utils.collect_env"]
        times |= medians(whole, 11, environment)
    print("medians: " + ", ".join(f"{name} {seconds:.3f} s" for name, seconds in times.items()))
    results = [
        judge("--quick / a minimal driver program", times["--quick"] / times["floor"], 1.25),
        judge(
            "check / building and running a kernel by hand",
            times["check"] / times["nvcc by hand"],
            1.15,
        ),
        judge("check: peak memory without its workers, MB", peak_mb([doctor], generations=1), 30),
    ]
    if "collect_env" in times:
        results.append(
            judge("check / torch.utils.collect_env", times["check"] / times["collect_env"], 1 / 3)
        )
    else:
        print("check / torch.utils.collect_env: skipped, as it needs torch")
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
