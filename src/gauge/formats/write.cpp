/// Writes a configuration for other codes.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gauge/formats/file_geometry.hpp"
#include "gauge/formats/payload.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/storage.hpp"
#include "gauge/measure/link_stream.hpp"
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
    return "these links without their last row; that is for SU(N) in NERSC files";
  }
  const bool is_milc = options.format == Format::milc;
  if ((is_openqcd || is_milc) && theory.geometry.twist != Twist()) {
    return "a twist; ildg can";
  }
  if (is_milc && boundary_of(theory.geometry).fixed_ends() > 0) {
    return "a fixed end in time; ildg can";
  }
  if (is_milc && options.precision.is_given() && options.precision == Precision::fp64) {
    return "double precision; ildg can";
  }
  if ((is_openqcd || is_milc) && theory.group != Group::su3) {
    return "any group but SU(3); ildg can";
  }
  if (is_openqcd && !std::ranges::all_of(theory.size, is_even)) {
    return "odd extents; ildg can";
  }
  return is_openqcd && options.precision == Precision::fp32 ? "single precision; ildg can" : "";
}

/// What a reader will find in a file, whose encoding may round the links. The observables are
/// those that any code can verify, without a twist or fixed ends.
struct AsStored {
  Observables observables;
  reduce::Digest digest;
};

AsStored measure_as_stored(const comm::Context& context, const Configuration& configuration,
                           const Encoding& encoding) {
  const std::size_t reals = full_site_bytes(encoding.group) / sizeof(double) / kDirections;
  LinkStream stream(context, configuration.group, configuration.lattice, {.digests = true});
  std::vector<std::byte> bytes;
  const auto round_trip = [&](std::int64_t first, std::span<double> links) {
    bytes.resize(links.size() / reals * encoding.link_bytes());
    encode_links(context.device(), encoding,
                 std::span(configuration.links).subspan(first * reals, links.size()), bytes);
    decode_links(context.device(), encoding, bytes, links);
  };
  context.ranks().together([&] {
    stream.add_range(0, exec::volume(configuration.lattice.extent()) * kDirections, round_trip);
  });
  return {stream.observables(plain_geometry(configuration.geometry)), stream.digest()};
}

/// Throws an `InputError` unless the host has room for so many bytes for each of a rank's sites.
void require_host_memory(const comm::Context& context, const comm::Decomposition& lattice,
                         double site_bytes) {
  context.require_memory({.host = lattice.places(0) * site_bytes},
                         fmt::format("the {} lattice", comm::to_string(lattice.global())));
}

}  // namespace

std::string to_string(Format format) {
  return std::array{"nersc", "ildg", "openqcd", "milc"}.at(static_cast<std::size_t>(format));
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
  require_memory_to_measure(context, configuration.group, configuration.lattice, 0);
  if (options.format == Format::openqcd) {
    // The links are held twice on their way to the ranks that write them, with their destinations.
    constexpr double kCopies = 2.25;
    require_host_memory(context, configuration.lattice, kCopies * full_site_bytes(Group::su3));
    write_openqcd(
        context, path, configuration,
        openqcd_plaquette(theory_of(configuration), measure(context, configuration).plaquette));
    return configuration.digest(context);
  }
  if (options.compact) {
    require_group_elements(context, configuration, path + ": cannot leave out the last row");
  }
  const bool is_milc = options.format == Format::milc;
  const Encoding encoding{configuration.group, configuration.lattice.global(), options.compact,
                          is_milc ? Precision::fp32 : *options.precision,
                          is_milc ? std::endian::little : std::endian::big};
  require_host_memory(context, configuration.lattice, encoding.site_bytes());
  // The measurement gives its field back before the payload is made.
  const auto [observables, digest] = measure_as_stored(context, configuration, encoding);
  const reduce::Block sites = site_block(configuration.lattice);
  auto payload =
      exec::host_vector<std::byte>(context.device(), sites.size() * encoding.site_bytes());
  encode_links(context.device(), encoding, configuration.links, payload);

  const bool is_nersc = options.format == Format::nersc;
  const Checksum binary_kind = is_milc ? Checksum::milc : Checksum::scidac;
  PayloadChecksum checksum(context, encoding, is_nersc ? Checksum::nersc : binary_kind,
                           configuration.lattice);
  checksum.add(0, payload);
  Header header{.encoding = encoding,
                .checksums = {checksum.text()},
                .plaquette = observables.plaquette,
                .link_trace = observables.link_trace,
                .boundary = configuration.geometry.boundary,
                .labels = with_geometry(configuration.labels, configuration.geometry)};
  if (is_nersc) {
    // Some codes' readers insist on these two keys.
    header.labels.insert({{"ENSEMBLE_ID", "lockstep"}, {kSequenceLabel, "0"}});
  }
  const auto [before, after] =
      options.format == Format::ildg
          ? ildg_records(header)
          : std::pair{(is_nersc ? nersc_text : milc_header)(header), std::string()};
  io::write_blocks(context.ranks(), path, before, sites, payload, after);
  return digest;
}

}  // namespace lockstep::gauge
