/// What a rank computes and sends during a piece of work, in order, and what waits for what.
///
/// Each application derives its schedules from its own partitioning code, for any number of ranks
/// and without running on them. `scripts/scaling-model` turns the schedules into times.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lockstep/comm/transport.hpp"
#include "lockstep/exec/device.hpp"

namespace lockstep::comm {

/// The size of one message, to or from another rank.
struct Transfer {
  int peer;
  std::uint64_t bytes;

  bool operator==(const Transfer&) const = default;
};

/// A kernel, an exchange of messages, or a collective over all ranks.
struct Operation {
  enum class Kind : std::uint8_t { kernel, exchange, collective };

  Kind kind = Kind::kernel;
  std::string name;
  /// The operations of one stream run in order.
  exec::Stream stream = exec::Stream::compute;
  /// The earlier operations of other streams that this one waits for, through an event or because
  /// the host waits.
  std::vector<int> after;
  /// A kernel's work, in a unit that the application chooses to be proportional to time.
  double work = 0;
  /// The bytes that a kernel reads and writes beyond its `work`, as in packing a message.
  double copied_bytes = 0;
  /// The messages of an exchange. A kernel that stores into its peers' memory has them too.
  std::vector<Transfer> sent;
  std::vector<Transfer> received;
  /// The bytes that this rank contributes to a collective.
  std::uint64_t collective_bytes = 0;
};

/// One rank's operations. All ranks' schedules have the same operations in the same order, and
/// differ only in their sizes and peers.
struct Schedule {
  int rank = 0;
  std::vector<Operation> operations;

  /// Appends an operation, and returns its number for use in `Operation::after`.
  int add(Operation operation) {
    operations.push_back(std::move(operation));
    return static_cast<int>(operations.size()) - 1;
  }

  /// Appends a kernel in the compute stream.
  int add_kernel(std::string name, double work, std::vector<int> after = {}) {
    return add({.name = std::move(name), .after = std::move(after), .work = work});
  }

  /// Appends an exchange in the transfer stream. Messages of this rank to itself are left out.
  int add_exchange(std::string name, const std::vector<Message>& sent,
                   const std::vector<Message>& received, std::vector<int> after) {
    return add({.kind = Operation::Kind::exchange,
                .name = std::move(name),
                .stream = exec::Stream::transfer,
                .after = std::move(after),
                .sent = transfers(sent),
                .received = transfers(received)});
  }

  /// Appends a collective, for which the compute stream waits.
  int add_collective(std::string name, std::uint64_t bytes, std::vector<int> after = {}) {
    return add({.kind = Operation::Kind::collective,
                .name = std::move(name),
                .after = std::move(after),
                .collective_bytes = bytes});
  }

  /// Returns the messages that leave or reach this rank.
  [[nodiscard]] std::vector<Transfer> transfers(const std::vector<Message>& messages) const {
    std::vector<Transfer> found;
    for (const Message& message : messages) {
      if (message.peer != rank && message.bytes > 0) {
        found.push_back({message.peer, message.bytes});
      }
    }
    return found;
  }
};

/// The schedules of one piece of work on some of a job's ranks.
struct DryRun {
  /// The whole problem's work on a single rank, in the unit of `Operation::work`.
  double serial_work = 0;
  std::vector<Schedule> schedules;
};

}  // namespace lockstep::comm
