#include "lockstep/gauge/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gauge/backends.hpp"
#include "gauge/formats.hpp"
#include "io/input_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

using namespace std::string_view_literals;

constexpr std::array kUnsupportedSignatures{
    std::pair{"\x45\x67\x89\xab"sv, "a LIME (ILDG or SciDAC)"sv},
    std::pair{"\x00\x00\x4e\x87"sv, "a MILC"sv}, std::pair{"\x87\x4e\x00\x00"sv, "a MILC"sv}};

[[noreturn]] void refuse_format(const std::string& path, std::string_view head) {
  std::string found = head.empty() ? "is empty" : "is in no format that this version knows";
  for (const auto& [signature, name] : kUnsupportedSignatures) {
    if (head.starts_with(signature)) {
      found = fmt::format("is {} file, which this version doesn't read", name);
    }
  }
  throw InputError(fmt::format(
      "{}: {}; expected a NERSC file, which starts with BEGIN_HEADER, or a Lockstep run file", path,
      found));
}

/// The checked header of a NERSC file, or nothing for an HDF5 file.
std::optional<NerscHeader> recognise(const comm::Context& context, const std::string& path) {
  const std::string head =
      context.ranks().ask_root([&] { return io::InputFile(path).head(kLongestNerscHeader); });
  if (io::looks_like_hdf5(head)) {
    return std::nullopt;
  }
  if (!looks_like_nersc(head)) {
    refuse_format(path, head);
  }
  NerscHeader header = parse_nersc_header(head, path);
  check_nersc_length(context, path, header);
  return header;
}

comm::Decomposition make_room(const comm::Context& context, Group group, const comm::Coords& size,
                              const comm::Split& split) {
  const comm::Decomposition lattice(size, split, context.ranks());
  require_room_to_measure(context, group, lattice, 1);
  return lattice;
}

FileSummary inspect_run_file(const io::RunFileReader& file) {
  constexpr std::size_t kRowAxis = comm::kAxes + 1;
  const std::vector<std::uint64_t> shape = file.shape("links");
  if (shape.size() != kRowAxis + 3 || std::ranges::max(shape) > exec::kMaxExtent) {
    throw DamagedFile(file.path() + ": damaged: links has the wrong shape");
  }
  FileSummary summary{.format = "lockstep",
                      .group = shape[kRowAxis] == 2 ? Group::su2 : Group::su3};
  std::transform(shape.begin(), shape.begin() + comm::kAxes, summary.size.rbegin(),
                 [](std::uint64_t extent) { return static_cast<int>(extent); });
  return summary;
}

LoadedFile read_run_file(const comm::Context& context, const std::string& path,
                         const comm::Split& split) {
  const io::RunFileReader file(context, path, kApplication);
  const FileSummary summary = inspect_run_file(file);
  const comm::Decomposition lattice = make_room(context, summary.group, summary.size, split);
  LoadedFile loaded{.format = summary.format,
                    .configuration = read_links(file, summary.group, lattice),
                    .checksum = io::to_text(file.get("links/checksum"))};
  loaded.configuration.labels["SEQUENCE_NUMBER"] = std::to_string(file.whole("updates_done"));
  loaded.configuration.labels[kSeedLabel] = io::to_text(file.get("parameters/seed"));
  loaded.observables = measure(context, loaded.configuration);
  return loaded;
}

}  // namespace

Configuration read_links(const io::RunFileReader& file, Group group,
                         const comm::Decomposition& lattice) {
  Configuration configuration{.group = group, .lattice = lattice};
  configuration.links = file.read("links", configuration.block());
  return configuration;
}

FileSummary inspect(const comm::Context& context, const std::string& path) {
  if (const auto header = recognise(context, path)) {
    return {.format = "nersc", .group = header->group, .size = header->size};
  }
  return inspect_run_file(io::RunFileReader(context, path, kApplication));
}

LoadedFile read_configuration(const comm::Context& context, const std::string& path,
                              const comm::Split& split) {
  if (const auto header = recognise(context, path)) {
    return read_nersc(context, path, *header,
                      make_room(context, header->group, header->size, split));
  }
  return read_run_file(context, path, split);
}

}  // namespace lockstep::gauge
