/// Creates the objective on either back end, and declares the host code that both back ends use.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lockstep/exec/cuda.hpp"
#include "lockstep/exec/openmp.hpp"
#include "potts/plan/plan.hpp"

namespace lockstep::potts {

/// What an objective is made from. None of it but the context is needed afterwards.
struct ObjectiveSetup {
  const comm::Context* context;
  const Alignment* alignment;
  ObjectiveSettings settings;
  Plan plan;
};

/// Checks that the plan fits in memory, and creates the objective on the context's back end.
std::unique_ptr<Objective> create_objective(const ObjectiveSetup& setup);

/// `pseudo_likelihood.hpp` defines this function, and `cpu.cpp` and `cuda.cu` instantiate it.
template <class Launcher>
std::unique_ptr<Objective> make_objective(Launcher launcher, const ObjectiveSetup& setup);

extern template std::unique_ptr<Objective> make_objective(exec::OpenMp, const ObjectiveSetup&);
extern template std::unique_ptr<Objective> make_objective(exec::Cuda, const ObjectiveSetup&);

/// Returns CCMpred's starting fields for this rank's columns, log((c(a) + 1) / (c(gap) + 1)), from
/// every column's count c of each state. If gaps are ignored, a column's fields are instead shifted
/// to a sum of zero. Those of the states from `letters` on are zero.
std::vector<float> initial_fields(const std::vector<std::int32_t>& counts,
                                  const ColumnPartition& partition, int letters, bool ignores_gaps);

/// These throw an `InputError` unless a model or a vector is this rank's part of the partition.
void require_shape(const Model& model, const Alphabet& alphabet, const ColumnPartition& partition);
void require_size(std::span<const float> vector, const ColumnPartition& partition);

}  // namespace lockstep::potts
