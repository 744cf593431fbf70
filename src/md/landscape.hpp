/// The function that a minimisation descends.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "lockstep/optimize/minimizer.hpp"
#include "md/force_field.hpp"

namespace lockstep::md {

/// The energy as a function of the minimiser's vector: see `projection.hpp`.
class Landscape {
 public:
  Landscape(const comm::Context& context, const System& system, Precision precision)
      : context_(&context),
        field_(context, system, precision, ForceRange::clashes),
        layout_{.length = 3 * system.atoms.size()},
        own_(layout_.own(context.ranks())),
        time_(context.device(), 0),
        clusters_(context.device(), clusters_of(system)),
        free_(context.device(), layout_.length),
        projected_(context.device(), layout_.length),
        gradient_(context.device(), layout_.length) {}

  [[nodiscard]] const optimize::Layout& layout() const { return layout_; }

  /// This rank's part of the vector for these positions, once they are on their constraints.
  std::vector<double> start_at(std::span<const double> positions) {
    free_.upload(positions);
    each_cluster(Project{{projected_.data()}});
    std::vector<double> part =
        exec::download(context_->device(), projected_.span().subspan(own_.start[0], own_.size()));
    std::ranges::transform(part, part.begin(), [](double x) { return x / kMinimizerUnit; });
    return part;
  }

  /// NaN where a force isn't finite. The gradient may be empty.
  double evaluate(std::span<const double> part, std::span<double> gradient) {
    exec::Device& device = context_->device();
    project(part);
    field_.add_forces({projected_.data()}, time_.clock(), true);
    each_cluster(PullBack{field_.source(time_.clock()),
                          {projected_.data()},
                          {gradient_.data()},
                          field_.shard(),
                          field_.energies()});
    device.copy(gradient.data(), gradient_.data() + own_.start[0], gradient.size_bytes(),
                exec::Stream::compute);
    const std::vector<double> terms = field_.take_energies();
    energy_ = potential_of(terms);
    fault_ = time_.take_fault();
    return fault_ ? std::numeric_limits<double>::quiet_NaN() : energy_.total() + terms[kTethers];
  }

  /// Throws an `InputError` that names the atom, if a force isn't finite.
  Energy energy_at(std::span<const double> part) {
    if (!std::isfinite(evaluate(part, {}))) {
      refuse_clash(fault_);
    }
    return energy_;
  }

  std::vector<double> positions_at(std::span<const double> part) {
    project(part);
    return projected_.download();
  }

 private:
  template <class Action>
  void each_cluster(const Action& action) const {
    launch(context_->device(), EachCluster<Action>{list_of(clusters_), {free_.data()}, action});
  }

  void project(std::span<const double> part) const {
    launch(context_->device(),
           Spread{static_cast<int>(free_.size()), static_cast<int>(own_.start[0]),
                  static_cast<int>(part.size()), part.data(), free_.data()});
    context_->sum_in_place({reinterpret_cast<std::uint64_t*>(free_.data()), free_.size()});
    each_cluster(Project{{projected_.data()}});
  }

  const comm::Context* context_;
  ForceField field_;
  optimize::Layout layout_;
  reduce::Block own_;
  Timekeeper time_;
  exec::Buffer<Cluster> clusters_;
  exec::Buffer<double> free_;
  exec::Buffer<double> projected_;
  exec::Buffer<double> gradient_;
  Energy energy_;
  std::optional<Fault> fault_;
};

}  // namespace lockstep::md
