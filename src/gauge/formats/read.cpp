/// Recognises, reads and verifies a configuration.
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/formats/payload.hpp"
#include "gauge/formats/run_files.hpp"
#include "gauge/group/groups.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/storage.hpp"
#include "gauge/run/provenance.hpp"
#include "io/files/input_file.hpp"
#include "io/parallel/raw_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

/// The tolerances on a header's stated means. They are Grid's, and headers of six digits meet them.
constexpr double kPlaquetteTolerance = 1e-5;
constexpr double kLinkTraceTolerance = 1e-6;
/// openQCD's plaquette is a double, and the only check that its files have.
constexpr double kOpenqcdTolerance = 1e-10;

/// Links further than this from unitary are damaged, unless a checksum says that they were written
/// so.
constexpr double kDamagedDeviation = 0.01;

std::uint32_t fingerprint_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// Checks the length of a file whose data run to its end.
void check_length(io::InputFile& file, const std::string& path, const Header& header) {
  const std::uint64_t end =
      header.offset + static_cast<std::uint64_t>(std::min(header.encoding.bytes(), 0x1p62));
  if (const std::uint64_t size = file.size(end); size != end) {
    throw DamagedFile(fmt::format("{}: {}: its {} header describes {}, and {} follow it", path,
                                  size < end ? "truncated" : "too long", header.format,
                                  header.encoding.describe(), size - header.offset));
  }
}

Header parse_head(const std::string& head, const std::string& path) {
  if (looks_like_nersc(head)) {
    return parse_nersc(head, path);
  }
  if (looks_like_milc(head)) {
    return parse_milc(head, path);
  }
  if (looks_like_openqcd(head)) {
    return parse_openqcd(head, path);
  }
  io::refuse_archive(path, head);
  throw InputError(fmt::format(
      "{}: {}; expected a NERSC, ILDG, SciDAC, LIME, MILC or openQCD file, or a Lockstep run file",
      path, head.empty() ? "is empty" : "is in no format that this version knows"));
}

/// The checked header of another code's file, or nothing for an HDF5 file.
std::optional<Header> recognise(const comm::Context& context, const std::string& path,
                                const FileHints& hints) {
  const comm::Communicator& ranks = context.ranks();
  const std::string head = ranks.ask_root([&] { return io::InputFile(path).head(kHeadBytes); });
  if (io::looks_like_hdf5(head)) {
    return std::nullopt;
  }
  Header header;
  if (looks_like_lime(head)) {
    header = parse_lime(ranks, path, hints);
  } else {
    header = parse_head(head, path);
    ranks.on_root([&] {
      io::InputFile file(path);
      check_length(file, path, header);
    });
  }
  header.fingerprint = fingerprint_of(head);
  return header;
}

FileSummary summary_of(const Header& header) {
  return {header.format, header.encoding.group, header.encoding.size,
          comm::kAxes,   header.fingerprint,    header.labels};
}

FileSummary summary_of(const io::RunFileReader& file) {
  constexpr std::size_t kRowAxis = comm::kAxes + 1;
  const std::vector<std::uint64_t> shape = file.shape("links");
  FileSummary summary{.format = "lockstep",
                      .fingerprint = fingerprint_of(io::to_text(file.get("links/checksum"))),
                      .labels = labels_of(file)};
  const std::optional<Group> group =
      shape.size() == kRowAxis + 3 ? group_with_colours(shape[kRowAxis]) : std::nullopt;
  if (!group || !io::extents(summary.size, summary.dimensions)
                     .read(io::to_text(file.get("parameters/size")))) {
    throw DamagedFile(file.path() + ": damaged: links has the wrong shape");
  }
  summary.group = *group;
  return summary;
}

FileSummary checked(FileSummary file, const FileHints& hints, const std::string& path) {
  const Group group = hints.group.value_or(file.group);
  const comm::Coords size = hints.size.value_or(file.size);
  if (group != file.group || size != file.size) {
    throw InputError(fmt::format("{}: has group {} and size {}, but {} and {} were asked for", path,
                                 to_string(file.group), comm::to_string(file.size),
                                 to_string(group), comm::to_string(size)));
  }
  return file;
}

comm::Decomposition decompose_within_memory(const comm::Context& context, const FileSummary& file,
                                            const comm::Split& split) {
  const comm::Decomposition lattice(file.size, split, context.ranks());
  require_memory_to_measure(context, file.group, lattice, 1);
  return lattice;
}

void measure_loaded(const comm::Context& context, const std::string& path, LoadedFile& file) {
  file.configuration.geometry.boundary = detect_boundary(context.ranks(), file.configuration);
  file.observables = measure(context, file.configuration);
  if (!std::isfinite(file.observables.unitarity_deviation)) {
    throw DamagedFile(path + ": a link holds NaN, infinity or an absurdly large number");
  }
}

