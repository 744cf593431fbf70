/// A CUDA kernel that is compiled while the program runs. NVRTC and the driver are loaded by
/// `dlopen` when first needed, so that one binary also runs where they are absent.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>

#include "lockstep/exec/device.hpp"

namespace lockstep::exec {

/// Returns the machine code of a source for a compute capability, such as 90. Its arithmetic is
/// that of the library's own kernels. This needs no GPU. Throws an `InputError` without NVRTC.
std::string compile_cuda(const std::string& source, int capability);

class RuntimeKernel {
 public:
  /// Compiles a source for the device's GPU. It must define a kernel `extern "C"` named `kernel`.
  RuntimeKernel(Device& device, const std::string& source);

  struct Grid {
    std::int64_t blocks;
    int threads;
  };

  /// Queues the kernel in the compute stream. Each pointer is to one argument's value.
  void launch(Grid grid, std::initializer_list<const void*> arguments) const;

 private:
  class Module;
  std::shared_ptr<const Module> module_;
};

}  // namespace lockstep::exec
