/// Launches the kernels of first passages and of power spectra, on either back end.
#pragma once

#include "lockstep/inflation/kernels/launch.hpp"
#include "lockstep/inflation/kernels/passage_runs.hpp"

namespace lockstep::inflation::detail {

template <class Launcher, class M>
void advance_passages(Launcher launcher, const M& model, const PassageBatch& batch) {
  launcher.for_each(batch.segment.count, AdvancePassages<M>{model, model.start(), batch});
}

template <class Launcher, class M>
void advance_branches(Launcher launcher, const M& model, const BranchBatch& batch) {
  launcher.for_each(batch.count(), AdvanceBranches<M>{model, model.start(), batch});
}

}  // namespace lockstep::inflation::detail
