/// Recognises, reads and verifies a configuration.
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "gauge/formats/arrays.hpp"
#include "gauge/formats/file_geometry.hpp"
#include "gauge/formats/payload.hpp"
#include "gauge/formats/run_files.hpp"
#include "gauge/formats/verify.hpp"
#include "gauge/group/groups.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/storage.hpp"
#include "gauge/measure/link_stream.hpp"
#include "gauge/run/provenance.hpp"
#include "io/files/input_file.hpp"
#include "io/hdf5/array_stream.hpp"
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

/// Whether the links stay on the host. If they don't, their digest is taken as they pass.
enum class HostLinks : std::uint8_t { kept, dropped };

/// A configuration that has no links yet. Throws an `InputError` if there is no memory to read it.
Configuration empty_configuration(const comm::Context& context, const FileSummary& file,
                                  const comm::Split& split, HostLinks host_links) {
  const comm::Decomposition lattice(file.size, split, context.ranks());
  require_memory_to_measure(context, file.group, lattice, host_links == HostLinks::kept ? 1 : 0);
  return {.group = file.group,
          .lattice = lattice,
          .labels = file.labels,
          .geometry = {file.dimensions}};
}

std::string describe_deviation(const std::string& path, const Observables& found) {
  return fmt::format("{}: a link is {:.2g} away from unitary", path, found.unitarity_deviation);
}

/// Gives the file the first of its possible geometries that `fits`, or else the likeliest, and
/// measures it in that one.
void measure_loaded(const std::string& path, LinkStream& stream, const FileHints& hints,
                    LoadedFile& file, Boundary in_header = Boundary::periodic,
                    const std::function<bool()>& fits = {}) {
  std::vector<Geometry> geometries = possible_geometries({&path, &stream, &hints, in_header}, file);
  if (geometries.size() > 1) {
    geometries.push_back(geometries.front());
  }
  for (const Geometry& geometry : geometries) {
    file.configuration.geometry = geometry;
    file.observables = stream.observables(geometry);
    if (!std::isfinite(file.observables.unitarity_deviation)) {
      throw DamagedFile(path + ": a link holds NaN, infinity or an absurdly large number");
    }
    if (geometries.size() == 1 || fits()) {
      break;
    }
  }
}

/// Decodes consecutive sites of this rank, from number `first` on, and adds them to the stream.
void decode_sites(const comm::Context& context, const Encoding& encoding, std::uint64_t first,
                  std::span<const std::byte> bytes, LinkStream& stream) {
  const std::int64_t count = std::ssize(bytes) / encoding.link_bytes();
  stream.add_range(
      static_cast<std::int64_t>(first) * kDirections, count,
      [&](std::int64_t offset, std::span<double> links) {
        const std::int64_t size = std::min(kBatchLinks, count - offset);
        decode_links(context.device(), encoding,
                     bytes.subspan(offset * encoding.link_bytes(), size * encoding.link_bytes()),
                     links);
      });
}

void read_payload(const comm::Context& context, const std::string& path, const Header& header,
                  const comm::Decomposition& lattice, LinkStream& stream) {
  const Encoding& encoding = header.encoding;
  PayloadChecksum checksum(context, encoding, header.checksum_kind, lattice);
  io::stream_blocks(context.ranks(), path, header.offset, std::array{site_block(lattice)},
                    encoding.site_bytes(), [&](const io::BlockPart& part) {
                      checksum.add(part.first, part.bytes);
                      decode_sites(context, encoding, part.first, part.bytes, stream);
                    });
  for (const std::string& stated : header.checksums) {
    if (const std::string found = checksum.text(); found != stated) {
      throw DamagedFile(fmt::format("{}: wrong checksum: the file says {}, and the data give {}",
                                    path, stated, found));
    }
  }
}

