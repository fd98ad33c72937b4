"""Small programs of the kind that users run, and changes of environment that break them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

TOOLKIT = Path(shutil.which("nvcc")).parent.parent

PROGRAMS = {
    "matmul": """
import torch
x = torch.rand(64, 64, device="cuda")
print((x @ x).sum().item())
""",
    "conv": """
import torch
layer = torch.nn.Conv2d(3, 8, 3).cuda()
print(layer(torch.rand(1, 3, 32, 32, device="cuda")).sum().item())
""",
    "compile": """
import torch
print(torch.compile(lambda x: x.sin() + 1)(torch.rand(64, device="cuda")).sum().item())
""",
    "nccl": """
import torch
import torch.distributed as dist
dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
x = torch.ones(8, device="cuda")
dist.all_reduce(x)
print(x.sum().item())
dist.destroy_process_group()
""",
    "extension": """
import torch
from torch.utils.cpp_extension import load_inline
source = '''
#include <c10/cuda/CUDAException.h>
__global__ void twice(float* x) { x[threadIdx.x] *= 2; }
void run(long x) { twice<<<1, 8>>>((float*)x); C10_CUDA_KERNEL_LAUNCH_CHECK(); }
'''
module = load_inline("twice", "void run(long x);", source, functions=["run"])
x = torch.ones(8, device="cuda")
module.run(x.data_ptr())
assert x.sum().item() == 16
""",
    "jax": """
import jax
x = jax.numpy.ones((8, 8))
print((x @ x).sum())
assert jax.default_backend() == "gpu"
""",
    "cupy": """
import cupy
x = cupy.ones((64, 64))
print((x @ x).sum())
""",
    "pycuda": """
import numpy
import pycuda.autoinit
import pycuda.gpuarray
x = pycuda.gpuarray.to_gpu(numpy.ones(8, "float32"))
print((x * x).get())
""",
}


def in_front(variable, folder):
    return {variable: os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))}


def folder_with(parent, name, file, text):
    folder = Path(parent, name)
    folder.mkdir(exist_ok=True)
    (folder / file).write_text(text)
    (folder / file).chmod(0o755)
    return folder


def empty_library(parent, name):
    source = folder_with(parent, "old", "empty.c", "") / "empty.c"
    library = source.with_name(name)
    subprocess.run(["gcc", "-shared", f"-Wl,-soname,{name}", source, "-o", library], check=True)
    return library


def known_faults(folder):
    """Each is a name, a program, the change, and the variable at fault. None means unset."""
    empty = empty_library(folder, "libcudnn_graph.so.9").parent
    python = Path(sys.executable).parent
    no_compiler = {"PATH": f"{python}:{TOOLKIT}/bin", "CC": None, "CXX": None}
    for name, program, change in [
        ("arch-list", "extension", {"TORCH_CUDA_ARCH_LIST": "8.0"}),
        ("absent-cc", "compile", {"CC": "/opt/gcc-9/bin/gcc"}),
        ("no-compiler", "compile", no_compiler),
        ("force-jit", "matmul", {"CUDA_FORCE_PTX_JIT": "1"}),
        ("allocator", "matmul", {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments=True"}),
        ("preloaded-stub", "matmul", {"LD_PRELOAD": f"{TOOLKIT}/lib64/stubs/libcuda.so"}),
        ("empty-cudnn", "conv", in_front("LD_LIBRARY_PATH", empty)),
        ("interface", "nccl", {"NCCL_SOCKET_IFNAME": "ib7"}),
        ("jax-on-cpu", "jax", {"JAX_PLATFORMS": "cpu"}),
        ("xla-flags", "jax", {"XLA_FLAGS": "--xla_gpu_enable_async_collectives=true"}),
        ("cupy-cache", "cupy", {"CUPY_CACHE_DIR": "/proc/cache"}),
        ("second-gpu", "cupy", {"CUDA_VISIBLE_DEVICES": "99"}),
        ("no-nvcc", "pycuda", {"PATH": f"{python}:/usr/bin:/bin"}),
        ("cuda-device", "pycuda", {"CUDA_DEVICE": "99"}),
    ]:
        yield name, program, change, next(iter(change))


def other_faults(folder):
    """The same for faults that were chosen after the search was written, to score it."""
    shadow = folder_with(folder, "project", "numpy.py", "ndarray = None\n")
    headers = folder_with(folder, "include", "limits.h", '#error "made for another compiler"\n')
    wrappers = folder_with(folder, "wrappers", "as", "#!/bin/sh\necho 'as: bad option' >&2\nexit 1")
    for name, program, change in [
        ("assembler", "compile", in_front("PATH", wrappers)),
        ("inductor-cache", "compile", {"TORCHINDUCTOR_CACHE_DIR": "/sys/cache"}),
        ("torch-logs", "matmul", {"TORCH_LOGS": "everything"}),
        ("nccl-net", "nccl", {"NCCL_NET": "gIB"}),
        ("precision", "jax", {"JAX_DEFAULT_MATMUL_PRECISION": "double"}),
        ("memory-fraction", "jax", {"XLA_PYTHON_CLIENT_MEM_FRACTION": "50%"}),
        ("memory-limit", "cupy", {"CUPY_GPU_MEMORY_LIMIT": "1"}),
        ("shadowed-numpy", "cupy", in_front("PYTHONPATH", shadow)),
        ("nvcc-flags", "pycuda", {"PYCUDA_DEFAULT_NVCC_FLAGS": "-O2 --old-option"}),
        ("headers", "pycuda", in_front("CPATH", headers)),
    ]:
        yield name, program, change, next(iter(change))
