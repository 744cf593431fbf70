/// What a solver keeps from one solve to the next: its accumulators and its scalars.
#pragma once

#include <vector>

#include "krylov/kernels/recurrences.hpp"

namespace lockstep::krylov {

/// Every rank makes every call.
struct Workspace {
  explicit Workspace(const comm::Context& context);

  [[nodiscard]] exec::Device& device() const { return context->device(); }
  /// The host's copy of the scalars. It may change only while no `upload` is queued.
  [[nodiscard]] Recurrences& scalars() const { return *on_host.data(); }
  /// Queues the copy of the scalars to the device.
  void upload() const;
  /// Copies the scalars to the host, and waits for them.
  void download() const;
  /// The columns of the mask that the device has not paused.
  [[nodiscard]] ActiveColumns running(std::uint32_t mask) const;

  /// Queues the sum over the ranks of the accumulators, and then the step on each column.
  void queue_step(ScalarStep step, int columns) const;
  /// Returns the wanted products for each column, which are 0 outside the mask.
  std::vector<double> products(const VectorsView& out, const VectorsView& in, unsigned wanted,
                               std::uint32_t mask = ~0U);

  const comm::Context* context;
  reduce::Sums sums;
  exec::Buffer<std::uint64_t> folded;
  exec::Buffer<Recurrences> on_device;
  exec::Buffer<Recurrences> on_host;
  /// The coefficients of the last multi-shift solve's `recorded` iterations, and its smallest
  /// shift.
  exec::Buffer<CgCoefficients> record;
  int recorded = 0;
  double recorded_shift = 0;
};

}  // namespace lockstep::krylov
