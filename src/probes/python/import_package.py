"""Imports one GPU package and multiplies two arrays through it. Speaks the workers' protocol.

The doctor adds the exercise from the package's file, which defines run(), and a call of main().
Usage: SCRIPT PACKAGE MODULE run|import
"""

import importlib
import json
import os
import sys
import traceback
from typing import Any, Callable, Dict, List, Optional

COUNT = 256
A = [float(i + 1) for i in range(COUNT)]
B = [i - 100.5 for i in range(COUNT)]
result: Dict[str, Any] = {}


def arrays() -> List[Any]:
    import numpy

    return [numpy.array(values, dtype="float32") for values in (A, B, [0.0] * COUNT)]


def loaded_libraries() -> List[str]:
    try:
        with open("/proc/self/maps", errors="replace") as maps:
            paths = {line[line.index("/") :].rstrip() for line in maps if "/" in line}
    except OSError:
        return []
    return sorted(path for path in paths if ".so" in path)


def main(exercise: Callable[[Any], Optional[List[float]]]) -> None:
    package, module_name, mode = sys.argv[1:]
    # What the package prints must not mix with the protocol.
    protocol = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    try:
        protocol.write('{"calling":"import %s"}\n' % module_name)
        module = importlib.import_module(module_name)
        result["imported"] = True
        protocol.write('{"calling":"a kernel through %s"}\n' % package)
        product = exercise(module) if mode == "run" else None
        if product is not None:
            result["kernel_right"] = product == [a * b for a, b in zip(A, B)]
            result["kernel_wrong"] = not result["kernel_right"]
    except BaseException:  # A package may even call sys.exit.
        result["error"] = traceback.format_exc().encode("utf-8", "replace").decode()
    result["libraries"] = loaded_libraries()
    protocol.write(json.dumps({"result": result}, separators=(",", ":")) + "\n")
    os._exit(0)
