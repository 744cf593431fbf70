/// What a computation runs on: the ranks, each rank's device, and the transport between them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/comm/transport.hpp"
#include "lockstep/exec/buffer.hpp"

namespace lockstep::comm {

enum class BackendChoice : std::uint8_t { automatic, cpu, cuda };
enum class TransportChoice : std::uint8_t { automatic, nccl, mpi };

/// The user's choices of back end, transport, threads and GPU.
struct ContextOptions {
  /// The automatic choice is CUDA if any rank sees a GPU or the job was given GPUs, and then a rank
  /// without a usable GPU is an error.
  BackendChoice backend = BackendChoice::automatic;
  /// The automatic choice is NCCL if the library is found, every rank has a GPU of its own,
  /// and a trial exchange succeeds.
  TransportChoice transport = TransportChoice::automatic;
  /// The number of host threads per rank. 0 takes OMP_NUM_THREADS, or else this rank's share of the
  /// node's cores.
  int threads = 0;
  /// The visible GPU that a node's first rank takes. The node's other ranks take the following
  /// GPUs.
  int first_gpu = 0;
  /// The number of consecutive ranks that share fast links, such as NVLink. 0 takes the ranks of
  /// each host. No result depends on it.
  int node_ranks = 0;
  /// The most bytes that a rank's buffers may hold on its device, or 0 for all that is free.
  std::uint64_t device_memory = 0;
};

/// The bytes that a rank is about to allocate, held as doubles so that no absurd size overflows.
struct MemoryNeed {
  double device = 0;
  double host = 0;
};

/// A communicator, this rank's device and a transport. Every rank constructs the context, with the
/// same options. The context must outlive every object that uses it.
class Context {
 public:
  Context(Communicator ranks, const ContextOptions& options);

  /// Returns the context of the ranks that pass the same non-negative colour. Each rank keeps its
  /// GPU and its cores, whereas a new context would choose them as if the node had no other ranks.
  /// Every rank makes the call.
  [[nodiscard]] Context split(int colour) const;
  /// Returns a context of this rank alone, on the same device. Every rank makes the call.
  [[nodiscard]] Context alone() const { return split(ranks_.rank()); }
  /// Returns a context of this rank alone with streams of its own, so that several such contexts
  /// can use the GPU concurrently. It waits for the GPU through `take_turns`. Every rank makes the
  /// call.
  [[nodiscard]] Context concurrent(exec::TakeTurns take_turns) const;

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] exec::Device& device() const { return *device_; }
  [[nodiscard]] Transport& transport() const { return *transport_; }

  /// This rank's host name.
  [[nodiscard]] const std::string& host() const { return host_; }
  /// The PCI address of this rank's GPU, which is empty on the CPU back end.
  [[nodiscard]] const std::string& bus_id() const { return bus_id_; }

  /// Warnings about anything that may change the results' bits, such as mixed hardware.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// Other messages for the user about the chosen back end and transport.
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

  /// This rank's share of its device's free memory, less what the transport may yet need, and
  /// within `ContextOptions::device_memory`.
  [[nodiscard]] std::uint64_t free_device_bytes() const;
  /// The share of this rank's free memory that `need` would take, of the device's or of the host's,
  /// whichever is greater.
  [[nodiscard]] double memory_share(const MemoryNeed& need) const;

  /// Throws an `InputError` about `subject` on all ranks, unless each rank has room for its `need`.
  /// Every rank makes the call.
  void require_memory(const MemoryNeed& need, std::string_view subject) const;

  /// Sums integers in device memory over the ranks, modulo 2^64, in the compute stream's order.
  /// Every rank makes the call.
  void sum_in_place(std::span<std::uint64_t> words) const;
  /// Whether `sum_in_place` only queues work and never waits for the device, as capture in a CUDA
  /// graph requires.
  [[nodiscard]] bool queues_sums() const;

 private:
  Context(Communicator group, const Context& whole, std::shared_ptr<exec::Device> device);

  void open_device(const Communicator& node, const ContextOptions& options);
  void open_transport(const Communicator& node, TransportChoice choice);
  [[nodiscard]] std::uint64_t free_host_bytes() const;

  Communicator ranks_;
  std::string host_;
  std::string bus_id_;
  int node_ranks_ = 1;
  int gpu_ranks_ = 1;
  std::vector<std::string> warnings_;
  std::vector<std::string> notices_;
  std::shared_ptr<exec::Device> device_;
  std::unique_ptr<Transport> transport_;
  mutable std::unique_ptr<exec::Buffer<std::uint64_t>> staged_sums_;
};

}  // namespace lockstep::comm
