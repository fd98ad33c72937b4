"""Prints where an interpreter looks for modules, without running any code of its packages.

Run with -S.
"""

import sys

# The current folder may be anyone's.
sys.path[:] = [folder for folder in sys.path if folder]

import os  # noqa: E402
import site  # noqa: E402
import sysconfig  # noqa: E402


def add_folders_only(folder: str, name: str, known: object) -> None:
    """Stands in for site.addpackage, which would also run a .pth file's import lines."""
    try:
        with open(os.path.join(folder, name), errors="replace") as lines:
            paths = [line.rstrip() for line in lines if not line.startswith(("#", "import"))]
    except OSError:
        return
    sys.path.extend(os.path.normpath(os.path.join(folder, path)) for path in paths if path)


vars(site).update(
    addpackage=add_folders_only, execsitecustomize=lambda: None, execusercustomize=lambda: None
)
site.main()
base = sys.executable
if os.name == "nt":
    # The python.exe of a virtual environment only starts the real one.
    base = getattr(sys, "_base_executable", base)
answers = [
    ("version", "%d.%d" % sys.version_info[:2]),
    ("executable", sys.executable),
    ("base", base),
    ("prefix", sys.prefix),
    ("suffix", sysconfig.get_config_var("EXT_SUFFIX") or ""),
    ("include", sysconfig.get_config_var("INCLUDEPY") or ""),
] + [("folder", folder) for folder in sys.path if os.path.isdir(folder)]
for key, value in answers:
    sys.stdout.buffer.write(os.fsencode("%s=%s\n" % (key, value)))
