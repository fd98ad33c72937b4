"""For the `loads` code of the cases, which runs inside the environment under test."""

import ctypes
import glob
import site


def library(pattern):
    """Loads each file of site-packages that matches, with all of its symbols bound."""
    paths = glob.glob(f"{site.getsitepackages()[0]}/{pattern}")
    assert paths, f"no file matches {pattern}"
    return [ctypes.CDLL(path) for path in paths]


def mapped(*names):
    """Fails unless this process has loaded a library of each name."""
    with open("/proc/self/maps") as maps:
        text = maps.read()
    missing = [name for name in names if f"/{name}" not in text]
    assert not missing, f"not loaded: {missing}"
