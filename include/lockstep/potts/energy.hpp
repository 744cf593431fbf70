/// What a fitted model says of sequences: their energies, the effects of mutants, and samples.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lockstep/exec/buffer.hpp"
#include "lockstep/potts/saved_model.hpp"

namespace lockstep::potts {

/// A new state in a column, which is counted from 0.
struct Substitution {
  std::int32_t column;
  std::int32_t state;
};

/// Mutants of one sequence, each with any number of substitutions in distinct columns.
struct Mutants {
  std::vector<Substitution> substitutions;
  /// Where each mutant's substitutions begin, and where the last one's end.
  std::vector<std::uint64_t> starts{0};

  /// Makes a mutant of the substitutions that were appended since the last one.
  void end_mutant() { starts.push_back(substitutions.size()); }
  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
};

enum class ChainStart : std::uint8_t { random, focus };

/// Gibbs sampling, with a Markov chain of its own for each sequence.
struct SampleSettings {
  /// The limit on the number of sequences times their length.
  static constexpr std::int64_t kMaxResidues = std::int64_t{1} << 30;

  int sequences = 100;
  /// A sweep redraws each column once, given the others.
  int sweeps = 500;
  /// A sequence's probability is proportional to exp(energy / temperature).
  double temperature = 1;
  ChainStart start = ChainStart::random;
  std::uint64_t seed = 1;
};

io::Parameters parameters_of(SampleSettings& settings);

struct Samples {
  Alignment alignment;
  std::vector<double> energies;
  /// The mean change of the chains' energies over the second half of the sweeps, which vanishes in
  /// equilibrium, and its standard error. The error is NaN for a single chain.
  double drift = 0;
  double drift_error = 0;
};

/// A whole model on each rank's device. The energy of a sequence x is sum_i v_i(x_i) + sum_{i<j}
/// J_ij(x_i, x_j), which is its log-probability up to a constant: as in EVmutation, higher is
/// better. The ranks divide the sequences. Every rank makes every call and gets the whole result,
/// whose bits are the same on either back end.
class EnergyModel {
 public:
  /// The context must outlive this object.
  EnergyModel(const comm::Context& context, const SavedModel& saved);

  /// Returns the energy of each sequence. `states` holds one sequence after another.
  [[nodiscard]] std::vector<double> energies(std::span<const std::uint8_t> states) const;

  /// Returns each mutant's energy less that of the wild type.
  [[nodiscard]] std::vector<double> effects(std::span<const std::uint8_t> wild_type,
                                            const Mutants& mutants) const;

  /// Draws sequences. Sequence n depends on n, the model and the settings, but not on their number.
  [[nodiscard]] Samples sample(const SampleSettings& settings,
                               const io::Observer& observer = {}) const;

 private:
  void require_sequences(std::span<const std::uint8_t> states) const;
  /// Returns the energies of sequences in this rank's device memory.
  [[nodiscard]] std::vector<double> own_energies(std::span<const std::uint8_t> states) const;

  const comm::Context* context_;
  Alphabet alphabet_;
  int length_;
  bool ignores_gaps_;
  std::vector<std::uint8_t> focus_;
  reduce::Digest digest_;
  exec::Buffer<float> table_;
};

}  // namespace lockstep::potts
