/// A stand-in for libnccl.so.2 that moves host memory over MPI, and logs its communicators. The
/// variable MOCK_NCCL chooses a fault:
///
///   unreachable   rank 1's first exchange fails, and the other ranks wait for it for good
///   silent        every rank's first exchange waits for good
///   slow          each large exchange takes half a second
///   late_error    after the trial exchange, the communicator reports a remote error
#include <mpi.h>
#include <nccl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker,cppcoreguidelines-avoid-non-const-global-variables)
struct ncclComm {
  int max_blocks;
  std::atomic<int> sums = 0;
};

namespace {

std::vector<MPI_Request> posted;
std::size_t largest_message = 0;

bool has_fault(const std::string& name) {
  const char* fault = std::getenv("MOCK_NCCL");  // NOLINT(concurrency-mt-unsafe)
  return fault != nullptr && fault == name;
}

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

bool connects() { return !has_fault("unreachable") && !has_fault("silent"); }

}  // namespace

ncclResult_t ncclGetVersion(int* version) {
  *version = NCCL_VERSION_CODE;
  return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t status) {
  return status == ncclRemoteError ? "remote process exited" : "unhandled cuda error";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* /*id*/) { return ncclSuccess; }

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int /*ranks*/, ncclUniqueId /*id*/, int rank,
                                    ncclConfig_t* config) {
  *comm = new ncclComm{std::max(config->maxCTAs, 0)};
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 0)
  const std::string channels = std::to_string(config->nChannelsPerNetPeer);
#else
  const std::string channels = std::getenv("NCCL_NCHANNELS_PER_NET_PEER");
#endif
  if (rank == 0) {
    std::fprintf(stderr, "communicator with %s channels\n", channels.c_str());
  }
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* status) {
  *status =
      has_fault("late_error") && own_rank() == 1 && comm->sums > 1 ? ncclRemoteError : ncclSuccess;
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  delete comm;
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) { return ncclCommDestroy(comm); }

ncclResult_t ncclGroupStart() { return ncclSuccess; }

ncclResult_t ncclSend(const void* data, std::size_t bytes, ncclDataType_t /*type*/, int peer,
                      ncclComm_t comm, cudaStream_t /*stream*/) {
  largest_message = std::max(largest_message, bytes);
  if (own_rank() == 0) {
    std::fprintf(stderr, "%zu bytes with a limit of %d blocks\n", bytes, comm->max_blocks);
  }
  if (connects()) {
    MPI_Isend(data, static_cast<int>(bytes), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
              &posted.emplace_back());
  }
  return ncclSuccess;
}

ncclResult_t ncclRecv(void* data, std::size_t bytes, ncclDataType_t /*type*/, int peer,
                      ncclComm_t /*comm*/, cudaStream_t /*stream*/) {
  if (connects()) {
    MPI_Irecv(data, static_cast<int>(bytes), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
              &posted.emplace_back());
  }
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  if (has_fault("unreachable") && own_rank() == 1) {
    return ncclUnhandledCudaError;
  }
  while (!connects()) {
    pause();
  }
  if (has_fault("slow") && largest_message > 1'000'000) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
  MPI_Waitall(static_cast<int>(posted.size()), posted.data(), MPI_STATUSES_IGNORE);
  posted.clear();
  largest_message = 0;
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* /*from*/, void* to, std::size_t count,
                           ncclDataType_t /*type*/, ncclRedOp_t /*operation*/, ncclComm_t comm,
                           cudaStream_t /*stream*/) {
  ++comm->sums;
  MPI_Allreduce(MPI_IN_PLACE, to, static_cast<int>(count), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return ncclSuccess;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker,cppcoreguidelines-avoid-non-const-global-variables)
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
