/// The barriers of a first passage whose model is typed or tabulated.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "inflation/models/built_in.hpp"
#include "inflation/models/inflaton.hpp"
#include "inflation/models/typed_setup.hpp"
#include "inflation/sampling/driver.hpp"
#include "inflation/typed/typed_process.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {
namespace {

[[noreturn]] void refuse_endless(TypedSetup& setup) {
  if (setup.equations().condition()) {
    throw InputError("the condition of --end-when holds on neither side of the start");
  }
  if (!setup.equations().has_potential()) {
    throw InputError("a typed drift needs --phi-end or --end-when, to say where a run ends");
  }
  throw InputError(fmt::format(
      "{}: epsilon reaches 1 on neither side of phi0, so give --phi-end or --end-when to say where "
      "inflation ends",
      setup.subject()));
}

/// The reflecting barrier that goes with an end: the far end of a table, the start on a flat
/// potential, and otherwise the end's mirror image in the start.
double default_wall(TypedSetup& setup, double end) {
  const double start = setup.start()[0];
  if (const auto& table = setup.options().table) {
    return end < start ? table->knots().back().phi : table->knots().front().phi;
  }
  Equations& equations = setup.equations();
  const bool is_flat = equations.derivative(equations.build("#V"), 0) == equations.number(0);
  return is_flat ? start : 2 * start - end;
}

/// A wall hides the ends behind it. Without a given wall, so does the default one if such an end is
/// merely a steep rise of V.
Sides visible_ends(TypedSetup& setup, const PassageProblem& problem) {
  const double start = setup.start()[0];
  const FieldRange range = setup.range();
  const std::optional<double> given = *problem.phi_end;
  const std::optional<double> wall = *problem.phi_uv;
  if (given && wall) {
    return *given < start ? Sides{given, {}} : Sides{std::nullopt, given};
  }
  Sides ends = range.ends(given);
  const auto& [lower, upper] = ends;
  if (!lower || !upper) {
    return ends;
  }
  if (wall && *wall >= *lower && *wall <= *upper) {
    const bool rolls_down =
        setup.equations().function(setup.equations().drift()[0])(setup.start()) <= 0;
    ends.at(*wall > start || (*wall == start && rolls_down) ? 1 : 0).reset();
  } else if (wall) {
    throw InputError(
        fmt::format("--phi-uv has no effect at {}, since inflation ends on both sides of it, at "
                    "{:.7g} and {:.7g}",
                    *wall, *lower, *upper));
  } else if (setup.equations().has_potential() && !setup.equations().condition()) {
    const int far = start - *lower > *upper - start ? 0 : 1;
    if (!range.falls_outward(ends.at(far).value_or(0))) {
      ends.at(far).reset();
    }
  }
  return ends;
}

/// Resolves the end and the wall if inflation ends on one side. Ends on both sides are found anew
/// by a resumed run.
Barriers resolve_barriers(TypedSetup& setup, PassageProblem& problem) {
  const auto [lower, upper] = visible_ends(setup, problem);
  if (lower && upper) {
    return {absorbing(*lower), absorbing(*upper)};
  }
  if (!lower && !upper) {
    refuse_endless(setup);
  }
  const double end = lower.value_or(upper.value_or(0));
  if (!setup.equations().condition()) {
    resolve(problem.phi_end, end);
  }
  if (!setup.equations().has_potential() && !problem.phi_uv->has_value()) {
    return lower ? Barriers{.lower = absorbing(end)} : Barriers{.upper = absorbing(end)};
  }
  const double wall = problem.phi_uv->has_value()
                          ? problem.phi_uv->value_or(0)
                          : resolve(problem.phi_uv, default_wall(setup, end));
  return barriers_around(setup.start()[0], end, wall);
}

/// Probes a spline between the barriers, since it may dip below zero between positive rows.
void check_positive_spline(const TypedSetup& setup, const Barriers& barriers) {
  constexpr int kPointsPerRow = 8;
  const Spline& table = *setup.options().table;
  const std::vector<Knot>& knots = table.knots();
  for (std::size_t i = 0; i + 1 < knots.size(); ++i) {
    for (int k = 0; k <= kPointsPerRow; ++k) {
      const double phi = detail::clamp_to_barriers(
          barriers, std::lerp(knots[i].phi, knots[i + 1].phi, double(k) / kPointsPerRow));
      if (const double value = table.view().value(phi); !(value > 0)) {
        throw InputError(
            fmt::format("{}: V must be positive from phi-end to phi-uv, but its spline is {:.4g} "
                        "at phi = {:.6g}",
                        setup.subject(), value, phi));
      }
    }
  }
}

detail::Process passage_to_barrier(exec::Device& device, TypedSetup& setup,
                                   PassageProblem& problem) {
  const Barriers barriers = resolve_barriers(setup, problem);
  if (const auto& table = setup.options().table) {
    check_positive_spline(setup, barriers);
    return inflaton_process(device, problem, table, barriers);
  }
  if (setup.equations().has_potential()) {
    setup.range().check_positive(barriers.lower.at, barriers.upper.at, setup.subject());
  }
  return barrier_process(device, setup.equations(), setup.start(), barriers);
}

detail::Process passage_to_surface(exec::Device& device, TypedSetup& setup,
                                   PassageProblem& problem) {
  const std::optional<Equations::Node> margin = setup.end_margin();
  if (!margin) {
    refuse_endless(setup);
  }
  Equations& equations = setup.equations();
  const double start = equations.function(equations.radius(equations.noises()))(setup.start());
  const double end = equations.has_potential() ? problem.phi_end->value_or(start) : start;
  const auto is_on_far_side = [&](double wall) {
    return wall >= 0 && (wall - start) * (start - end) >= 0;
  };
  if (problem.phi_uv->has_value() && !is_on_far_side(problem.phi_uv->value_or(0))) {
    throw InputError(fmt::format(
        "here --phi-uv is a radius, and the start's, {:.7g}, must lie between it and the end",
        start));
  }
  SurfaceBounds bounds{*margin, *problem.phi_uv};
  detail::Process process = surface_process(device, equations, setup.start(), bounds);
  // Fields that roll outward to a radius never meet the default wall, which lies beyond it.
  if (bounds.wall && is_on_far_side(*bounds.wall)) {
    problem.phi_uv.storage() = bounds.wall;
  }
  return process;
}

}  // namespace

detail::Process typed_passage(const comm::Context& context, PassageProblem& problem) {
  TypedOptions options = typed_options(context, problem.potential, problem.formulas, problem.model);
  if (problem.potential.empty() && problem.model != PassageModel::typed) {
    const Potential monomial = resolve_monomial(problem);
    options.source.potential = fmt::format("{}*abs(phi)^{}", monomial.v0, monomial.power);
  }
  if (problem.x0->has_value() && !problem.phi0->empty()) {
    throw InputError("--x0 and --phi0 both give the start: give one of them");
  }
  options.phi0 = problem.x0->has_value() ? FieldValues(problem.x0->value_or(0)) : *problem.phi0;
  options.momentum = problem.momentum;
  options.phi_end = problem.phi_end;
  TypedSetup setup(std::move(options));
  setup.check_covered("phi-uv", problem.phi_uv);
  problem.momentum.storage() = setup.options().momentum;
  return setup.ends_on_first_component() && setup.equations().components() <= 2
             ? passage_to_barrier(context.device(), setup, problem)
             : passage_to_surface(context.device(), setup, problem);
}

}  // namespace lockstep::inflation
