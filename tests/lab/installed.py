"""Holds an installed doctor to check, run, explain and advise.

Usage: installed.py FAKE_DRIVER_FOLDER VERSION COMMAND...
COMMAND starts the doctor. It runs in an empty folder, with no variable that leads to the checkout.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

DRIVER, VERSION, *DOCTOR = sys.argv[1:]
LOG = "CUDA error: no kernel image is available for execution on the device\n"


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{' '.join(DOCTOR)}: {what} is {found!r}, and not {wanted!r}")


def report_of(home: Path, command: str, words: list[str], code: int, **more: str) -> Any:
    variables = {"PATH": "/usr/bin:/bin", "HOME": str(home), "LD_LIBRARY_PATH": f"{home}/driver"}
    outcome = subprocess.run(
        [*DOCTOR, command, "-o", f"{command}.json", *words],
        cwd=home,
        env=variables | more,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    expect(f"the exit code of {command} ({outcome.stderr})", outcome.returncode, code)
    report = json.loads((home / f"{command}.json").read_text())
    expect("the kind", report["kind"], command)
    expect("the version", report["tool"]["version"], VERSION)
    return report


def main(home: Path) -> None:
    shutil.copytree(DRIVER, home / "driver", symlinks=True)
    (home / "train.log").write_text(LOG)

    checks = report_of(home, "check", ["--quick"], 0)["checks"]
    statuses = {check["id"]: check["status"] for check in checks}
    expect("the kernel's check", statuses["kernel.run-ptx"], "pass")

    # The command fails as a CUDA program would, and the doctor starts itself to prove the fix.
    program = ["sh", "-c", "echo 'no CUDA-capable device is detected' >&2; exit 7"]
    report = report_of(home, "run", ["--quick", "--", *program], 7, CUDA_VISIBLE_DEVICES="9")
    expect("the cause that run names", report["findings"][0]["cause"], "devices-hidden")
    expect("the proof of its fix", report["findings"][0]["fixes"][0]["verified"], True)

    report = report_of(home, "explain", ["--offline", "train.log"], 1)
    expect("the cause that explain names", report["findings"][0]["cause"], "no-kernel-image")

    advice = report_of(home, "advise", ["torch", "--python-version", "3.12"], 0)["recommendations"]
    expect("a command that installs torch", "torch" in " ".join(advice[0]["commands"]), True)
    print(f"{' '.join(DOCTOR)}: check, run, explain and advise work")


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
