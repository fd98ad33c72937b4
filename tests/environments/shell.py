"""A user's shell: one bash that lives as long as its case, on a machine with the stand-in GPU."""

import functools
import os
import re
import select
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bases import LAB, CannotRun, call, uv

STEP_SECONDS = 1200
TOOLKIT_HOMES = ["/usr/local", "/opt/cuda"]
# What reaches the registries is kept; all else in the caller's environment is dropped.
KEPT = re.compile(r"(?i).*_proxy|SSL_CERT_.*|.*_CA_BUNDLE|PIP_CERT|(PIP|UV)_.*INDEX.*")


@dataclass
class Outcome:
    code: int
    output: str
    errors: str

    @property
    def text(self):
        return self.output + self.errors


@functools.cache
def toolkit_13():
    """The folder of an nvcc 13.0."""
    for nvcc in [LAB / "cuda-13.0/bin/nvcc", "/usr/local/cuda/bin/nvcc", "nvcc"]:
        found = shutil.which(nvcc)
        if found and "release 13.0" in call(found, "--version"):
            return Path(found).parent
    raise CannotRun("it needs nvcc 13.0, which ./dev lab installs")


def without_toolkit(cache):
    """bwrap's options to hide this machine's CUDA. Writes the loader's cache that goes with it."""
    options = []
    for folder in TOOLKIT_HOMES:
        if os.path.isdir(folder):
            options += ["--tmpfs", folder]
    if not cache.exists():
        sandbox = ["bwrap", "--ro-bind", "/", "/", "--bind", cache.parent, cache.parent, *options]
        call(*sandbox, "/sbin/ldconfig", "-X", "-C", cache)
    if re.search(rb"lib(cudart|cublas|cudnn|nccl)\.so", cache.read_bytes()):
        raise CannotRun(f"CUDA libraries outside {TOOLKIT_HOMES} can't be hidden")
    return [*options, "--ro-bind", cache, "/etc/ld.so.cache"]


def plain_variables(folder, driver):
    kept = {name: value for name, value in os.environ.items() if KEPT.fullmatch(name)}
    return kept | {
        "PATH": f"{folder}/bin:/usr/bin:/bin",
        "HOME": f"{folder}/home",
        "TMPDIR": f"{folder}/tmp",
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "LD_LIBRARY_PATH": str(driver),
        "CUDA_DOCTOR_KEEP": "FAKE_*",
        "FAKE_VERSION": "13000",
        # The stand-in has no nvidia-smi for conda to ask.
        "CONDA_OVERRIDE_CUDA": "13.0",
        # These only save time and disk.
        "UV_CACHE_DIR": call(uv(), "cache", "dir").strip(),
        "PIP_NO_CACHE_DIR": "1",
        "PIP_COMPILE": "0",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }


class Shell:
    """Starts in FOLDER/project. Programs in FOLDER/bin are on its PATH."""

    def __init__(self, folder, variables, sandbox_options):
        self.folder = folder
        self.transcript = ""
        for name in ["home", "tmp", "project"]:
            (folder / name).mkdir(exist_ok=True)
        # A new /dev hides any real GPU. A new process tree ends with the shell.
        sandbox = ["bwrap", "--bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc"]
        # No fix may change this machine.
        for system in ["/usr", "/etc", "/var/lib"]:
            sandbox += ["--ro-bind", system, system]
        self.bash = subprocess.Popen(
            [*sandbox, "--die-with-parent", *sandbox_options, "/bin/bash", "--norc"],
            executable=shutil.which("bwrap"),
            env=variables,
            cwd=folder / "project",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.bash.kill()
        self.bash.communicate()

    def run(self, commands):
        """What the commands export stays in force."""
        script, output, errors = (self.folder / name for name in ["step", "output", "errors"])
        script.write_text(commands + "\n")
        files = [shlex.quote(str(path)) for path in (script, output, errors)]
        self.bash.stdin.write("source {} </dev/null >{} 2>{}; echo $?\n".format(*files))
        self.bash.stdin.flush()
        if not select.select([self.bash.stdout], [], [], STEP_SECONDS)[0]:
            raise CannotRun(f"no end after {STEP_SECONDS} s: {commands}")
        code = self.bash.stdout.readline()
        if not code:
            raise CannotRun(f"the shell ended at: {commands}")
        texts = [path.read_text(errors="replace") for path in (output, errors)]
        outcome = Outcome(int(code), *texts)
        self.transcript += f"$ {commands}\n{outcome.text[-6000:]}[exit {outcome.code}]\n\n"
        return outcome

    def prepare(self, commands):
        """For a step that is not under test."""
        outcome = self.run(commands)
        if outcome.code != 0:
            raise CannotRun(f"{commands} failed:\n{outcome.text[-1500:]}")
        return outcome
