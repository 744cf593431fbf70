/// Measures the basic observables of a configuration on the host or in a file.
#include "lockstep/gauge/measure.hpp"

#include "gauge/formats/verify.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/measure/link_stream.hpp"

namespace lockstep::gauge {

Observables measure(const comm::Context& context, const Configuration& configuration) {
  require_link_count(context, configuration);
  LinkStream stream(context, configuration.group, configuration.lattice);
  context.ranks().together([&] { stream.add_range(0, configuration.links); });
  return stream.observables(configuration.geometry);
}

MeasureResult measure_file(const comm::Context& context, const MeasureSettings& settings,
                           const io::Observer& observer) {
  const io::Log log(observer);
  const auto [file, digest] = verify_file(context, settings.path, settings.split, settings.hints);
  log.warn(file.warnings);
  const Theory theory = theory_of(file.configuration);
  return {.format = file.format,
          .theory = theory,
          .observables = file.observables,
          .has_boundary_weights =
              boundary_of(theory.geometry).time_slices(theory.size[kTime]).has_ends(),
          .checksum = file.checksum,
          .digest = digest,
          .warnings = log.warnings()};
}

}  // namespace lockstep::gauge
