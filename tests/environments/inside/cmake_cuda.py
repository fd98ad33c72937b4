"""Fails unless CMake can set up a CUDA project."""

import subprocess
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    project = "cmake_minimum_required(VERSION 3.20)\nproject(example CUDA)\n"
    Path(folder, "CMakeLists.txt").write_text(project)
    subprocess.run(["cmake", "-S", folder, "-B", f"{folder}/build"], check=True)
