/// Solves for the quark propagator of one gauge field, and contracts it into meson correlators.
#pragma once

#include "gauge/quarks/even_odd.hpp"
#include "lockstep/gauge/correlators.hpp"

namespace lockstep::gauge {

/// One configuration's measurement.
struct MesonCorrelators {
  /// The sums, indexed by `Channel` and by the time from the source.
  std::vector<double> values;
  double residual = 0;  ///< The largest true residual among the solves.
  std::uint64_t iterations = 0;
};

/// What the measurement allocates.
QuarkNeeds needs_of(const CorrelatorSettings& settings);

/// Fills in the source, and throws an `InputError` for settings that don't suit the lattice or each
/// other.
CorrelatorSettings resolved(CorrelatorSettings settings, const Theory& theory);

/// The four spins of one source colour are solved together, and are all that a contraction needs.
/// So only a third of the propagator is held at a time. Every rank makes every call.
class MesonSolver {
 public:
  /// Throws an `InputError`, before allocating, for bad settings or too little memory.
  MesonSolver(const comm::Context& context, const Theory& theory,
              const CorrelatorSettings& settings, const comm::Split& split);
  MesonSolver(const MesonSolver&) = delete;
  MesonSolver& operator=(const MesonSolver&) = delete;
  ~MesonSolver() = default;

  /// The settings, with every default resolved.
  [[nodiscard]] const CorrelatorSettings& settings() const { return settings_; }
  /// The field that takes the links which are to be measured next.
  [[nodiscard]] GaugeField& field() const { return lattice_.field(); }

  /// Throws `ExceptionalField` if the Dirac operator can't be inverted.
  MesonCorrelators measure();

 private:
  void make_source(int colour, const QuarkField& source, const QuarkField& spare);
  /// Queues one step of smearing, out = (1 + weight Laplacian) in.
  void smear(double weight, const QuarkField& in, const QuarkField& out);

  CorrelatorSettings settings_;
  Coords source_;
  QuarkLattice lattice_;
  Dirac dirac_;
  krylov::Solver solver_;
  reduce::Sums sums_;
};

}  // namespace lockstep::gauge
