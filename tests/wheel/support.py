"""Installs the wheel that DOCTOR_WHEEL names, and runs Python code against it.

tests/lab/packages_test.cpp starts these tests, with the fake driver on LD_LIBRARY_PATH.
"""

import atexit
import ensurepip
import functools
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import venv
from pathlib import Path

ROOT = Path(tempfile.mkdtemp(prefix="wheel test "))
atexit.register(shutil.rmtree, ROOT)
VARIABLES = {**os.environ, "HOME": str(ROOT / "home"), "LANG": "C.UTF-8"}


def new_folder():
    return Path(tempfile.mkdtemp(dir=ROOT))


def run(command, given="", **variables):
    """A variable that is None is unset."""
    environment = {**VARIABLES, **variables}
    return subprocess.run(
        [str(word) for word in command],
        env={name: str(value) for name, value in environment.items() if value is not None},
        cwd=ROOT,
        input=given,
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )


def succeed(command, **variables):
    outcome = run(command, **variables)
    if outcome.returncode != 0:
        raise AssertionError(outcome.stdout + outcome.stderr)
    return outcome.stdout


def new_python():
    """An empty environment, without the pip that takes seconds to install."""
    folder = new_folder()
    venv.create(folder, symlinks=True)
    return folder / "bin/python"


@functools.lru_cache(maxsize=None)
def pip_folder():
    """A folder with pip alone. An installed pip is compiled already, which saves a second."""
    folder = new_folder()
    if pip := importlib.util.find_spec("pip"):
        (folder / "pip").symlink_to(Path(pip.origin).parent)
        return folder
    wheels = [
        *Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl"),
        *Path("/usr/share/python-wheels").glob("pip-*.whl"),
    ]
    shutil.unpack_archive(wheels[0], folder, "zip")
    return folder


def install(python, *options, **variables):
    pip = [python, "-m", "pip", "install", "--no-index", "--disable-pip-version-check"]
    wheel = os.path.abspath(os.environ["DOCTOR_WHEEL"])
    succeed([*pip, "--ignore-installed", *options, wheel], PYTHONPATH=pip_folder(), **variables)


@functools.lru_cache(maxsize=None)
def installed():
    """The Python of an environment that holds the wheel, and is not on PATH."""
    python = new_python()
    install(python)
    return python


def site_of(python):
    return python.parent.parent / "lib/python{}.{}/site-packages".format(*sys.version_info)


def write_script(path, code):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{code}\n")
    path.chmod(0o755)


def with_program(code):
    """The Python of a copy of that environment, with a shell script as its program."""
    copy = new_folder() / "copy"
    ignored = shutil.ignore_patterns("cuda-doctor")
    shutil.copytree(installed().parent.parent, copy, symlinks=True, ignore=ignored)
    real = installed().with_name("cuda-doctor")
    write_script(copy / "bin/cuda-doctor", f"real='{real}'\n{code}")
    return copy / "bin/python"


def in_python(code, python=None, **variables):
    """Returns what the code prints, with cuda_doctor imported."""
    script = "import cuda_doctor, os, sys\n" + textwrap.dedent(code)
    return succeed([python or installed(), "-c", script], **variables).rstrip("\n")
