/// The regularised negative log pseudo-likelihood of an alignment, as CCMpred defines it,
/// with plmc's gap-ignoring mode and group-L1 penalty as options.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lockstep/optimize/minimizer.hpp"
#include "lockstep/potts/model.hpp"

namespace lockstep::potts {

/// The sequence reweighting and the regularisation, and how an evaluation is blocked.
struct ObjectiveSettings {
  /// The identity threshold of sequence reweighting. Sequences that agree in more than this
  /// fraction of the columns share their weight.
  io::Setting<double> identity = io::Default(0.8);
  /// The L2 penalty on the couplings is this factor times (L - 1).
  io::Setting<double> pair_factor = io::Default(0.2);
  /// The L2 penalty on the fields.
  io::Setting<double> field_penalty = io::Default(0.01);

  /// The number of sequences in a batch and of columns in a panel, which are processed together.
  /// Zero selects a size for the back end. No result depends on these sizes.
  int batch = 0;
  int panel = 0;

  /// The factor of the group-L1 penalty, which is the sum over the pairs of sqrt(|J_ij|^2 + 0.001).
  io::Setting<double> group_penalty = io::Default(0.0);
  /// Whether gaps are missing data instead of a state. A sequence's gaps then have no likelihood,
  /// and no couplings with its residues.
  io::Setting<bool> ignores_gaps = io::Default(false);
};

io::Parameters parameters_of(ObjectiveSettings& settings);

/// The objective as a function for `optimize::Minimizer`. Its variable x is a vector of floats,
/// distributed by column, that holds each pair's couplings once and the fields centred on the
/// columns' frequencies. Every rank makes every call, with its own part of each vector in device
/// memory.
class Objective {
 public:
  /// Copies the alignment to the device and reweights its sequences. The alignment is not needed
  /// afterwards.
  static std::unique_ptr<Objective> create(const comm::Context& context, const Alignment& alignment,
                                           const ObjectiveSettings& settings = {});
  virtual ~Objective() = default;

  /// Returns each sequence's weight.
  [[nodiscard]] virtual const std::vector<double>& weights() const = 0;
  /// Returns the effective number of sequences, which is the sum of the weights.
  [[nodiscard]] virtual double neff() const = 0;
  /// Returns the length of x, and its distribution over the ranks.
  [[nodiscard]] virtual optimize::Layout layout() const = 0;

  /// Sets x to CCMpred's start: no couplings, and fields from the columns' unweighted counts.
  virtual void start(std::span<float> x) = 0;
  /// Sets x to a model.
  virtual void start(std::span<float> x, const Model& model) = 0;
  /// Returns the model that x stands for.
  virtual Model model(std::span<const float> x) = 0;

  /// Returns the objective at x, and sets its gradient.
  virtual double evaluate(std::span<const float> x, std::span<float> gradient) = 0;
  /// Multiplies a vector by the inverse Hessian that independent columns would have.
  virtual void precondition(std::span<float> vector) = 0;
};

}  // namespace lockstep::potts
