"""Loads the libraries that CuPy loads only at their first use."""

import importlib

import cupy
from loaded import mapped

for name in ["cublas", "cufft", "curand", "cusolver", "cusparse"]:
    if not hasattr(cupy.cuda, name):
        importlib.import_module(f"cupy.cuda.{name}")
cupy.cuda.nvrtc.getVersion()
mapped("libcublas.so", "libcufft.so", "libcurand.so", "libcusolver.so", "libnvrtc.so")
