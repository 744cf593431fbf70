/// The implementation of `Dynamics`, which keeps a state on the device and queues its time steps.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "lockstep/md/dynamics.hpp"
#include "md/forces/force_field.hpp"
#include "md/integrators/barostat.hpp"
#include "md/integrators/constraint_clusters.hpp"

namespace lockstep::md {

/// Works as `Dynamics` is documented to, on any list of forces.
class TimeStepper {
 public:
  TimeStepper(const comm::Context& context, const System& system, const Integration& integration,
              const State& start, const ForceListMaker& make_list = make_forces);
  /// The stepper can't be copied or moved, because its batch of steps refers to it.
  TimeStepper(const TimeStepper&) = delete;
  TimeStepper& operator=(const TimeStepper&) = delete;

  void advance(std::uint64_t steps);
  [[nodiscard]] Sample sample();
  [[nodiscard]] State state() const;
  [[nodiscard]] std::span<const double> positions() const { return positions_.span(); }
  [[nodiscard]] std::span<const double> velocities() const { return velocities_.span(); }

 private:
  template <class Action>
  void for_each_cluster(const Action& action) const;
  /// Throws an `InputError` if the largest force at the start comes from an overlap, and would blow
  /// the run up.
  void refuse_overlaps(const System& system);
  [[nodiscard]] double thermal_energy() const;

  /// Queues steps, in batches as far as they go.
  void queue_stretch(std::uint64_t steps);
  void queue_steps(int steps) const;
  /// Returns a function that queues a batch of steps, as one CUDA graph where that is possible.
  [[nodiscard]] std::function<void()> record_batch() const;
  /// Throws an `Error` on all ranks if a kernel has recorded a fault. The message begins with
  /// `when`, followed by the fault's step plus `step_offset`.
  void check_faults(std::string_view when, std::uint64_t step_offset);

  const comm::Context* context_;
  exec::Device* device_;
  Integration integration_;
  std::uint64_t remove_motion_every_;
  ForceField force_field_;
  int degrees_of_freedom_;
  std::uint64_t first_step_;
  double first_time_;
  std::uint64_t step_;
  StepMonitor monitor_;
  exec::Buffer<ConstraintCluster> clusters_;
  exec::Buffer<double> mass_fractions_;
  exec::Buffer<double> positions_;
  exec::Buffer<double> velocities_;
  exec::Buffer<double> noise_;
  exec::Buffer<double> com_velocity_;
  reduce::Accumulator com_velocity_sum_;
  std::unique_ptr<MonteCarloBarostat> barostat_;
  int batch_steps_;
  std::function<void()> queue_batch_;  ///< The function is null until a batch is needed.
};

}  // namespace lockstep::md
