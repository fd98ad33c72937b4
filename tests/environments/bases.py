"""Installs the environments of bases.toml in the lab, once, and makes twins of them to break."""

import fcntl
import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import tomllib

LAB = Path(os.environ.get("DOCTOR_LAB") or Path.home() / ".cache/cuda-doctor/lab")
FOLDER = LAB / "python"
PYTHON = "/usr/bin/python3"
BASES = tomllib.loads(Path(__file__).with_name("bases.toml").read_text())
# What makes a folder a venv. A twin gets its own.
VENV_FILES = [
    ".[a-z]*",
    "CACHEDIR.TAG",
    "pyvenv.cfg",
    "bin/*activate*",
    "bin/python",
    "bin/python3*",
    "lib/python3*/site-packages/_virtualenv.*",
]


class CannotRun(Exception):
    """Something that a case needs is missing. That says nothing about the doctor."""


def call(*command, **variables):
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env=os.environ | variables, cwd="/", capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise CannotRun(f"{shlex.join(words)} failed:\n{(done.stdout + done.stderr)[-1500:]}")
    return done.stdout


def once(name, recipe, fill):
    """The folder, which is filled again only when its recipe has changed."""
    folder = FOLDER / name
    stamp = folder / ".complete"
    FOLDER.mkdir(parents=True, exist_ok=True)
    with open(FOLDER / f".{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != json.dumps(recipe):
            print(f"installing {folder}", file=sys.stderr, flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            fill(folder)
            stamp.write_text(json.dumps(recipe))
    return folder


@functools.cache
def uv():
    def fill(folder):
        call(PYTHON, "-m", "venv", folder)
        call(folder / "bin/pip", "install", "--no-compile", "uv==0.14.*")

    return once("uv", "0.14", fill) / "bin/uv"


def micromamba():
    program = shutil.which("micromamba")
    if not program:
        raise CannotRun("it needs micromamba")
    return Path(program).resolve()


def uv_install(folder, *arguments):
    call(uv(), "pip", "install", "--python", folder, "--link-mode", "hardlink", *arguments)


def conda_create(folder, packages):
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    # conda offers CUDA builds only where it sees a driver, or is told of one.
    call(
        micromamba(), "create", "--prefix", folder, *options, *packages, CONDA_OVERRIDE_CUDA="13.0"
    )


def base(name):
    recipe = BASES[name]

    def fill(folder):
        if "conda" in recipe:
            conda_create(folder, recipe["conda"].split())
            return
        call(uv(), "venv", "--python", PYTHON, folder)
        for layer in recipe["uv"]:
            uv_install(folder, *layer.split())

    return once(name, recipe, fill)


def rewrite(path, content):
    """Through a new file, as the old one is a hard link into the base."""
    mode = path.stat().st_mode
    path.unlink()
    path.write_bytes(content)
    path.chmod(mode)


def make_twin(name, folder, installer):
    """A venv with the base's packages, as `installer` (pip or uv) would have made it."""
    source = base(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    call("cp", "-al", source, folder)
    for pattern in VENV_FILES:
        for path in folder.glob(pattern):
            path.unlink()
    for script in folder.glob("bin/*"):
        if script.is_file() and script.stat().st_size < 10_000:
            rewrite(script, script.read_bytes().replace(bytes(source), bytes(folder)))
    if installer == "uv":
        call(uv(), "venv", "--allow-existing", "--python", PYTHON, folder)
        return
    call(PYTHON, "-m", "venv", "--without-pip", folder)
    uv_install(folder, "pip")
    for path in folder.glob("lib/python3*/site-packages/*.dist-info/INSTALLER"):
        rewrite(path, b"pip\n")
