// The least that a program can do to start the driver and launch one PTX kernel.
#include <cuda.h>

int main(void) {
  static const char ptx[] =
      ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry nothing() { ret; }\n";
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  return cuInit(0) || cuDeviceGet(&device, 0) || cuDevicePrimaryCtxRetain(&context, device) ||
         cuCtxSetCurrent(context) || cuModuleLoadData(&module, ptx) ||
         cuModuleGetFunction(&kernel, module, "nothing") ||
         cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0) || cuCtxSynchronize();
}
