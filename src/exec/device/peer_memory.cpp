/// Shares GPU memory between processes, with the CUDA runtime.

#include "exec/device/peer_memory.hpp"

#if LOCKSTEP_WITH_CUDA

#include <cuda_runtime_api.h>

#include <cstring>

namespace lockstep::exec {
namespace {

/// Also clears an error, or the next launch would report it.
bool succeeded(cudaError_t status) {
  if (status != cudaSuccess) {
    cudaGetLastError();
  }
  return status == cudaSuccess;
}

}  // namespace

bool has_fast_link(const std::string& own, const std::string& peer) {
  int from = 0;
  int to = 0;
  int has_atomics = 0;  // Of the links between GPUs, NVLink alone has native atomics.
  return own == peer || (succeeded(cudaDeviceGetByPCIBusId(&from, own.c_str())) &&
                         succeeded(cudaDeviceGetByPCIBusId(&to, peer.c_str())) &&
                         succeeded(cudaDeviceGetP2PAttribute(
                             &has_atomics, cudaDevP2PAttrNativeAtomicSupported, from, to)) &&
                         has_atomics != 0);
}

std::string export_memory(void* allocation) {
  cudaIpcMemHandle_t handle{};
  return succeeded(cudaIpcGetMemHandle(&handle, allocation))
             ? std::string(reinterpret_cast<const char*>(&handle), sizeof handle)
             : std::string();
}

std::shared_ptr<void> import_memory(const std::string& handle) {
  cudaIpcMemHandle_t native{};
  if (handle.size() != sizeof native) {
    return nullptr;
  }
  std::memcpy(&native, handle.data(), sizeof native);
  void* mapped = nullptr;
  if (!succeeded(cudaIpcOpenMemHandle(&mapped, native, cudaIpcMemLazyEnablePeerAccess))) {
    return nullptr;
  }
  return {mapped, cudaIpcCloseMemHandle};
}

}  // namespace lockstep::exec

#else

namespace lockstep::exec {

bool has_fast_link(const std::string& /*own*/, const std::string& /*peer*/) { return false; }

std::string export_memory(void* /*allocation*/) { return {}; }

std::shared_ptr<void> import_memory(const std::string& /*handle*/) { return nullptr; }

}  // namespace lockstep::exec

#endif
