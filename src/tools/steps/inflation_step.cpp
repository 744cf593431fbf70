/// The step of stochastic inflation, which is the whole classic run.

#include <fmt/format.h>

#include <array>
#include <memory>

#include "lockstep/inflation/ensemble.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {
namespace {

std::optional<Step> prepare_inflation(const comm::Context& context, const StepSizes& sizes) {
  const auto digest = std::make_shared<reduce::Digest>();
  const auto run = [digest, &context, settings = inflation::classic_run(sizes.histories)] {
    *digest = inflation::run(context, settings).digest;
  };
  return Step{.description = fmt::format("a whole run, {} histories", sizes.histories),
              .timed = {1, run},
              .digest = [=] { return *digest; }};
}

}  // namespace

const StepKind kInflationStep{"inflation.run", prepare_inflation};

}  // namespace lockstep::tools
