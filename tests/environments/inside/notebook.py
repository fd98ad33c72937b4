"""Runs `!COMMAND...` in a cell of a real kernel of this interpreter, and ends as it did."""

import contextlib
import shlex
import sys
import tempfile
from pathlib import Path

from jupyter_client.manager import KernelManager

with tempfile.TemporaryDirectory() as folder:
    # A socket in a folder needs no port. Its path must be short, so it is relative.
    manager = KernelManager(transport="ipc", ip="kernel", connection_file=f"{folder}/kernel.json")
    manager.start_kernel()
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=300)
        cell = f"!{shlex.join(sys.argv[1:])} >{folder}/output"
        # Standard output is for the command's own.
        with contextlib.redirect_stdout(sys.stderr):
            reply = client.execute_interactive(cell, user_expressions={"code": "_exit_code"})
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    sys.stdout.write(Path(folder, "output").read_text())
    sys.exit(int(reply["content"]["user_expressions"]["code"]["data"]["text/plain"]))
