/// The barriers of histories whose model is typed or tabulated.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "inflation/ensemble/default_times.hpp"
#include "inflation/models/built_in.hpp"
#include "inflation/models/typed_setup.hpp"
#include "inflation/sampling/driver.hpp"
#include "inflation/typed/typed_process.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {
namespace {

/// Where a single component's histories are absorbed, below and above the start.
struct Absorbers {
  Sides at;
  std::array<bool, 2> is_end{};

  /// Guided histories can pile up on the lower barrier alone, so the variable is mirrored to bring
  /// a cut-off there, or else a single end.
  [[nodiscard]] bool needs_mirror() const { return at[1] && (!at[0] || (is_end[0] && !is_end[1])); }

  [[nodiscard]] Barriers barriers(double sign) const {
    const auto barrier = [&](const std::optional<double>& place) {
      return place ? absorbing(sign * *place) : Barrier{};
    };
    return sign > 0 ? Barriers{barrier(at[0]), barrier(at[1])}
                    : Barriers{barrier(at[1]), barrier(at[0])};
  }
};

/// The margin to the cut-off, which is the highest V, and the ends of any table.
Equations::Node cutoff_margin(TypedSetup& setup, double v_max) {
  Equations& equations = setup.equations();
  if (!equations.has_potential()) {
    return equations.number(1);
  }
  const Equations::Node margin = equations.build("#0 - #V", {equations.number(v_max)});
  if (!(equations.function(margin)(setup.start()) > 0)) {
    throw InputError(fmt::format(
        "no history has any weight, since V is {:.4g} at the start, past the cut-off at {} "
        "(--v-max); move one of the two",
        equations.function(equations.build("#V"))(setup.start()), v_max));
  }
  const auto& table = setup.options().table;
  if (!table || setup.options().source.is_mirrored) {
    return margin;
  }
  return equations.build(
      "min(#0, min(#1 - #2, #3 - #1))",
      {margin, equations.variable(0), equations.number(table->knots().front().phi),
       equations.number(table->knots().back().phi)});
}

Absorbers absorbers_of(TypedSetup& setup, double v_max) {
  const FieldRange range = setup.range();
  const Sides ends = range.ends(setup.options().phi_end);
  const Sides cutoffs = range.zeros_of(cutoff_margin(setup, v_max));
  const double start = setup.start()[0];
  Absorbers absorbers;
  for (int side = 0; side < 2; ++side) {
    const std::optional<double>& end = ends.at(side);
    const std::optional<double>& cutoff = cutoffs.at(side);
    const bool ends_first = end && (!cutoff || std::abs(*end - start) <= std::abs(*cutoff - start));
    absorbers.at.at(side) = ends_first ? end : cutoff;
    absorbers.is_end.at(side) = ends_first && setup.equations().has_potential();
  }
  return absorbers;
}

}  // namespace

detail::Process typed_histories(const RunStart& start, QuarticSettings& settings) {
  const comm::Context& context = *start.context;
  TypedHistories& typed = settings.typed;
  TypedOptions options = typed_options(context, typed.potential, typed.formulas,
                                       typed.model->value_or(PassageModel::typed));
  options.source.weight_rate = typed.weight_rate;
  options.phi0 = typed.phi0;
  options.momentum = typed.momentum;
  options.phi_end = typed.phi_end;
  std::optional<TypedSetup> setup(options);
  typed.momentum.storage() = setup->options().momentum;
  const bool has_potential = setup->equations().has_potential();
  const double v_max = has_potential ? resolve(typed.v_max, 1) : 0;

  Absorbers absorbers;
  std::array margins{setup->equations().number(1), setup->equations().number(1)};
  if (setup->equations().components() > 1) {
    margins = {setup->end_margin().value_or(margins[0]), cutoff_margin(*setup, v_max)};
  } else if (absorbers = absorbers_of(*setup, v_max); absorbers.needs_mirror()) {
    options.source.is_mirrored = true;
    margins.fill(setup.emplace(options).equations().number(1));
  }
  if (has_potential) {
    setup->equations().use_proper_time();
  }
  const double sign = options.source.is_mirrored ? -1 : 1;
  detail::Process process = history_process(context.device(), setup->equations(), setup->start(),
                                            absorbers.barriers(sign), margins);
  process.orientation = sign;
  process.has_end = has_potential;
  process.ends_below = absorbers.is_end.at(sign > 0 ? 0 : 1);
  process.cutoff_name = options.table ? "--v-max, or the table's end" : "--v-max";
  if (!has_potential) {
    process.cutoff_name = "--phi-end or --end-when";
  }
  if (start.checkpoint == nullptr) {
    choose_default_times(process, has_potential, settings.ensemble, start.run->log());
  }
  return process;
}

}  // namespace lockstep::inflation
