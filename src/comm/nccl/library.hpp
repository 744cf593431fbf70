/// NCCL's functions. They are loaded by `dlopen` when first needed, so that one binary also runs
/// where NCCL is absent.
#pragma once

#if LOCKSTEP_WITH_NCCL

#include <dlfcn.h>
#include <fmt/format.h>
#include <nccl.h>

#include <string_view>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/comm/transport.hpp"
#include "lockstep/error.hpp"

namespace lockstep::comm {

/// The library stays loaded for the life of the process.
void* load_nccl();

struct Nccl {
  void* library = load_nccl();

  decltype(&ncclGetErrorString) error_string = find<decltype(error_string)>("ncclGetErrorString");
  decltype(&ncclGetUniqueId) unique_id = find<decltype(unique_id)>("ncclGetUniqueId");
  decltype(&ncclCommInitRankConfig) init = find<decltype(init)>("ncclCommInitRankConfig");
  decltype(&ncclCommGetAsyncError) late_error = find<decltype(late_error)>("ncclCommGetAsyncError");
  decltype(&ncclCommDestroy) destroy = find<decltype(destroy)>("ncclCommDestroy");
  decltype(&ncclCommAbort) abort = find<decltype(abort)>("ncclCommAbort");
  decltype(&ncclGroupStart) group_start = find<decltype(group_start)>("ncclGroupStart");
  decltype(&ncclGroupEnd) group_end = find<decltype(group_end)>("ncclGroupEnd");
  decltype(&ncclSend) send = find<decltype(send)>("ncclSend");
  decltype(&ncclRecv) receive = find<decltype(receive)>("ncclRecv");
  decltype(&ncclAllReduce) all_reduce = find<decltype(all_reduce)>("ncclAllReduce");

  template <class Function>
  Function find(const char* symbol) const {
    void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
    if (address == nullptr) {
      throw Error(fmt::format(
          "libnccl.so.2, version 2.17 or later, is not on the library path ({} was not found)",
          symbol));
    }
    return reinterpret_cast<Function>(address);
  }

  /// Throws unless `status` is success: a `ContactLost` if the network is to blame.
  void check(ncclResult_t status, std::string_view action) const;

  /// Returns a new communicator's id on all ranks. Every rank makes the call.
  [[nodiscard]] ncclUniqueId shared_id(const Communicator& ranks) const;
  /// Creates a communicator, and waits for the other ranks to do so. It makes no MPI call.
  [[nodiscard]] ncclComm_t create(const ncclUniqueId& id, int rank, int ranks,
                                  Overlap overlap) const;

  void exchange(ncclComm_t comm, const MessageList& outgoing, const MessageList& incoming,
                void* stream) const;
  void sum(ncclComm_t comm, std::span<std::uint64_t> words, void* stream) const;
};

}  // namespace lockstep::comm

#endif
