#include "logs/signatures/signature.hpp"

namespace doctor::logs::signatures {
namespace {

// PyTorch lists the other processes on the GPU, each as "Process N has ...".
bool read_out_of_memory(const LogLine& log, Match& match) {
  if (contains(log.line.text(), ". Process ") && log.line.has("memory 0 bytes is allocated") &&
      !log.line.has("GiB is free"))
    match.means(Weight::symptom, {Cause::device_busy},
                "other processes have filled the GPU's memory");
  return true;
}

}  // namespace

std::span<const Signature> harmless_signatures() {
  using enum Weight;
  static constexpr Signature signatures[] = {
      {.says = signs_of_macos, .weight = noise, .summary = from_macos},
      {.says = "CUDA out of memory|OutOfMemoryError|OOM when allocating|ran out of memory trying "
               "to allocate|RESOURCE_EXHAUSTED: Out of memory|Out of memory allocating|Out of "
               "memory while trying to allocate|failed to allocate CUDA|No available memory for "
               "the cache blocks",
       .unless = "java.lang",
       .weight = harmless,
       .summary = "the program asked for more GPU memory than was free",
       .read = read_out_of_memory},
      {.says = "Invalid __global__ read|Invalid __global__ write|Invalid __shared__|], thread: [",
       .with = "Invalid|Assertion",
       .weight = harmless,
       .summary = "a kernel of the program failed an assertion or used a bad address"},
      {.says = "Expected all tensors to be on the same device|shapes cannot be multiplied|can't "
               "convert cuda:|and weight type (torch.|Duplicate GPU detected",
       .weight = harmless,
       .summary = "the program mixes up its tensors' shapes or devices"},
      {.says = "detected in the compilation of|Ptx assembly aborted due to errors|ptxas "
               "application ptx input",
       .unless_nearby = "CMakeCUDACompilerId|TryCompile",
       .weight = harmless,
       .summary = "the program's own source does not compile"},
      {.says = "error: identifier|error: expected|was not declared in this scope|error: no "
               "instance of|error: no matching function|error: too few|error: too many|error: "
               "argument of type|error: calling a __",
       .with = " .cu | .cuh ",
       .unless_nearby = "CMakeCUDACompilerId|TryCompile",
       .weight = harmless,
       .summary = "the program's own source does not compile"},
      {.says = "Created device /job:|Created TensorFlow device|physical_device:GPU:",
       .with = "GPU",
       .weight = harmless,
       .summary = "TensorFlow found its GPU, whatever it printed before"},
      {.says = "Unable to register cuDNN factory|Unable to register cuFFT factory|Unable to "
               "register cuBLAS factory|TF-TRT Warning|successful NUMA node read from SysFS|could "
               "not open file to read NUMA node",
       .weight = noise,
       .summary = "TensorFlow prints this at start on healthy machines too"},
      {.says = "module verification failed|module taints kernel|module license 'NVIDIA' taints",
       .with = "nvidia",
       .weight = noise,
       .summary = "the kernel notes that NVIDIA's module is not its own, and loads it"},
      {.says = "has a minor version mismatch with the version",
       .weight = noise,
       .summary = "a toolkit of another minor version than PyTorch's is fine"},
  };
  return signatures;
}

}  // namespace doctor::logs::signatures
