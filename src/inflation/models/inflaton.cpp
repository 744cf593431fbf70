/// The defaults of a monomial, and the device's copy of a table.
#include "inflation/models/inflaton.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "inflation/models/passage_models.hpp"
#include "inflation/sampling/driver.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/kernels/launch.hpp"

namespace lockstep::inflation {
namespace {

/// Keeps a table alive on the host and on the device.
struct ResidentTable {
  std::shared_ptr<const Spline> spline;
  exec::Buffer<Knot> knots;
  exec::Buffer<int> cell_knots;
};

/// Gives a list of one value that value, unless it has one, and returns it.
double resolve_single(io::Setting<FieldValues>& setting, const char* name, double fallback) {
  if (setting->size() > 1) {
    throw InputError(fmt::format(
        "--{} has {} values, but the monomial has one field; give --potential and --fields", name,
        setting->size()));
  }
  setting.storage() = setting->empty() ? fallback : setting->front();
  return setting->front();
}

}  // namespace

Potential resolve_monomial(PassageProblem& problem) {
  const bool has_momentum = problem.model == PassageModel::ultra_slow_roll;
  const Potential potential{resolve(problem.v0, has_momentum ? 1e-8 : 0.005),
                            resolve(problem.power, has_momentum ? 0 : 2)};
  resolve_single(problem.phi0, "phi0", potential.power == 0 ? 5e-6 : 6.5);
  return potential;
}

Barriers barriers_around(double start, double end, double uv) {
  if (start == end || (uv - start) * (start - end) < 0) {
    throw InputError(
        fmt::format("phi0 = {} must lie between phi-end = {} and phi-uv = {}", start, end, uv));
  }
  return end < start ? Barriers{absorbing(end), reflecting(uv)}
                     : Barriers{reflecting(uv), absorbing(end)};
}

detail::Process inflaton_process(exec::Device& device, const PassageProblem& problem,
                                 const std::shared_ptr<const Spline>& table,
                                 const Barriers& barriers) {
  const Potential on_host =
      table ? table->view() : Potential{problem.v0->value_or(0), problem.power->value_or(0)};
  Potential on_device = on_host;
  std::shared_ptr<const ResidentTable> owner;
  std::vector<double> rows;
  if (table) {
    owner = std::make_shared<const ResidentTable>(ResidentTable{
        table, {device, std::span(table->knots())}, {device, std::span(table->cell_knots())}});
    on_device.knots = owner->knots.data();
    on_device.cell_knots = owner->cell_knots.data();
    for (const Knot& knot : table->knots()) {
      rows.insert(rows.end(), {knot.phi, knot.cubic[0]});
    }
  }
  detail::Process process{};
  if (problem.momentum->empty()) {
    const StartAndBarriers<1> common{{problem.phi0[0]}, barriers};
    process = detail::passage_process<SlowRoll>(device, {common, on_host}, {common, on_device});
  } else {
    const StartAndBarriers<2> common{{problem.phi0[0], problem.momentum[0]}, barriers};
    process =
        detail::passage_process<UltraSlowRoll>(device, {common, on_host}, {common, on_device});
  }
  process.table_owner = owner;
  process.table_digest = halves_of(reduce::Digest::of("potential", rows));
  return process;
}

detail::Process monomial_process(exec::Device& device, PassageProblem& problem) {
  const Potential potential = resolve_monomial(problem);
  const bool is_flat = potential.power == 0;
  const double start = problem.phi0[0];
  const double end =
      resolve(problem.phi_end, std::copysign(potential.power / std::numbers::sqrt2, start));
  const double uv = resolve(problem.phi_uv, is_flat ? start : 2 * start - end);
  if (!is_flat && end * uv <= 0) {
    throw InputError(fmt::format(
        "V is zero at phi = 0, which must not lie between phi-end = {} and phi-uv = {}", end, uv));
  }
  const Barriers barriers = barriers_around(start, end, uv);
  if (!is_flat && std::abs(start) < std::abs(end)) {
    throw InputError(
        fmt::format("phi0 = {} is already past the end of inflation, phi-end = {}", start, end));
  }
  if (problem.model == PassageModel::ultra_slow_roll) {
    const double p = resolve_single(problem.momentum, "momentum",
                                    is_flat ? std::copysign(kFlatMomentum, end - start)
                                            : -potential.value_and_log_slope(start)[1]);
    if (p * p >= 6) {
      throw InputError(fmt::format(
          "the momentum at phi0 is {:.4g}, so epsilon is over 3; give a --momentum under sqrt(6)",
          p));
    }
  }
  return inflaton_process(device, problem, nullptr, barriers);
}

}  // namespace lockstep::inflation
