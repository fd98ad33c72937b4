"""Imports one GPU package and runs one exercise through it. Speaks the workers' protocol.

The doctor adds the exercise from the package's file, which defines run(), and a call of main().
Usage: SCRIPT MODULE run|import
"""

import importlib
import importlib.util
import json
import os
import sys
import traceback
from typing import Any, Callable, Dict, List

# Small whole numbers, so that every precision gives the exact result.
SIDE = 16
COUNT = SIDE * SIDE
A = [float(i % 7 - 2) for i in range(COUNT)]
B = [float(i % 5 - 1) for i in range(COUNT)]
PRODUCT = [a * b for a, b in zip(A, B)]
MATRIX_PRODUCT = [
    sum(A[row * SIDE + k] * B[k * SIDE + column] for k in range(SIDE))
    for row in range(SIDE)
    for column in range(SIDE)
]
# Of A as a picture with the first nine of B as a 3 x 3 filter, without padding.
CONVOLUTION = [
    sum(A[(row + k // 3) * SIDE + column + k % 3] * B[k] for k in range(9))
    for row in range(SIDE - 2)
    for column in range(SIDE - 2)
]
MULTIPLY_IN_CUDA = (
    'extern "C" __global__ void multiply(float* a, float* b, float* out) '
    "{ int i = threadIdx.x; out[i] = a[i] * b[i]; }"
)
FOLDER = os.path.dirname(os.path.abspath(__file__))

result: Dict[str, Any] = {"steps": []}
# What the package prints must not mix with the protocol.
protocol = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)


class Skipped(Exception):
    """This exercise does not apply here. The text says why."""


class WrongResult(Exception):
    pass


def say(key: str, value: Any) -> None:
    protocol.write(json.dumps({key: value}, separators=(",", ":")) + "\n")


def step(name: str) -> None:
    """Announced first, so that a crash or a hang names it too."""
    result["step"] = name
    say("calling", name)


def expect(values: List[float], expected: List[float], on_gpu: bool) -> None:
    """Ends the step."""
    if not on_gpu:
        raise RuntimeError("%s ran on the CPU, not on the GPU" % result["step"])
    # A convolution may go through a transform, which rounds.
    close = all(abs(value - right) < 0.05 for value, right in zip(values, expected))
    if len(values) != len(expected) or not close:
        raise WrongResult()
    result["steps"].append(result["step"])


def arrays() -> List[Any]:
    import numpy

    return [numpy.array(values, dtype="float32") for values in (A, B, [0.0] * COUNT)]


def written(name: str, text: str) -> str:
    """Returns the path of a new file, which Python can also import."""
    path = os.path.join(FOLDER, name)
    with open(path, "w") as file:
        file.write(text)
    importlib.invalidate_caches()
    return path


def loaded_libraries() -> List[str]:
    try:
        with open("/proc/self/maps", errors="replace") as maps:
            paths = {line[line.index("/") :].rstrip() for line in maps if "/" in line}
    except OSError:
        return []
    return sorted(path for path in paths if ".so" in path)


def main(exercise: Callable[[Any], None]) -> None:
    module_name, mode = sys.argv[1:]
    try:
        say("calling", "import " + module_name)
        module = importlib.import_module(module_name)
        result["imported"] = True
        if mode == "run":
            exercise(module)
            result["kernel_right"] = bool(result["steps"])
    except Skipped as reason:
        result["remark"] = str(reason)
    except WrongResult:
        result["kernel_wrong"] = True
    except BaseException:  # A package may even call sys.exit.
        result["error"] = traceback.format_exc().encode("utf-8", "replace").decode()
    result["libraries"] = loaded_libraries()
    say("result", result)
    os._exit(0)
