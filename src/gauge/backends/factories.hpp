/// The entry points from host code into the engines, which are the classes that launch kernels.
///
/// Each is a template on a launcher and on a group type `G` such as `SU3<float>`. It is defined
/// beside its engine and instantiated by a .in file of this folder, so its callers compile no
/// kernel.
#pragma once

#include <memory>

#include "gauge/group/groups.hpp"
#include "gauge/lattice/storage.hpp"
#include "gauge/measure/loop_field.hpp"
#include "gauge/update/molecular_dynamics.hpp"
#include "lockstep/exec/launch.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/heatbath.hpp"

namespace lockstep::gauge {

template <class Launcher, class G>
struct DynamicsFactory {
  static std::unique_ptr<MolecularDynamics> create(const LatticeSetup& setup);
};

template <class Launcher, class G>
struct HeatbathFactory {
  static std::unique_ptr<Heatbath> create(const LatticeSetup& setup);
};

template <class Launcher, class G>
struct FlowFactory {
  static std::unique_ptr<Flow> create(const LatticeSetup& setup, const FlowSettings& settings);
};

template <class Launcher, class G>
struct LoopFactory {
  static std::unique_ptr<LoopField> create(const LatticeSetup& setup, const LoopShapes& shapes);
};

class FullMatrixField;

template <class Launcher, class G>
struct FullMatrixFactory {
  static std::unique_ptr<FullMatrixField> create(const comm::Context& context,
                                                 const comm::Decomposition& lattice);
};

/// Returns `work.operator()<Launcher, G>()` for the context's back end and the group, with `Real`
/// as the group's precision.
template <class Real = double, class Work>
decltype(auto) with_engine_types(const comm::Context& context, Group group, const Work& work) {
  return exec::with_launcher(context.device(), [&]<class Launcher>(Launcher /*launcher*/) {
    return with_group<Real>(group,
                            [&]<class G>() { return work.template operator()<Launcher, G>(); });
  });
}

/// The same, for a precision that is chosen at run time.
template <class Work>
decltype(auto) with_engine_types(const comm::Context& context, Group group, Precision precision,
                                 const Work& work) {
  if (precision == Precision::fp32) {
    return with_engine_types<float>(context, group, work);
  }
  return with_engine_types<double>(context, group, work);
}

}  // namespace lockstep::gauge
