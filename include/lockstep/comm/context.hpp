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

struct ContextOptions {
  /// Automatic: CUDA if every rank has a GPU. In a batch job, one that is unusable is an error.
  BackendChoice backend = BackendChoice::automatic;
  /// Automatic: NCCL if it is there and every rank has a GPU of its own.
  TransportChoice transport = TransportChoice::automatic;
  /// Host threads of a rank. 0: OMP_NUM_THREADS, or else this rank's share of the node.
  int threads = 0;
  /// The visible GPU that a node's first rank takes. Its other ranks take the following ones.
  int first_gpu = 0;
};

/// Bytes that a rank is about to allocate. They are doubles so that no absurd size overflows.
struct MemoryNeed {
  double device = 0;
  double host = 0;
};

/// Every rank constructs one, with the same options. It must outlive all that uses it.
class Context {
 public:
  Context(Communicator ranks, const ContextOptions& options);

  /// This rank by itself, on the same device. Every rank calls it.
  [[nodiscard]] Context alone() const;

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] exec::Device& device() const { return *device_; }
  [[nodiscard]] Transport& transport() const { return *transport_; }

  /// This rank's host, and its GPU's PCI address, which is empty on the CPU.
  [[nodiscard]] const std::string& host() const { return host_; }
  [[nodiscard]] const std::string& bus_id() const { return bus_id_; }

  /// What bears on the results' bits, such as mixed hardware.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// What else the user should know about the choices made.
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

  /// This rank's share of its device's free memory.
  [[nodiscard]] std::uint64_t free_device_bytes() const;

  /// Throws an `InputError` about `subject` on all ranks, unless each has room for its need.
  void require_memory(const MemoryNeed& need, std::string_view subject) const;

  /// Sums words in device memory over the ranks, modulo 2^64, in the compute stream's order.
  void sum_in_place(std::span<std::uint64_t> words) const;
  /// Whether that only queues work, and never waits for the device.
  [[nodiscard]] bool queues_sums() const;

 private:
  Context(Communicator lone_rank, const Context& whole);

  void open_device(const Communicator& node, const ContextOptions& options);
  void open_transport(const Communicator& node, TransportChoice choice);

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
