/// The step of a Potts fit: one evaluation of the objective and its gradient.

#include <fmt/format.h>

#include <array>
#include <memory>

#include "lockstep/potts/objective.hpp"
#include "potts/plan/costs.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {
namespace {

struct Evaluated {
  Evaluated(const comm::Context& context, const potts::Planting& planting)
      : alignment(generate(context, planting).alignment),
        objective(potts::Objective::create(context, alignment)),
        x(context.device(), objective->layout().own(context.ranks()).size()),
        gradient(context.device(), x.size()) {
    objective->start(x.span());
  }

  potts::Alignment alignment;
  std::unique_ptr<potts::Objective> objective;
  exec::Buffer<float> x;
  exec::Buffer<float> gradient;
  double value = 0;
};

std::optional<Step> prepare_potts(const comm::Context& context, const StepSizes& sizes) {
  potts::Planting planting{.columns = sizes.columns, .pairs = sizes.columns / 3};
  planting.sequences = sizes.sequences;
  const auto at = std::make_shared<Evaluated>(context, planting);
  return Step{
      .description =
          fmt::format("a gradient, {} sequences of {} columns", sizes.sequences, sizes.columns),
      .timed = {1, [=] { at->value = at->objective->evaluate(at->x.span(), at->gradient.span()); }},
      .digest = [=] { return reduce::Digest::of("evaluated", std::array{at->value}); }};
}

StepPlan plan_potts(const comm::Context& /*context*/, const StepSizes& sizes,
                    const PlannedJob& job) {
  const potts::ProblemShape shape{sizes.columns, state_count(potts::Alphabet::protein),
                                  sizes.sequences, job.backend == exec::Backend::cuda};
  return {.run = potts::dry_run(shape, job.topology, job.listed)};
}

}  // namespace

const StepKind kPottsStep{"potts.evaluation", prepare_potts, plan_potts};

}  // namespace lockstep::tools
