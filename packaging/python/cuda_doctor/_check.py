"""Runs the program's check on the calling interpreter."""

from __future__ import annotations

import json
import subprocess
import sys
import warnings
from typing import Iterable

from ._errors import DoctorError, UsageError
from ._program import find_program
from ._report import Report
from ._startup import changed_loader_variables

WRONG_USAGE = 2


def run(arguments: list[str], given: bytes = b"") -> tuple[int, str]:
    """Returns the exit code and the output, which is never empty."""
    program = find_program()
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen([program, *arguments], stdin=pipe, stdout=pipe, stderr=pipe)
    except OSError as error:
        raise DoctorError(f"can't start {program}: {error.strerror}") from error
    with child:
        try:
            output, errors = child.communicate(given)
        except BaseException:
            # Asked in this way, the doctor ends its probes and removes its files.
            child.terminate()
            child.wait()
            raise
    code = child.returncode
    message = errors.decode("utf-8", "replace").strip()
    if code == WRONG_USAGE:
        raise UsageError(message)
    if code < 0:
        raise DoctorError(f"{program} was ended by signal {-code}\n{message}".strip())
    if not output:
        raise DoctorError(f"{program} exited with {code} and no report\n{message}".strip())
    return code, output.decode("utf-8", "replace")


def shown(report: str, colour: str) -> str:
    return run(["show", "-", "--color", colour], report.encode())[1].replace("\r\n", "\n")


def check(
    *,
    need: str | Iterable[str] = (),
    only: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    quick: bool = False,
    import_packages: bool = False,
    strict: bool = False,
    timeout: float | None = None,
    redact: bool = True,
) -> Report:
    """Judges this machine and this interpreter. A broken machine is a report, not an exception.

    What is judged is a new process of sys.executable, with os.environ as it is now. That process
    has neither your changes to sys.path nor the modules that you have imported.

    Args:
        need: What must work for the report to be ok, such as "run", "build" or "python".
        only: Run only these checks or areas, such as "driver".
        skip: Leave out these checks or areas.
        quick: Check only the driver, the devices and one kernel. It leaves Python out.
        import_packages: Also import each GPU package, in a child, and exercise it on the GPU.
        strict: A report with warnings is not ok.
        timeout: Seconds after which the report is returned as far as it got; 60 by default.
        redact: Leave out the user's name, the host's name and the GPUs' UUIDs.

    Raises:
        UsageError: The doctor refused an option.
        ProgramNotFoundError: The wheel's program is missing.
        DoctorError: There is no report for another reason. The other two are kinds of it.
    """
    if not sys.executable:
        raise DoctorError("this Python does not know its own program: sys.executable is empty")
    arguments = ["check", "--json", f"--python={sys.executable}"]
    for option, names in {"--need": need, "--only": only, "--skip": skip}.items():
        joined = names if isinstance(names, str) else ",".join(names)
        if joined:
            arguments.append(f"{option}={joined}")
    flags = {
        "--quick": quick,
        "--import": import_packages,
        "--strict": strict,
        "--no-redact": not redact,
    }
    arguments += [flag for flag, wanted in flags.items() if wanted]
    if timeout is not None:
        arguments.append(f"--timeout={timeout}")

    for name in changed_loader_variables():
        warnings.warn(
            f"{name} has changed since Python started. The report is for the new value, but this"
            " process still loads libraries by the old one. Set it before you start Python.",
            RuntimeWarning,
            stacklevel=2,
        )
    code, output = run(arguments)
    try:
        raw = json.loads(output)
    except ValueError as error:
        raise DoctorError(f"the doctor exited with {code}, and its report is not JSON") from error
    return Report(raw, code, shown(output, "never"), shown(output, "always"))
