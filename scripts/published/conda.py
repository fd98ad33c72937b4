"""Asks conda-forge which major versions of CUDA its builds are for."""

import json
import re
import subprocess

# llama-cpp-python has its GPU code in llama.cpp, and numba-cuda is the same for any CUDA.
PACKAGES = [
    "bitsandbytes",
    "cupy",
    "faiss-gpu",
    "flash-attn",
    "jaxlib",
    "llama.cpp",
    "onnxruntime",
    "pytorch-gpu",
    "tensorflow",
    "vllm",
    "xformers",
]


def cuda_majors(name: str) -> list[str]:
    command = ["micromamba", "search", "--override-channels", "-c", "conda-forge", "--json", name]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        raise OSError(f"micromamba search {name} failed")
    majors = set()
    for build in json.loads(result.stdout)["result"]["pkgs"]:
        text = " ".join([build["build"], *build["depends"]])
        majors.update(re.findall(r"(?:cuda_?|(?:cuda-version|cudatoolkit) [>=]*)(1\d)", text))
    return sorted(majors)
