/// A Markov chain that its user updates and measures, call by call.
#pragma once

#include <complex>

#include "gauge/run/chain.hpp"
#include "lockstep/gauge/correlators.hpp"
#include "lockstep/gauge/measure.hpp"

namespace lockstep::gauge {

/// The chain is that of a run with the same settings, however the updates are grouped into calls.
/// Every rank makes every call, except for the accessors. The context must outlive the chain.
class SteeredChain {
 public:
  SteeredChain(const comm::Context& context, RunSettings settings, const io::Observer& observer);

  [[nodiscard]] const History& history() const { return chain_.history(); }
  [[nodiscard]] double plaquette() const { return plaquette_; }
  /// The mean Polyakov loop, which is NaN if the boundary allows none.
  [[nodiscard]] std::complex<double> polyakov() const { return polyakov_; }

  /// Makes more updates. If the observer asks to stop, the chain keeps those that it has made.
  void update(std::uint64_t updates, const io::Observer& observer);
  /// Replaces the links by those of a file on the same lattice. The history stays.
  void set_links(const std::string& path);

  [[nodiscard]] Configuration links() const;
  [[nodiscard]] reduce::Digest digest() const;

  [[nodiscard]] MeasureResult measure() const;
  /// These three work on a copy of the links, which never leaves the device.
  [[nodiscard]] FlowResult flow(FlowSettings settings, const io::Observer& observer) const;
  [[nodiscard]] LoopResult loops(const LoopSettings& settings, const io::Observer& observer) const;
  [[nodiscard]] CorrelatorResult correlators(CorrelatorSettings settings,
                                             const io::Observer& observer) const;
  /// Averages the history, as a run does at its end.
  [[nodiscard]] RunResult averages(std::optional<std::uint64_t> discard,
                                   const io::Observer& observer);

  /// Writes a run file, which a run can resume.
  void save(const io::CheckpointSettings& file, const io::Observer& observer);

 private:
  void measure_links();

  const comm::Context* context_;
  Chain chain_;
  double plaquette_ = 0;
  std::complex<double> polyakov_;
};

}  // namespace lockstep::gauge
