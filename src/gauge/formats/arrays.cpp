/// Converts between configurations and arrays of links.
#include "gauge/formats/arrays.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "gauge/group/groups.hpp"
#include "gauge/run/provenance.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

constexpr std::size_t kDirectionAxis = comm::kAxes;
constexpr std::size_t kLinkAxes = kDirectionAxis + 3;

/// Returns the links of the first few sites, as real numbers.
std::vector<double> leading_values(const comm::Context& context, io::Tensor links) {
  constexpr std::uint64_t kMaxElements = 1 << 12;
  links.shape = {std::min(links.size(), kMaxElements)};
  return links.read(context.device());
}

}  // namespace

FileSummary inspect_array(const comm::Context& context, const io::Data& data,
                          const std::string& name) {
  const io::Tensor& links = data.array("links", name);
  const std::vector<std::uint64_t>& shape = links.shape;
  const auto is_extent = [](std::uint64_t sites) { return sites > 0 && sites <= exec::kMaxExtent; };
  const bool has_axes = shape.size() == kLinkAxes && std::ranges::all_of(shape, is_extent) &&
                        shape[kDirectionAxis] == comm::kAxes &&
                        shape[kLinkAxes - 2] == shape.back();
  const std::optional<Group> group = has_axes ? group_with_colours(shape.back()) : std::nullopt;
  if (!group || !links.is_complex()) {
    throw InputError(
        fmt::format("{}: is a {} array of shape {}, and links are complex with the shape (T, Z, Y, "
                    "X, 4, N, N), for the directions x, y, z and t, and N from 1 to {}",
                    name, links.is_complex() ? "complex" : "real", links.shape_text(),
                    colours(kGroups.back())));
  }
  const std::vector<double> head = leading_values(context, links);
  FileSummary summary{
      .format = "array",
      .group = *group,
      .fingerprint = static_cast<std::uint32_t>(
          crc32_z(0, reinterpret_cast<const Bytef*>(head.data()), std::span(head).size_bytes())),
      .labels = data.texts};
  std::ranges::transform(std::span(shape).first(comm::kAxes), summary.size.rbegin(),
                         [](std::uint64_t sites) { return static_cast<int>(sites); });
  // An axis that the lattice lacks has one site, and zero matrices for its links.
  const std::size_t reals = 2 * shape.back() * shape.back();
  for (int axis = comm::kAxes - 2; axis > 0 && summary.size.at(axis) == 1; --axis) {
    if (std::ranges::any_of(std::span(head).subspan(axis * reals, reals),
                            [](double value) { return value != 0; })) {
      break;
    }
    --summary.dimensions;
  }
  return summary;
}

void copy_links(const comm::Context& context, const io::Data& data, Configuration& configuration) {
  context.ranks().together([&] {
    configuration.links =
        data.arrays.at("links").read<double>(context.device(), configuration.block());
  });
}

io::Data data_of(const std::shared_ptr<const Configuration>& configuration) {
  reduce::Block block = configuration->block();
  for (std::vector<std::uint64_t>* axes : {&block.shape, &block.start, &block.count}) {
    axes->pop_back();  // A complex number is one element.
  }
  const io::Tensor links{.element = io::Element::complex128,
                         .values = configuration->links.data(),
                         .owner = configuration};
  return {kConfigurationKind,
          {{"links", links.as_part(block)}},
          with_geometry(configuration->labels, configuration->geometry)};
}

}  // namespace lockstep::gauge
