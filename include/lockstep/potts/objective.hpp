/// The regularised negative log pseudo-likelihood of an alignment, as CCMpred defines it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lockstep/optimize/minimizer.hpp"
#include "lockstep/potts/model.hpp"

namespace lockstep::potts {

struct ObjectiveSettings {
  /// Sequences that agree in more than this share of the columns share their weight.
  io::Setting<double> identity = io::Default(0.8);
  /// The couplings' squares cost this times (length - 1).
  io::Setting<double> pair_factor = io::Default(0.2);
  io::Setting<double> field_penalty = io::Default(0.01);

  /// The most sequences and columns in work at a time, or 0 for a choice. No result depends on
  /// them.
  int batch = 0;
  int panel = 0;
};

/// Its variable is a vector of floats, sharded by column, with each pair's couplings once and the
/// fields centred on the columns' frequencies. Every rank makes every call, with its own part of
/// each vector in device memory.
class Objective {
 public:
  /// Weighs the sequences. The alignment isn't needed afterwards.
  static std::unique_ptr<Objective> create(const comm::Context& context, const Alignment& alignment,
                                           const ObjectiveSettings& settings = {});
  virtual ~Objective() = default;

  [[nodiscard]] virtual const std::vector<double>& weights() const = 0;
  /// Their sum.
  [[nodiscard]] virtual double neff() const = 0;
  [[nodiscard]] virtual optimize::Layout layout() const = 0;

  /// CCMpred's start: no couplings, and fields from the columns' unweighted counts.
  virtual void start(std::span<float> x) = 0;
  virtual void start(std::span<float> x, const Model& model) = 0;
  virtual Model model(std::span<const float> x) = 0;

  virtual double evaluate(std::span<const float> x, std::span<float> gradient) = 0;
  /// Divides by the curvature that independent columns would have.
  virtual void precondition(std::span<float> vector) = 0;
};

}  // namespace lockstep::potts