void verify_mean(const std::string& path, std::string_view name, std::optional<double> stated,
                 double found, double tolerance, std::string_view advice = {}) {
  if (stated && !(std::abs(*stated - found) <= tolerance)) {
    throw DamagedFile(
        fmt::format("{}: wrong {}: the header says {:.12g}, and the links give {:.12g}{}", path,
                    name, *stated, found, advice));
  }
}

reduce::Digest digest_of(const Observables& observables) {
  return reduce::Digest::of(
      "observables",
      std::array{observables.plaquette, observables.rectangle, observables.link_trace,
                 observables.polyakov.real(), observables.polyakov.imag()});
}

/// The digest means something only if the links are dropped, as for `read_run_file`.
VerifiedFile read_foreign(const comm::Context& context, const std::string& path,
                          const Header& header, const FileHints& hints, Configuration empty,
                          HostLinks host_links) {
  const bool is_openqcd = header.format == "openqcd";
  const bool is_bare = header.format == "lime";
  LoadedFile file{.format = header.format,
                  .configuration = std::move(empty),
                  .checksum = header.checksums.empty() ? "" : header.checksums.front(),
                  .warnings = header.warnings};
  Configuration& configuration = file.configuration;
  if (host_links == HostLinks::kept) {
    configuration.links = exec::host_vector<double>(context.device(), configuration.block().size());
  }
  LinkStream stream(context, configuration.group, configuration.lattice,
                    {.digests = host_links == HostLinks::dropped,
                     .checks_group = is_bare,
                     .copy = configuration.links});
  (is_openqcd ? read_openqcd : read_payload)(context, path, header, configuration.lattice, stream);
  const Observables& found = file.observables;
  const auto as_stated = [&] {
    return is_openqcd ? openqcd_plaquette(theory_of(configuration), found.plaquette)
                      : found.plaquette;
  };
  const double tolerance = is_openqcd ? kOpenqcdTolerance : kPlaquetteTolerance;
  const auto fits = [&] {
    return std::abs(header.plaquette.value_or(as_stated()) - as_stated()) <= tolerance;
  };
  measure_loaded(path, stream, hints, file, header.boundary, fits);
  if (!fits()) {
    // A header's plaquette may be that of a code which knows nothing of twists and fixed ends.
    Theory plain = theory_of(configuration);
    plain.geometry.twist = {};
    plain.geometry = is_openqcd ? plain.geometry : plain_geometry(plain.geometry);
    const double plaquette = stream.observables(plain.geometry).plaquette;
    verify_mean(
        path, "plaquette", header.plaquette, openqcd_plaquette(plain, plaquette), tolerance,
        is_openqcd
            ? ". It is a damaged openQCD file, or one with Schroedinger-functional "
              "boundaries whose angles --eta, --nu or --background must give, or DDalphaAMG's, "
              "which has the same header and is not supported"
            : "");
  }
  verify_mean(path, "link trace", header.link_trace, found.link_trace, kLinkTraceTolerance);
  if (is_bare) {
    stream.require_group_elements(configuration.geometry,
                                  path + ": damaged, or not of this --size and --group");
  } else if (found.unitarity_deviation > kGroupTolerance) {
    const std::string finding = describe_deviation(path, found);
    if (file.checksum.empty() && found.unitarity_deviation > kDamagedDeviation) {
      throw DamagedFile(finding + ", and no checksum vouches for it: the file is damaged");
    }
    file.warnings.push_back(finding);
  }
  const reduce::Digest digest = stream.digest() + digest_of(found);
  return {std::move(file), digest};
}

/// Adds a run file's links to a stream that takes their digest.
void stream_links(const comm::Context& context, const io::ArrayStream& array, Group group,
                  LinkStream& stream) {
  const Encoding native{.group = group, .order = std::endian::native};
  array.read([&](const io::BlockPart& part) {
    decode_sites(context, native, part.first * sizeof(double) / native.site_bytes(), part.bytes,
                 stream);
  });
  array.verify(stream.digest());
}

