"""Fails unless ONNX Runtime can load its CUDA provider. By itself, it only warns."""

import onnxruntime
from loaded import mapped
from onnxruntime.datasets import get_example

assert "CUDAExecutionProvider" in onnxruntime.get_available_providers(), "no CUDA provider"
onnxruntime.preload_dlls()
onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=["CUDAExecutionProvider"])
mapped("libonnxruntime_providers_cuda.so", "libcublasLt.so", "libcudnn.so.9")
