"""Compiles each file by itself: the build's batches would hide an include that one lacks.

Usage: compile_alone.py LINUX_BUILD_FOLDER WINDOWS_BUILD_FOLDER FILE...
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

WINDOWS_ONLY = ("src/os/windows/", "tests/windows/", "tests/fakes/windows/")


def options_of(build: str) -> list[str]:
    """The macros and include folders of the tests, which have all that any other file has."""
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    command = next(entry["command"] for entry in entries if "doctor_tests_live" in entry["file"])
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-D", "-I", "-isystem", "-std="))]


def library_headers(files: list[Path]) -> set[str]:
    """Those that our headers include, without the system's. Parsing them is most of the work."""
    text = "".join(file.read_text() for file in files if file.suffix == ".hpp")
    names = re.findall(r"^#include <(.*)>", text, re.MULTILINE)
    return {name for name in names if not re.fullmatch(r"(sys/)?\w+\.h", name)}


def comes_first_in_own_source(file: Path) -> bool:
    """Compiling that source then shows that the header stands alone."""
    source = file.with_suffix(".cpp")
    if file == source or not source.exists():
        return False
    first = re.search(r"^#(include|define) .*", source.read_text(), re.MULTILINE)
    return first is not None and first[0].endswith(f'{file.parent.name}/{file.name}"')


def failures(compiler: list[str], files: list[Path]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "libraries.hpp")
        names = sorted(library_headers(files))
        header.write_text("".join(f"#include <{name}>\n" for name in names))
        precompiled = f"{header}.pch"
        make = ["-fpch-instantiate-templates", str(header), "-o", precompiled]
        subprocess.run([*compiler, *make], check=True)

        def fails(file: Path) -> bool:
            check = ["-include-pch", precompiled, "-fsyntax-only", "-w", "-DREADER=elf", str(file)]
            return subprocess.run([*compiler, *check], check=False).returncode != 0

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return sum(pool.map(fails, [f for f in files if not comes_first_in_own_source(f)]))


def main(linux_build: str, windows_build: str, *names: str) -> int:
    for_linux = [Path(name) for name in names if not name.startswith(WINDOWS_ONLY)]
    for_windows = [Path(name) for name in names if name.startswith(WINDOWS_ONLY)]
    mingw = shlex.split(os.environ["MINGW_OPTIONS"])
    failed = failures(["clang++", *options_of(linux_build)], for_linux)
    failed += failures(["clang++", *mingw, *options_of(windows_build)], for_windows)
    print(f"{len(names) - failed} of {len(names)} files compile alone")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