Configuration read_payload(const comm::Context& context, const std::string& path,
                           const Header& header, const comm::Decomposition& lattice) {
  Payload payload(context, header.encoding, lattice);
  io::read_block(context.ranks(), path, header.offset, payload.block(), payload.bytes());
  for (const std::string& stated : header.checksums) {
    if (const std::string found = payload.checksum(header.checksum_kind); found != stated) {
      throw DamagedFile(fmt::format("{}: wrong checksum: the file says {}, and the data give {}",
                                    path, stated, found));
    }
  }
  return payload.configuration();
}

void verify_mean(const std::string& path, std::string_view name, std::optional<double> stated,
                 double found, double tolerance, std::string_view advice = {}) {
  if (stated && !(std::abs(*stated - found) <= tolerance)) {
    throw DamagedFile(
        fmt::format("{}: wrong {}: the header says {:.12g}, and the links give {:.12g}{}", path,
                    name, *stated, found, advice));
  }
}

LoadedFile read_foreign(const comm::Context& context, const std::string& path, const Header& header,
                        const comm::Decomposition& lattice) {
  const bool is_openqcd = header.format == "openqcd";
  LoadedFile file{
      .format = header.format,
      .configuration = (is_openqcd ? read_openqcd : read_payload)(context, path, header, lattice),
      .checksum = header.checksums.empty() ? "" : header.checksums.front(),
      .warnings = header.warnings};
  file.configuration.labels = header.labels;
  measure_loaded(context, path, file);
  if (header.boundary != Boundary::periodic &&
      header.boundary != file.configuration.geometry.boundary) {
    const BoundaryCondition& claimed = boundary_condition(header.boundary);
    throw InputError(
        fmt::format("{}: BOUNDARY_4 = '{}' is not supported unless {}, and they aren't", path,
                    claimed.nersc_name(), claimed.signature()));
  }
  const Observables& found = file.observables;
  if (is_openqcd) {
    verify_mean(
        path, "plaquette", header.plaquette, found.plaquette, kOpenqcdTolerance,
        ". It is a damaged openQCD file, or one with Schroedinger-functional boundaries, or "
        "DDalphaAMG's, which has the same header; neither of those is supported");
  } else {
    verify_mean(path, "plaquette", header.plaquette, found.plaquette, kPlaquetteTolerance);
    verify_mean(path, "link trace", header.link_trace, found.link_trace, kLinkTraceTolerance);
  }
  if (header.format == "lime") {
    require_group_elements(context, file.configuration,
                           path + ": damaged, or not of this --size and --group");
  } else if (found.unitarity_deviation > kGroupTolerance) {
    const std::string finding =
        fmt::format("{}: a link is {:.2g} away from unitary", path, found.unitarity_deviation);
    if (file.checksum.empty() && found.unitarity_deviation > kDamagedDeviation) {
      throw DamagedFile(finding + ", and no checksum vouches for it: the file is damaged");
    }
    file.warnings.push_back(finding);
  }
  return file;
}

}  // namespace

Configuration read_links(const io::RunFileReader& file, Group group, const Geometry& geometry,
                         const comm::Decomposition& lattice) {
  Configuration configuration{.group = group, .lattice = lattice, .geometry = geometry};
  configuration.links = file.read("links", configuration.block());
  return configuration;
}

reduce::Digest LoadedFile::digest(const comm::Context& context) const {
  const std::array means{observables.plaquette, observables.rectangle, observables.link_trace,
                         observables.polyakov.real(), observables.polyakov.imag()};
  return configuration.digest(context) + reduce::Digest::of("observables", means);
}

FileSummary inspect(const comm::Context& context, const std::string& path, const FileHints& hints) {
  const auto header = recognise(context, path, hints);
  return checked(
      header ? summary_of(*header) : summary_of(io::RunFileReader(context, path, kApplication)),
      hints, path);
}

LoadedFile read_configuration(const comm::Context& context, const std::string& path,
                              const comm::Split& split, const FileHints& hints) {
  if (const auto header = recognise(context, path, hints)) {
    return read_foreign(
        context, path, *header,
        decompose_within_memory(context, checked(summary_of(*header), hints, path), split));
  }
  const io::RunFileReader file(context, path, kApplication);
  const FileSummary summary = checked(summary_of(file), hints, path);
  LoadedFile loaded{.format = summary.format,
                    .configuration = read_links(file, summary.group, {summary.dimensions},
                                                decompose_within_memory(context, summary, split)),
                    .checksum = io::to_text(file.get("links/checksum"))};
  loaded.configuration.labels = summary.labels;
  measure_loaded(context, path, loaded);
  return loaded;
}

}  // namespace lockstep::gauge
