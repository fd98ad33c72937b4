"""Times `cuda-doctor inspect` against cuobjdump, on the large libraries that this machine has,
and against unzip, on wheels of 2 GB that it builds in the temporary folder."""

import json
import os
import shutil
import struct
import sys
import tempfile
import zipfile
from pathlib import Path

from timing import judge, medians, output_of, peak_mb, succeeds

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from archives import fatbin, library  # noqa: E402

WHEEL_BYTES = 2 << 30


def libraries():
    if nvcc := shutil.which("nvcc"):
        yield from sorted(Path(nvcc).resolve().parent.parent.glob("lib64/libcusparse.so.*"))[:1]
    find = "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
    if succeeds("python3", "-c", find):
        yield from Path(output_of("python3", "-c", find).strip()).glob("lib/libtorch_cuda.so")


def against_cuobjdump(doctor: str) -> bool:
    found = list(libraries())
    if not shutil.which("cuobjdump") or not found:
        print("inspect: skipped, as it needs cuobjdump, and cuSPARSE or torch")
        return True
    results = []
    for file in found:
        ours = [doctor, "inspect", "--arch", "sm_90", file]
        times = medians({"inspect": ours, "cuobjdump": ["cuobjdump", "-lelf", "-lptx", file]}, 3)
        own, peer = times["inspect"], times["cuobjdump"]
        print(f"{file.name}: inspect {own:.4f} s, cuobjdump {peer:.2f} s")
        results.append(judge("cuobjdump / inspect", peer / own, 50, at_least=True))
        results.append(judge("inspect: peak memory, MB", peak_mb(ours), 64))
    return all(results)


def write_large_library(wheel: zipfile.ZipFile, name: str, size: int) -> None:
    """Its fatbins have 256 KB of noise each, so their headers lie all over the file."""
    filling = 256 << 10
    one = bytearray(fatbin(90) + os.urandom(filling))
    struct.pack_into("<Q", one, 8, len(one) - 16)
    struct.pack_into("<Q", one, 24, len(one) - 80)
    count = size // len(one)
    start, _, table = (bytearray(part) for part in library(90).partition(fatbin(90)))
    struct.pack_into("<Q", start, 40, len(start) + count * len(one))
    struct.pack_into("<Q", table, 2 * 64 + 32, count * len(one))
    with wheel.open(name, "w", force_zip64=True) as member:
        member.write(start)
        for _ in range(count):
            member.write(one)
        member.write(table)


def write_wheel(path: Path, members: int) -> None:
    size = WHEEL_BYTES // members
    # Level 0 is quick to write. Noise would not get smaller at any level.
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as wheel:
        for number in range(members):
            name = f"big/lib{number}.so"
            if size > 1 << 20:
                write_large_library(wheel, name, size)
            else:
                wheel.writestr(name, library(90, os.urandom(size)))
        wheel.writestr("big-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")


def against_unzip(doctor: str, wheel: Path, label: str) -> bool:
    ours = [doctor, "inspect", "--arch", "sm_90", str(wheel)]
    (judged,) = json.loads(output_of(*ours, "--json"))["files"]
    assert judged["verdict"] in ("native", "jit") and not judged["unread"], judged
    commands = {"inspect": ours}
    if shutil.which("unzip"):
        commands["unzip -t"] = ["unzip", "-tq", str(wheel)]
    times = ", ".join(f"{name} {took:.1f} s" for name, took in medians(commands, 1).items())
    print(f"{label}, {wheel.stat().st_size / 1e6:.0f} MB: {times}")
    return bool(judge("inspect: peak memory, MB", peak_mb(ours), 64))


def main(doctor: str) -> bool:
    results = [against_cuobjdump(doctor)]
    with tempfile.TemporaryDirectory() as folder:
        wheel = Path(folder) / "big.whl"
        for members in (1, 300_000):
            write_wheel(wheel, members)
            results.append(against_unzip(doctor, wheel, f"a wheel, libraries: {members}"))
    # Real wheels, which take longer to inflate.
    for name in filter(None, os.environ.get("DOCTOR_BENCH_WHEELS", "").split(os.pathsep)):
        results.append(against_unzip(doctor, Path(name), Path(name).name))
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
