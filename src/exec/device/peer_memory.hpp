/// Lets a kernel store into the GPU memory of another process on the same host, by CUDA IPC.
#pragma once

#include <memory>
#include <string>

namespace lockstep::exec {

/// Whether the GPU at PCI address `peer` is the GPU `own`, or is joined to it by NVLink. Over PCIe
/// a kernel's small stores would be much slower than a message.
bool has_fast_link(const std::string& own, const std::string& peer);

/// Returns the handle by which another process maps a whole `Memory::device` allocation, or an
/// empty text if the system allows no such handle.
std::string export_memory(void* allocation);

/// Maps another process's allocation until the result is released. Returns null if that fails.
std::shared_ptr<void> import_memory(const std::string& handle);

}  // namespace lockstep::exec
