"""Saves what a release accepts and writes, for tests/releases to hold later releases to.

Usage: freeze.py BUILD_FOLDER [SOURCE_FOLDER]
BUILD_FOLDER holds the program and its fakes. SOURCE_FOLDER is the tree that it was built from, by
default this one. The files go to tests/scenarios/release-VERSION, which must not exist.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PLAN = ROOT / "tests/releases"
# From a real GPU and from Wine. Their own folders are written again for later releases.
REAL_REPORTS = (
    "hopper/healthy-validate-pulses",
    "hopper/import-interface",
    "hopper/run-cudnn-retry",
    "windows/studio-too-new",
)
NEEDED_WORDS = {
    "inspect": "FILE",
    "show": "FILE",
    "diff": "FILE FILE",
    "fleet run": "--via local",
    "fleet summarize": "PATH",
    "list": "checks",
}
NUMBERS = {"N": "2", "SECONDS": "5"}


def option_lines(reference: str) -> list[str]:
    """A command line for each option in docs/reference/commands.md. `a|b` stands for both."""
    lines = []
    for section in reference.split("\n## ")[1:]:
        command = section.splitlines()[0]
        needed = NEEDED_WORDS.get(command, "")
        for usage in re.findall(r"^\| `(-.*?)`", section, re.MULTILINE):
            names, _, value = usage.replace(", ", "|").replace("\\", "").partition(" ")
            start = command if names in needed.split() else f"{command} {needed}"
            lines.append(" ".join(f"{start} {names} {NUMBERS.get(value, value)}".split()))
    # check is also the default command.
    return lines + [line.removeprefix("check ") for line in lines if line.startswith("check ")]


def sandbox(build: Path, work: Path) -> list[str]:
    """A machine whose names and paths tell nothing of this one."""
    words = ["bwrap", "--unshare-all", "--hostname", "node01", "--die-with-parent", "--clearenv"]
    words += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", "/tmp/out"]
    words += ["--dir", "/home/user", "--bind", str(work), "/srv/job", "--chdir", "/srv/job"]
    folders = {Path(name): name for name in ("/usr", "/etc", "/sys", "/bin", "/lib", "/lib64")}
    folders[build / "cuda-doctor"] = "/opt/doctor/bin/cuda-doctor"
    folders[build / "tests/fakes"] = "/opt/fakes"
    folders[PLAN / "stand_ins"] = "/opt/stand-ins"
    folders[Path(os.environ["DOCTOR_LAB"], "cupy")] = "/opt/lab/cupy"
    for outside, inside in folders.items():
        words += ["--ro-bind", str(outside), inside]
    variables = {
        "PATH": "/opt/doctor/bin:/opt/stand-ins:/usr/bin:/bin",
        "HOME": "/home/user",
        "LD_LIBRARY_PATH": "/opt/fakes/driver",
        "CUDA_DOCTOR_KEEP": "FAKE_*",
        "FAKES": "/opt/fakes",
        "LAB": "/opt/lab",
        "OUT": "/tmp/out",
    }
    for name, value in variables.items():
        words += ["--setenv", name, value]
    return words


def numbers_of(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def run_commands(build: Path, work: Path, version: str) -> list[dict[str, Any]]:
    """Returns those that later releases run again."""
    replayed = []
    for command in tomllib.loads((PLAN / "commands.toml").read_text())["command"]:
        if numbers_of(command.pop("since", "0")) > numbers_of(version):
            continue
        line = command["line"]
        outcome = subprocess.run(
            [*sandbox(build, work), "sh", "-c", line], stdin=subprocess.DEVNULL, capture_output=True
        )
        if outcome.returncode != command.setdefault("exit", 0):
            said = (outcome.stderr + outcome.stdout[:3000]).decode(errors="replace")
            sys.exit(f"freeze: exit {outcome.returncode}, not {command['exit']}: {line}\n{said}")
        if "saves" in command:
            (work / command["saves"]).write_bytes(outcome.stdout)
        if command.pop("replay", True):
            replayed.append(command)
    return replayed


def hide_this_machine(work: Path, paths: list[Path]) -> None:
    """No sandbox hides the kernel's release. Any other trace is a reason to stop."""
    for file in work.rglob("*"):
        if not file.is_file():
            continue
        content = file.read_bytes().replace(os.uname().release.encode(), b"6.1.0")
        file.write_bytes(content)
        for path in paths:
            if bytes(path) + b"/" in content:
                sys.exit(f"freeze: {file.name} holds the path {path}")


def main(build: Path, source: Path = ROOT) -> None:
    version = subprocess.check_output([build / "cuda-doctor", "--version"], text=True).split()[1]
    folder = ROOT / f"tests/scenarios/release-{version}"
    if folder.exists():
        sys.exit(f"freeze: {folder} exists, and a release's files are never written again")
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch, "work")
        shutil.copytree(PLAN / "inputs", work)
        for name in ("node.toml", "report.schema.json"):
            shutil.copy(source / "docs" / name, work)
        commands = run_commands(build, work, version)
        if not any("rules" in command["line"] for command in commands):
            shutil.rmtree(work / "rules")
        hide_this_machine(work, [build, source, Path(os.environ["DOCTOR_LAB"])])
        (work / "commands.json").write_text(json.dumps(commands, indent=1) + "\n")
        options = option_lines((source / "docs/reference/commands.md").read_text())
        (work / "options.txt").write_text("\n".join(options) + "\n")
        for name in REAL_REPORTS:
            report = source / f"tests/scenarios/{name}.json"
            if json.loads(report.read_text())["tool"]["version"] == version:
                shutil.copy(report, work / f"{name.replace('/', '-')}.json")
            else:
                print(f"freeze: {name} is left out, as another release wrote it", file=sys.stderr)
        shutil.copytree(work, folder)
    print(folder)


if len(sys.argv) not in (2, 3):
    sys.exit(__doc__)
main(*(Path(word).resolve() for word in sys.argv[1:]))
