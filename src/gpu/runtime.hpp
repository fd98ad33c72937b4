#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "gpu/driver.hpp"

/// Owners for the driver's objects. Constructors throw CallError.
namespace doctor::gpu {

class DriverObject {
 public:
  DriverObject(const DriverObject&) = delete;
  DriverObject& operator=(const DriverObject&) = delete;

 protected:
  explicit DriverObject(const Driver& driver) : driver_(driver) {}
  ~DriverObject() = default;
  const Driver& driver_;
};

/// The device's primary context, which is the one that CUDA programs use, made current.
class Context : DriverObject {
 public:
  Context(const Driver& driver, int ordinal) : DriverObject(driver) {
    driver.device(&device_, ordinal);
    Handle context = nullptr;
    driver.retain_context(&context, device_);
    driver.set_context(context);
  }
  ~Context() { driver_.release_context.quietly(device_); }

 private:
  int device_ = 0;
};

class Buffer : DriverObject {
 public:
  Buffer(const Driver& driver, std::size_t bytes) : DriverObject(driver) {
    driver.allocate(&address_, bytes);
  }
  ~Buffer() { driver_.free.quietly(address_); }

  DevicePointer address() const { return address_; }
  template <class T>
  void upload(const std::vector<T>& values) const {
    driver_.copy_to_device(address_, values.data(), values.size() * sizeof(T));
  }
  template <class T>
  void download(std::vector<T>& values) const {
    driver_.copy_to_host(values.data(), address_, values.size() * sizeof(T));
  }

 private:
  DevicePointer address_ = 0;
};

/// Host memory that the GPU reaches directly, under the same address.
class PinnedBuffer : DriverObject {
 public:
  PinnedBuffer(const Driver& driver, std::size_t bytes) : DriverObject(driver) {
    driver.allocate_pinned(&memory_, bytes);
  }
  ~PinnedBuffer() { driver_.free_pinned.quietly(memory_); }

  DevicePointer address() const { return reinterpret_cast<std::uintptr_t>(memory_); }

 private:
  void* memory_ = nullptr;
};

/// A moment in the default stream, by the GPU's own clock.
class Event : DriverObject {
 public:
  explicit Event(const Driver& driver) : DriverObject(driver) { driver.create_event(&event_, 0); }
  ~Event() { driver_.destroy_event.quietly(event_); }

  void record() const { driver_.record_event(event_, nullptr); }
  /// Waits for this moment to come.
  double seconds_since(const Event& start) const {
    float milliseconds = 0;
    driver_.await_event(event_);
    driver_.event_time(&milliseconds, start.event_, event_);
    return std::max(static_cast<double>(milliseconds) / 1000, 1e-9);
  }

 private:
  Handle event_ = nullptr;
};

class Module : DriverObject {
 public:
  /// `image` is PTX text or a cubin.
  Module(const Driver& driver, const std::string& image) : DriverObject(driver) {
    driver.load_module(&module_, image.c_str());
  }
  ~Module() { driver_.unload_module.quietly(module_); }

  template <class... Args>
  void launch(const char* kernel, unsigned blocks, unsigned threads, Args... arguments) const {
    Handle function = nullptr;
    driver_.module_function(&function, module_, kernel);
    std::array<void*, sizeof...(Args)> pointers{&arguments...};
    driver_.launch(function, blocks, 1, 1, threads, 1, 1, 0, nullptr, pointers.data(), nullptr);
  }

 private:
  Handle module_ = nullptr;
};

}  // namespace doctor::gpu