VerifiedFile read_run_file(const comm::Context& context, const io::RunFileReader& reader,
                           const FileHints& hints, Configuration empty, HostLinks host_links) {
  LoadedFile file{.format = "lockstep",
                  .configuration = std::move(empty),
                  .checksum = io::to_text(reader.get("links/checksum"))};
  Configuration& configuration = file.configuration;
  std::optional<io::ArrayStream> array;
  if (host_links == HostLinks::kept) {
    configuration.links = reader.read("links", configuration.block());
  } else {
    array.emplace(context.ranks(), reader.path(), "links", configuration.block());
  }
  LinkStream stream(context, configuration.group, configuration.lattice,
                    {.digests = array.has_value()});
  if (array) {
    stream_links(context, *array, configuration.group, stream);
    file.checksum = stream.digest().hex();
  } else {
    context.ranks().together([&] { stream.add_range(0, configuration.links); });
  }
  measure_loaded(reader.path(), stream, hints, file);
  const reduce::Digest digest = stream.digest() + digest_of(file.observables);
  return {std::move(file), digest};
}

VerifiedFile read_array(const comm::Context& context, const io::Data& data, const std::string& name,
                        const FileHints& hints, Configuration empty) {
  LoadedFile file{.format = "array", .configuration = std::move(empty)};
  Configuration& configuration = file.configuration;
  copy_links(context, data, configuration);
  LinkStream stream(context, configuration.group, configuration.lattice, {.digests = true});
  context.ranks().together([&] { stream.add_range(0, configuration.links); });
  measure_loaded(name, stream, hints, file);
  if (file.observables.unitarity_deviation > kGroupTolerance) {
    file.warnings.push_back(describe_deviation(name, file.observables));
  }
  const reduce::Digest digest = stream.digest() + digest_of(file.observables);
  return {std::move(file), digest};
}

VerifiedFile read_any(const comm::Context& context, const std::string& path,
                      const comm::Split& split, const FileHints& hints, HostLinks host_links) {
  const io::Data* data = io::in_memory(context.ranks(), path);
  const auto empty = [&](const FileSummary& file) {
    return empty_configuration(context, checked(file, hints, path), split,
                               data != nullptr ? HostLinks::kept : host_links);
  };
  if (data != nullptr) {
    return read_array(context, *data, path, hints, empty(inspect_array(context, *data, path)));
  }
  if (const auto header = recognise(context, path, hints)) {
    return read_foreign(context, path, *header, hints, empty(summary_of(*header)), host_links);
  }
  const io::RunFileReader reader(context, path, kApplication);
  return read_run_file(context, reader, hints, empty(summary_of(reader)), host_links);
}

}  // namespace

Configuration read_links(const io::RunFileReader& file, Group group, const Geometry& geometry,
                         const comm::Decomposition& lattice) {
  Configuration configuration{.group = group, .lattice = lattice, .geometry = geometry};
  configuration.links = file.read("links", configuration.block());
  return configuration;
}

reduce::Digest LoadedFile::digest(const comm::Context& context) const {
  return configuration.digest(context) + digest_of(observables);
}

FileSummary inspect(const comm::Context& context, const std::string& path, const FileHints& hints) {
  if (const io::Data* data = io::in_memory(context.ranks(), path)) {
    return checked(inspect_array(context, *data, path), hints, path);
  }
  const auto header = recognise(context, path, hints);
  return checked(
      header ? summary_of(*header) : summary_of(io::RunFileReader(context, path, kApplication)),
      hints, path);
}

LoadedFile read_configuration(const comm::Context& context, const std::string& path,
                              const comm::Split& split, const FileHints& hints) {
  return read_any(context, path, split, hints, HostLinks::kept).file;
}

VerifiedFile verify_file(const comm::Context& context, const std::string& path,
                         const comm::Split& split, const FileHints& hints) {
  return read_any(context, path, split, hints, HostLinks::dropped);
}

}  // namespace lockstep::gauge
