/// The Potts rows of the benchmark. Each times the calls that `potts fit` makes.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "lockstep/error.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/potts/fit.hpp"
#include "lockstep/reduce/sums.hpp"
#include "tools/bench/bench.hpp"
#include "tools/bench/plain/plain.hpp"

namespace lockstep::tools {
namespace {

/// The objective at which CCMpred stops on the alignment 5ptpA.
constexpr double kCcmpredObjective = 2'774'168;

/// Checks that the objective's slope along the gradient, from central differences, is the
/// gradient's squared norm.
void check_gradient(const comm::Context& context, potts::Objective& objective,
                    const exec::Buffer<float>& x, const exec::Buffer<float>& gradient) {
  constexpr double kChange = 1e-4;  // The step changes the objective by this fraction.
  constexpr double kTolerance = 0.01;
  const double value = objective.evaluate(x.span(), gradient.span());
  const std::vector<float> start = x.download();
  const std::vector<float> along = gradient.download();
  reduce::ExactSum own;
  own.add(std::inner_product(along.begin(), along.end(), along.begin(), 0.0));
  const double squared = reduce::totals(context.ranks(), {&own, 1})[0];
  const auto value_at = [&](double step) {
    std::vector<float> moved(start.size());
    std::ranges::transform(start, along, moved.begin(), [&](float from, float by) {
      return static_cast<float>(from + step * by);
    });
    exec::upload(context.device(), x.span(), moved.data());
    return objective.evaluate(x.span(), gradient.span());
  };
  const double step = kChange * value / squared;
  const double slope = (value_at(step) - value_at(-step)) / (2 * step);
  if (!(std::abs(slope / squared - 1) < kTolerance)) {
    throw Error(fmt::format("the benchmark's gradient gives a slope of {}, and its values {}",
                            squared, slope));
  }
}

/// Times the plain serial objective, and checks that it equals `value` once the penalties are
/// added.
double time_plain(const potts::Alignment& alignment, const std::vector<double>& weights,
                  const potts::Model& model, double value) {
  constexpr std::size_t kStates = plain::Potts::kStates;
  const std::size_t length = alignment.length();
  plain::Potts dense{length, alignment.states, weights,
                     std::vector<float>(length * length * kStates * kStates)};
  for (std::size_t k = 0; k < dense.couplings.size(); ++k) {
    const std::size_t a = k % kStates;
    const std::size_t b = k / kStates % kStates;
    const auto j = static_cast<int>(k / kStates / kStates % length);
    const auto i = static_cast<int>(k / kStates / kStates / length);
    if (i != j) {
      dense.couplings[k] = model.couplings[i < j ? model.pair_offset(i, j) + a * kStates + b
                                                 : model.pair_offset(j, i) + b * kStates + a];
    } else if (a + 1 < kStates) {
      dense.couplings[k] = model.fields[i * (kStates - 1) + a];
    }
  }
  const auto squares = [](const std::vector<float>& x) {
    return std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
  };
  const potts::ObjectiveSettings defaults;
  const double penalties = defaults.field_penalty * squares(model.fields) +
                           defaults.pair_factor * (model.length - 1) * squares(model.couplings);
  std::vector<float> gradient;
  return plain_ms([&] {
    require_close("plain objective", dense.evaluate(gradient) + penalties, value, 1e-5 * value);
  });
}

Result time_evaluation(const comm::Context& context, const potts::Alignment& alignment,
                       const potts::Model& model, int samples) {
  const auto objective = potts::Objective::create(context, alignment);
  const std::size_t size = objective->layout().own(context.ranks()).size();
  const exec::Buffer<float> x(context.device(), size);
  const exec::Buffer<float> gradient(context.device(), size);
  objective->start(x.span(), model);
  double value = 0;
  Result result{
      "potts.evaluation",
      median_ms(context, samples, [&] { value = objective->evaluate(x.span(), gradient.span()); }),
      "ms"};
  check_gradient(context, *objective, x, gradient);
  if (times_plain(context) && alignment.alphabet == potts::Alphabet::protein) {
    result.plain = time_plain(alignment, objective->weights(), model, value);
  }
  return result;
}

/// Returns the iterations that take a fit just below CCMpred's objective. The iterates do not
/// depend on the limit, so a fit with this limit ends there.
std::uint64_t iterations_to_goal(const comm::Context& context, const potts::Alignment& alignment) {
  const std::vector<double> values = fit(context, alignment, {}).objectives;
  return std::ranges::count_if(values, [](double value) { return value > kCcmpredObjective; });
}

}  // namespace

reduce::Digest bench_potts(const comm::Context& context, const std::string& path,
                           std::vector<Result>& results) {
  const bool on_gpu = context.device().backend() == exec::Backend::cuda;
  const bool is_real = !path.empty();
  const potts::Planting stand_in =
      on_gpu ? potts::Planting{.sequences = 15567, .columns = 222, .pairs = 100}
             : potts::Planting{.sequences = 2000, .columns = 64, .pairs = 30};
  const potts::Alignment alignment = is_real ? potts::read_alignment(context, path).alignment
                                             : generate(context, stand_in).alignment;

  // A generated alignment has no known goal, so it gets three iterations.
  const potts::FitSettings settings{.iterations =
                                        is_real ? iterations_to_goal(context, alignment) : 3};
  potts::FitResult fitted;  // NOLINT(misc-const-correctness): each sample sets it.
  const double fit_ms =
      median_ms(context, on_gpu ? 9 : 1, [&] { fitted = fit(context, alignment, settings); });
  if (is_real && !(fitted.status.value <= kCcmpredObjective)) {
    throw Error(fmt::format("the benchmark's fit ends at {}, above CCMpred's {}",
                            fitted.status.value, kCcmpredObjective));
  }
  const std::string suffix = is_real ? "" : ".generated";
  results.push_back(time_evaluation(context, alignment, fitted.model, on_gpu ? 25 : 5));
  results.back().name += suffix;
  results.push_back({"potts.fit" + suffix, fit_ms / 1000, "s"});
  results.push_back(
      {"potts.fit_evaluations" + suffix, static_cast<double>(fitted.status.evaluations), "calls"});
  return fitted.digest;
}

}  // namespace lockstep::tools
