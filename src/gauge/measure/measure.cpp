/// Measures the basic observables of a configuration on the host or in a file.
#include "lockstep/gauge/measure.hpp"

#include "gauge/formats/verify.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/measure/link_stream.hpp"
#include "lockstep/io/data.hpp"

namespace lockstep::gauge {

Observables measure(const comm::Context& context, const Configuration& configuration) {
  require_link_count(context, configuration);
  LinkStream stream(context, configuration.group, configuration.lattice);
  context.ranks().together([&] { stream.add_range(0, configuration.links); });
  return stream.observables(configuration.geometry);
}

MeasureResult result_of(const LoadedFile& file, reduce::Digest digest) {
  const Theory theory = theory_of(file.configuration);
  return {.format = file.format,
          .theory = theory,
          .observables = file.observables,
          .has_boundary_weights =
              boundary_of(theory.geometry).time_slices(theory.size[kTime]).has_ends(),
          .checksum = file.checksum,
          .digest = digest,
          .warnings = file.warnings};
}

MeasureResult measure_file(const comm::Context& context, const MeasureSettings& settings,
                           const io::Observer& observer) {
  MeasureResult result;
  if (observer.takes_data && io::in_memory(context.ranks(), settings.path) == nullptr) {
    LoadedFile file = read_configuration(context, settings.path, settings.split, settings.hints);
    result = result_of(file, file.digest(context));
    result.links = std::make_shared<const Configuration>(std::move(file.configuration));
  } else {
    const auto [file, digest] = verify_file(context, settings.path, settings.split, settings.hints);
    result = result_of(file, digest);
  }
  io::Log(observer).warn(result.warnings);
  return result;
}

}  // namespace lockstep::gauge
