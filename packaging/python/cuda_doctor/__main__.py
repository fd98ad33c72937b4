"""python -m cuda_doctor: the program itself, with this interpreter as its default Python."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from typing import NoReturn

from ._errors import DoctorError
from ._program import find_program
from ._startup import variables_at_start

NO_VERDICT = 3


def environment() -> dict[str, str]:
    variables = dict(os.environ)
    start = variables_at_start()
    # In the C locale, Python sets LC_CTYPE for itself and its children (PEP 538).
    if start is not None:
        variables.pop("LC_CTYPE", None)
        if "LC_CTYPE" in start:
            variables["LC_CTYPE"] = start["LC_CTYPE"]
    if sys.executable:
        variables["CUDA_DOCTOR_PYTHON"] = sys.executable
    return variables


def become(command: list[str]) -> NoReturn:
    if sys.platform == "win32":
        # Windows has no exec. Ctrl+C reaches the program too, and it decides what follows.
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)
        code = subprocess.call(command, env=environment(), close_fds=False)
        # Python takes the code of a crash, such as 0xC0000005, only as a signed number.
        sys.exit(code - 2**32 if code >= 2**31 else code)
    else:
        # Python ignores these, and that would pass on to the command of `run`.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execve(command[0], command, environment())


def main() -> NoReturn:
    try:
        become([find_program(), *sys.argv[1:]])
    except (DoctorError, OSError) as error:
        print(f"cuda-doctor: {error}", file=sys.stderr)
        sys.exit(NO_VERDICT)


if __name__ == "__main__":
    main()
