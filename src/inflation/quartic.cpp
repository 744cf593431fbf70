#include "inflation/quartic.hpp"

#include "inflation/campaign.hpp"
#include "inflation/kernels.hpp"
#include "lockstep/inflation/custom.hpp"

namespace lockstep::inflation {

QuarticSettings classic_run(std::uint64_t histories) {
  return {.ensemble = {.guided = false, .precision = Precision::fp32, .sampling = {histories}}};
}

EnsembleResult run(const comm::Context& context, QuarticSettings& settings,
                   const io::Observer& observer) {
  const io::Parameters parameters = parameters_of(settings);
  QuarticSettings fresh;
  forget_choices(parameters, parameters_of(fresh));
  const auto make = [&] {
    const double planck_radius = Quartic::planck_radius(settings.lambda);
    const Quartic model =
        Quartic::with(settings.lambda, settings.r0, settle(settings.r_min, planck_radius));
    detail::Process process = detail::process_of(model);
    process.cutoff_name = model.r_min == planck_radius ? "--r-min, the Planck radius" : "--r-min";
    process.walk = [model](exec::Device& device, const detail::AnyWalk& any) {
      std::visit(
          [&]<class Real>(const detail::Walk<Real>& walk) {
            launch(device, QuarticWalk<Real>{model, walk});
          },
          any);
    };
    return process;
  };
  return detail::run(context, settings.ensemble, parameters, make, observer);
}

}  // namespace lockstep::inflation
