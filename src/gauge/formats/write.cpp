/// Writes a configuration for other codes.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gauge/formats/payload.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/storage.hpp"
#include "gauge/run/provenance.hpp"
#include "io/parallel/raw_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

/// Names what the format would have to hold and can't. The text is empty if it can hold all.
std::string beyond_format(const Theory& theory, const WriteOptions& options) {
  const auto is_even = [](int extent) { return extent % 2 == 0; };
  const bool is_openqcd = options.format == Format::openqcd;
  if (theory.geometry.dimensions != comm::kAxes) {
    return "fewer than four dimensions; a run file can";
  }
  if (options.compact && (options.format != Format::nersc || theory.group == Group::u1)) {
    return "these links without their last row; that is for SU(2) and SU(3) in NERSC files";
  }
  if (is_openqcd && theory.group != Group::su3) {
    return "any group but SU(3); ildg can";
  }
  if (is_openqcd && !std::ranges::all_of(theory.size, is_even)) {
    return "odd extents; ildg can";
  }
  return is_openqcd && options.precision == Precision::fp32 ? "single precision; ildg can" : "";
}

}  // namespace

std::string to_string(Format format) {
  return std::array{"nersc", "ildg", "openqcd"}.at(static_cast<std::size_t>(format));
}

void require_writable(const Theory& theory, const WriteOptions& options) {
  if (const std::string beyond = beyond_format(theory, options); !beyond.empty()) {
    throw InputError(fmt::format("cannot write {} as {}: the format can't hold {}",
                                 describe_lattice(theory), to_string(options.format), beyond));
  }
}

reduce::Digest write_configuration(const comm::Context& context, const std::string& path,
                                   const Configuration& configuration,
                                   const WriteOptions& options) {
  require_link_count(context, configuration);
  require_writable(theory_of(configuration), options);
  require_memory_to_measure(context, configuration.group, configuration.lattice, 2);
  if (options.format == Format::openqcd) {
    write_openqcd(context, path, configuration, measure(context, configuration).plaquette);
    return configuration.digest(context);
  }
  if (options.compact) {
    require_group_elements(context, configuration, path + ": cannot leave out the last row");
  }
  const Encoding encoding{configuration.group, configuration.lattice.global(), options.compact,
                          options.precision};
  Payload payload(context, encoding, configuration.lattice);
  payload.fill(configuration);
  const Configuration stored = payload.configuration();
  const Observables observables = measure(context, stored);

  const bool is_nersc = options.format == Format::nersc;
  Header header{.encoding = encoding,
                .checksums = {payload.checksum(is_nersc ? Checksum::nersc : Checksum::scidac)},
                .plaquette = observables.plaquette,
                .link_trace = observables.link_trace,
                .boundary = configuration.geometry.boundary,
                .labels = configuration.labels};
  if (is_nersc) {
    // Some codes' readers insist on these two keys.
    header.labels.insert({{"ENSEMBLE_ID", "lockstep"}, {kSequenceLabel, "0"}});
  }
  const auto [before, after] =
      is_nersc ? std::pair{nersc_text(header), std::string()} : ildg_records(header);
  io::write_blocks(context.ranks(), path, before, payload.block(), payload.bytes(), after);
  return stored.digest(context);
}

}  // namespace lockstep::gauge
