#include "inflation/quartic.hpp"

#include <fmt/format.h>

#include "inflation/kernels.hpp"
#include "lockstep/inflation/custom.hpp"

namespace lockstep::inflation {
namespace {

Quartic resolved_model(QuarticSettings& settings, bool is_given, const io::Observer& observer) {
  const double r_min = settings.r_min.value_or(Quartic::planck_radius(settings.lambda));
  settings.r_min = r_min;
  if (settings.r0 < r_min) {
    const std::string cause = fmt::format("r0 = {} is below {}r-min = {:.6g}", settings.r0,
                                          is_given ? "" : "the Planck radius, ", r_min);
    if (is_given || settings.ensemble.guided || settings.ensemble.end) {
      throw InputError(cause + ", where histories have no weight: raise --r0, or lower --r-min");
    }
    observer.notify(cause + ", so no history has any weight or e-folds");
  }
  return Quartic::with(settings.lambda, settings.r0, r_min);
}

}  // namespace

EnsembleResult run(const comm::Context& context, QuarticSettings& settings,
                   const io::Observer& observer) {
  const bool is_given = settings.r_min.has_value();
  const auto make = [&] {
    const Quartic model = resolved_model(settings, is_given, observer);
    detail::Process process = detail::process_of(model);
    process.walk = [model](exec::Device& device, const detail::AnyWalk& any) {
      std::visit(
          [&]<class Real>(const detail::Walk<Real>& walk) {
            launch(device, QuarticWalk<Real>{model, walk});
          },
          any);
    };
    return process;
  };
  return detail::run(context, settings.ensemble, parameters_of(settings), make, observer);
}

}  // namespace lockstep::inflation
