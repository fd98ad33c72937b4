<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="cuda-doctor" hostname="node01" timestamp="2026-12-31T23:03:12Z" tests="17" failures="1" errors="0" skipped="11" time="0.009">
  <testcase classname="gpu" name="gpu.present"><system-out>Fake GPU (sm_90)
</system-out></testcase>
  <testcase classname="driver" name="driver.library"><system-out>580.65.06, /opt/fakes/driver/libcuda.so.1, from LD_LIBRARY_PATH entry 1
</system-out></testcase>
  <testcase classname="driver" name="driver.init"><system-out>580.65.06, for CUDA up to 13.9
</system-out></testcase>
  <testcase classname="health" name="health.gpu-count"><system-out>NVML lists 1 GPU
</system-out></testcase>
  <testcase classname="health" name="health.recovery"><skipped message="not checked: NVML does not give the recovery action"></skipped></testcase>
  <testcase classname="health" name="health.memory"><failure message="GPU 0 has uncorrectable memory errors">gpu-hardware-fault: GPU 0 has uncorrectable memory errors; NVML counts 2 uncorrected ECC errors since the driver was loaded; GPU 0 has PCI address 0000:3b:00.0
</failure></testcase>
  <testcase classname="health" name="health.pcie"><skipped message="not checked: NVML does not give the link width; not checked: NVML does not give the replays"></skipped></testcase>
  <testcase classname="health" name="health.nvlink"><skipped message="not needed: no NVLink in use"></skipped></testcase>
  <testcase classname="health" name="health.fabric"><skipped message="not needed: no GPU has an NVSwitch fabric that reports"></skipped></testcase>
  <testcase classname="health" name="health.throttling"><skipped message="not checked: NVML does not give the temperature"></skipped></testcase>
  <testcase classname="health" name="health.modes"><skipped message="not checked: NVML does not give the persistence mode; not checked: NVML does not give the compute mode"></skipped></testcase>
  <testcase classname="health" name="health.processes"><system-out>no process works on a GPU
</system-out></testcase>
  <testcase classname="health" name="health.uniformity"><skipped message="not checked: NVML does not give the VBIOS; not checked: NVML does not give the ECC mode; not checked: NVML does not give the power limit"></skipped></testcase>
  <testcase classname="network" name="network.ports"><skipped message="not needed: no RDMA adapter"></skipped></testcase>
  <testcase classname="network" name="network.gpudirect"><skipped message="not needed: no RDMA port is active"></skipped></testcase>
  <testcase classname="network" name="network.acs"><skipped message="not needed: no RDMA port is active"></skipped></testcase>
  <testcase classname="network" name="network.locked-memory"><skipped message="not needed: no RDMA port is active"></skipped></testcase>
</testsuite>
</testsuites>
