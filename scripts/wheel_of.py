"""Wraps a finished program and the Python package in a wheel, with pyproject.toml's metadata.

Usage: wheel_of.py PROGRAM VERSION PLATFORM_TAG FOLDER
FOLDER holds NOTICES.md, and gets the wheel.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main(program: str, version: str, platforms: str, folder: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    with tempfile.TemporaryDirectory() as stage:
        scripts = Path(stage, f"cuda_doctor-{version}.data", "scripts")
        info = Path(stage, f"cuda_doctor-{version}.dist-info")
        scripts.mkdir(parents=True)
        info.mkdir()
        name = "cuda-doctor.exe" if program.endswith(".exe") else "cuda-doctor"
        shutil.copy(program, scripts / name)
        shutil.copytree(
            ROOT / "packaging/python/cuda_doctor",
            Path(stage, "cuda_doctor"),
            ignore=shutil.ignore_patterns("__pycache__"),
        )
        shutil.copy(ROOT / "LICENSE", info)
        shutil.copy(Path(folder, "NOTICES.md"), info)
        (info / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {version}\n"
            f"Summary: {project['description']}\n"
            f"Requires-Python: {project['requires-python']}\n"
            f"License: {project['license']}\nDescription-Content-Type: text/markdown\n\n"
            + (ROOT / project["readme"]).read_text("utf-8"),
            "utf-8",
        )
        tags = "".join(f"Tag: py3-none-{platform}\n" for platform in platforms.split("."))
        (info / "WHEEL").write_text(
            "Wheel-Version: 1.0\nGenerator: wheel_of.py\nRoot-Is-Purelib: false\n" + tags
        )
        subprocess.run(
            [sys.executable, "-m", "wheel", "pack", stage, "--dest-dir", folder], check=True
        )


main(*sys.argv[1:])
