/// The quarks' kernels for one back end and group, behind an interface, so that the operators, the
/// solves and the actions are compiled once for all.
#pragma once

#include <memory>

#include "gauge/lattice/storage.hpp"
#include "gauge/quarks/kernels/arguments.hpp"
#include "lockstep/exec/launch.hpp"

namespace lockstep::gauge {

/// Each call but the first queues kernels in the compute stream.
class QuarkKernels {
 public:
  virtual ~QuarkKernels() = default;

  /// Creates a gauge field in double precision.
  [[nodiscard]] virtual std::unique_ptr<GaugeField> make_field(const LatticeSetup& setup) const = 0;

  virtual void pack_links(const ParitySites& sites, const EachPrecision& packed) const = 0;
  /// Adds `kCloverSums` terms to the accumulators from `slot` on.
  virtual void compute_clover(const ParitySites& sites, const CloverArguments& arguments,
                              const reduce::Sums& sums, int slot) const = 0;
  virtual void run(const StageGeometry& stage, const DiracPass& pass) const = 0;

  virtual void fill(const ParitySites& sites, const FillArguments& arguments) const = 0;
  /// Adds the terms of channel c on global time slice t to accumulator `kChannels` t + c.
  virtual void contract(const ParitySites& sites, const VectorsView& propagator,
                        const reduce::Sums& sums) const = 0;

  virtual void add_hop_force(const ParitySites& sites, const StageGeometry& stage,
                             const HopForceArguments& arguments) const = 0;
  virtual void add_insertions(const ParitySites& sites,
                              const InsertionArguments& arguments) const = 0;
  /// Kicks the links of both parities.
  virtual void kick(const ParitySites& sites, const QuarkKickArguments& arguments) const = 0;
};

/// The group must be SU(2) or SU(3).
std::unique_ptr<QuarkKernels> make_quark_kernels(const exec::OpenMp& launcher, Group group);
std::unique_ptr<QuarkKernels> make_quark_kernels(const exec::Cuda& launcher, Group group);

}  // namespace lockstep::gauge
