/// Measures the basic observables of a configuration on the host or in a file.
#include "lockstep/gauge/measure.hpp"

#include "gauge/backends/factories.hpp"
#include "gauge/lattice/host_links.hpp"

namespace lockstep::gauge {

Observables measure(const comm::Context& context, const Configuration& configuration) {
  require_link_count(context, configuration);
  Observables observables =
      with_engine_types(context, configuration.group, [&]<class Launcher, class G>() {
        return BasicObservables<Launcher, G>::measure(context, configuration);
      });
  observables.unitarity_deviation = unitarity_deviation(context, configuration);
  return observables;
}

MeasureResult measure_file(const comm::Context& context, const MeasureSettings& settings,
                           const io::Observer& observer) {
  const io::Log log(observer);
  const LoadedFile file =
      read_configuration(context, settings.path, settings.split, settings.hints);
  log.warn(file.warnings);
  const Theory theory = theory_of(file.configuration);
  return {.format = file.format,
          .theory = theory,
          .observables = file.observables,
          .has_boundary_weights =
              boundary_of(theory.geometry).time_slices(theory.size[kTime]).has_ends(),
          .checksum = file.checksum,
          .digest = file.digest(context),
          .warnings = log.warnings()};
}

}  // namespace lockstep::gauge
