"""Times `cuda-doctor explain` on large logs against `grep -F`, and its start on one line.

Usage: explain.py DOCTOR [MEGABYTES]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time

from timing import peak_mb

ERROR = b"RuntimeError: CUDA error: no kernel image is available for execution on the device\n"
ROUNDS = 3
BLOCK_LINES = 40_000


def training_line(rng):
    """Progress, with one line in a hundred that the scanner has to look at."""
    minute, second = rng.randrange(60), rng.uniform(0, 60)
    start = f"2026-03-01 10:{minute:02}:{second:06.3f} [rank{rng.randrange(8)}] "
    if rng.random() < 0.01:
        shard = f"shard-{rng.randrange(10**5):05}.tar"
        return f"{start}WARNING loader: {shard} not found in the cache, fetching it\n"
    return start + rng.choice([
        f"INFO trainer: epoch {rng.randrange(90)} step {rng.randrange(10**6)} "
        f"loss={rng.random():.5f} device=cuda:0\n",
        f"INFO memory: allocated {rng.uniform(1, 79):.2f} GiB, "
        f"reserved {rng.uniform(1, 79):.2f} GiB on the GPU\n",
        f"NCCL INFO Channel {rng.randrange(32):02}/0 : 1[1] -> 2[2] via P2P/CUMEM "
        f"comm {rng.getrandbits(48):#x}\n",
        f"DEBUG checkpoint: wrote /data/runs/{rng.getrandbits(32):x}/model.safetensors "
        f"in {rng.randrange(900)} ms\n",
    ])


def error_line(rng):
    start = f"[rank{rng.randrange(8)}] step {rng.randrange(10**6):06}"
    return f"{start}: CUDA error: an illegal memory access was encountered\n"


def write_log(path, size, line, one_line):
    rng = random.Random(1)
    block = "".join(line(rng) for _ in range(BLOCK_LINES)).encode()
    if one_line:
        block = block.replace(b"\n", b" ")
    with open(path, "wb") as log:
        for _ in range(size // len(block)):
            log.write(block)
        log.write(b"." * 1000 + ERROR)


def run(command):
    """Seconds and output."""
    variables = os.environ | {"LC_ALL": "C"}
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, env=variables, check=False)
    return time.perf_counter() - start, done.stdout


def measure(doctor, name, path, against_grep):
    grep_seconds, our_seconds = [], []
    command = [doctor, "explain", "--offline", "--json", path]
    for _ in range(ROUNDS):
        grep_seconds.append(run(["grep", "-F", "-c", "no kernel image is available", path])[0])
        seconds, output = run(command)
        our_seconds.append(seconds)
    peak = peak_mb(command)
    found = [finding["cause"] for finding in json.loads(output)["findings"]] == ["no-kernel-image"]
    ours, grep = statistics.median(our_seconds), statistics.median(grep_seconds)
    rate = os.path.getsize(path) / 1e6 / ours
    holds = found and rate >= 200 and peak < 32 and (ours <= 3 * grep or not against_grep)
    verdict = "holds"
    if not found:
        verdict = "WRONG CAUSE"
    elif not holds:
        verdict = "MISSED"
    figures = f"{ours:6.2f} s {rate:6.0f} MB/s {peak:5.1f} MB"
    figures += f"   grep -F {grep:6.2f} s {ours / grep:5.2f}x"
    print(f"{name:<24} {figures}  {verdict}")
    return holds


def measure_start(doctor):
    """On one line, nearly all the time goes to reading the rules."""
    seconds = []
    for _ in range(21):
        start = time.perf_counter()
        subprocess.run([doctor, "explain", "--offline", "-"], input=ERROR, capture_output=True)
        seconds.append(time.perf_counter() - start)
    print(f"{'a log of one line':<24} {statistics.median(seconds) * 1000:6.1f} ms")


def main(doctor, megabytes="1000"):
    print("explain: at least 200 MB/s, under 32 MB, at most 3 times grep -F (but for the last)")
    shapes = [("many lines", training_line, False), ("one line", training_line, True),
              ("an error on every line", error_line, False)]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for name, line, one_line in shapes:
            write_log(f"{folder}/log", int(megabytes) * 10**6, line, one_line)
            against_grep = line is training_line
            results.append(measure(doctor, name, f"{folder}/log", against_grep))
    measure_start(doctor)
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
