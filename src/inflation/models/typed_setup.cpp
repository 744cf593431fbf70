/// Checks a typed model's start, and forms the margin to its end.
#include "inflation/models/typed_setup.hpp"

#include <fmt/format.h>

#include <cmath>

#include "inflation/models/inflaton.hpp"
#include "inflation/models/potential_option.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {

TypedOptions typed_options(const comm::Context& context, const std::string& potential,
                           const Formulas& formulas, PassageModel model) {
  TypedOptions options{
      .source = {.formulas = &formulas, .has_momenta = model == PassageModel::ultra_slow_roll},
      .table = read_table(context, potential)};
  if (options.table) {
    options.source.knots = options.table->knots();
    options.table_name = potential;
  } else {
    options.source.potential = potential;
  }
  return options;
}

TypedSetup::TypedSetup(TypedOptions options)
    : options_(std::move(options)), equations_(options_.source), start_() {
  if (const Spline* table = options_.table.get(); table != nullptr && options_.phi0.empty()) {
    throw InputError(fmt::format("{}: a table needs --phi0, between {} and {}", subject(),
                                 table->knots().front().phi, table->knots().back().phi));
  }
  if (options_.phi_end && equations_.condition()) {
    throw InputError("--phi-end and --end-when both say where inflation ends: give one of them");
  }
  start_ = start_of(equations_, options_.phi0);
  check_covered("phi0", start_[0]);
  check_covered("phi-end", options_.phi_end);
  if (options_.phi_end == start_[0] && (equations_.fields() == 1 || !equations_.has_potential())) {
    throw InputError(fmt::format("phi0 = {} must not be phi-end, where inflation ends", start_[0]));
  }
  if (options_.source.is_mirrored) {
    start_[0] = -start_[0];
  }
  check_start(equations_, start_);
  if (options_.source.has_momenta) {
    const bool is_flat = equations_.fields() == 1 &&
                         equations_.derivative(equations_.build("#V"), 0) == equations_.number(0);
    if (is_flat && options_.momentum.empty() && options_.phi_end) {
      options_.momentum = std::copysign(kFlatMomentum, *options_.phi_end - start_[0]);
    }
    resolve_momenta(equations_, options_.momentum, start_);
  }
}

FieldRange TypedSetup::range() {
  const Spline* table = options_.table.get();
  return {equations_, start_,
          table != nullptr ? std::array{table->knots().front().phi, table->knots().back().phi}
                           : kFieldLimits};
}

bool TypedSetup::ends_on_first_component() {
  const std::optional<Equations::Node> condition = equations_.condition();
  return equations_.noises() == 1 && (!condition || equations_.depends_only_on_first(*condition));
}

std::optional<Equations::Node> TypedSetup::end_margin() {
  std::optional<Equations::Node> margin = equations_.condition();
  if (const std::optional<double> end = options_.phi_end) {
    const bool is_radius = equations_.has_potential() && equations_.fields() > 1;
    const Equations::Node place =
        is_radius ? equations_.radius(equations_.fields()) : equations_.variable(0);
    const double start = equations_.function(place)(start_);
    if (is_radius && (*end <= 0 || *end == start)) {
      throw InputError(fmt::format(
          "for several fields, --phi-end is a radius: it must be positive, and not the start's, {}",
          start));
    }
    margin =
        equations_.build(start > *end ? "#0 - #1" : "#1 - #0", {place, equations_.number(*end)});
  } else if (!margin && equations_.has_potential()) {
    margin = equations_.build("1 - #epsilon");
  }
  if (margin) {
    check_not_ended(equations_, *margin, start_);
  }
  return margin;
}

void TypedSetup::check_covered(const char* option, std::optional<double> phi) const {
  if (!options_.table || !phi) {
    return;
  }
  const double low = options_.table->knots().front().phi;
  const double high = options_.table->knots().back().phi;
  if (*phi < low || *phi > high) {
    throw InputError(fmt::format("{}: covers phi from {} to {}, and not {} = {}", subject(), low,
                                 high, option, *phi));
  }
}

}  // namespace lockstep::inflation
