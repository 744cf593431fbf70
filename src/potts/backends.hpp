/// Each back end's objective, and the host code that both use.
#pragma once

#include <functional>

#include "potts/plan.hpp"

namespace lockstep::potts {

std::unique_ptr<Objective> make_cpu_objective(const comm::Context& context,
                                              const Alignment& alignment,
                                              const ObjectiveSettings& settings, const Plan& plan);
std::unique_ptr<Objective> make_cuda_objective(const comm::Context& context,
                                               const Alignment& alignment,
                                               const ObjectiveSettings& settings, const Plan& plan);

struct Weights {
  std::vector<double> each;
  double total;
};

/// `neighbours(threshold)` gives this rank's part of each sequence's count of the others that agree
/// with it in more columns than that.
Weights weigh(const comm::Communicator& ranks, const Alignment& alignment, double identity,
              const std::function<std::vector<std::uint32_t>(int)>& neighbours);

/// The own columns' starting fields, from every column's count of each state.
std::vector<float> counted_fields(const std::vector<std::int32_t>& counts, const Shard& shard);

/// Each throws an `InputError` for what a caller got wrong.
void require_valid(const Alignment& alignment);
void require_numbers(const Alignment& alignment);
void require_shape(const Model& model, const Shard& shard);
void require_size(std::span<const float> vector, const Shard& shard);

io::Parameters parameters_of(ObjectiveSettings& settings);

}  // namespace lockstep::potts
