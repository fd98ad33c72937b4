<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="cuda-doctor" hostname="node01" timestamp="2026-12-31T20:31:34Z" tests="11" failures="1" errors="0" skipped="1" time="0.054">
  <testcase classname="gpu" name="gpu.present"><system-out>Fake GPU (sm_90)
</system-out></testcase>
  <testcase classname="driver" name="driver.library"><system-out>580.65.06, /opt/fakes/driver/libcuda.so.1, from LD_LIBRARY_PATH entry 1
</system-out></testcase>
  <testcase classname="driver" name="driver.init"><system-out>580.65.06, for CUDA up to 13.9
</system-out></testcase>
  <testcase classname="health" name="health.gpu-count"><system-out>NVML lists 1 GPU
</system-out></testcase>
  <testcase classname="health" name="health.memory"><failure message="GPU 0 has uncorrectable memory errors">gpu-hardware-fault: GPU 0 has uncorrectable memory errors; NVML counts 2 uncorrected ECC errors since the driver was loaded
</failure></testcase>
  <testcase classname="health" name="health.pcie"><system-out>each PCIe link has its full width
</system-out></testcase>
  <testcase classname="health" name="health.nvlink"><skipped message="not needed: no NVLink in use"></skipped></testcase>
  <testcase classname="health" name="health.throttling"><system-out>not throttled; at most 0 C and 0 W
</system-out></testcase>
  <testcase classname="health" name="health.modes"><system-out>of 1 GPU, persistence is on for 0, ECC for 0, MIG for 0 and exclusive mode for 0
</system-out></testcase>
  <testcase classname="health" name="health.processes"><system-out>no process holds a GPU
</system-out></testcase>
  <testcase classname="health" name="health.uniformity"><system-out>GPUs of one model agree in VBIOS, ECC mode and power limit
</system-out></testcase>
</testsuite>
</testsuites>
