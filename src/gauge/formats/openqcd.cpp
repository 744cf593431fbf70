/// Reads and writes openQCD's export format. It has the extents t, x, y and z and the plaquette's
/// mean trace; and then, for each odd site with z fastest, U(x, mu) and U(x - mu, mu) for mu = t,
/// x, y and z. All numbers are little-endian.
///
/// A site's record can so hold links of up to five ranks. Each rank reads or writes one contiguous
/// segment of the file, and the links travel between that rank and their owners.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "comm/transport/shuffle.hpp"
#include "exec/share.hpp"
#include "gauge/formats/header.hpp"
#include "gauge/lattice/box.hpp"
#include "io/parallel/raw_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/buffer.hpp"

namespace lockstep::gauge {
namespace {

constexpr std::endian kOpenqcdOrder = std::endian::little;
constexpr std::array kOpenqcdAxes{kTime, 0, 1, 2};  ///< The file's axes, slowest first.
constexpr std::size_t kOpenqcdPlaquette = 16;
constexpr std::size_t kOpenqcdData = 24;
constexpr int kOpenqcdColours = 3;
constexpr int kOpenqcdReals = 2 * kOpenqcdColours * kOpenqcdColours;
constexpr int kRecordLinks = 2 * kDirections;

bool is_odd(const Coords& x) { return (x[0] + x[1] + x[2] + x[3]) % 2 != 0; }

/// Maps links between the ranks' segments of the file and the ranks' boxes.
class OpenqcdLayout {
 public:
  OpenqcdLayout(const comm::Communicator& ranks, const comm::Decomposition& lattice)
      : lattice_(lattice),
        origin_(lattice.origin()),
        extent_(lattice.extent()),
        links_(exec::volume(lattice.global()) * kDirections),
        segment_(exec::ceil_div<std::uint64_t>(links_, ranks.size())),
        first_(std::min(links_, segment_ * ranks.rank())) {}

  /// This rank's segment of the file.
  [[nodiscard]] reduce::Block block() const {
    return {{links_}, {first_}, {std::min(segment_, links_ - first_)}};
  }

  /// The position in the file of a link of this rank's box.
  [[nodiscard]] comm::Destination in_file(std::uint64_t link) const {
    const auto mu = static_cast<int>(link % kDirections);
    const Coords& size = lattice_.global();
    std::uint64_t site = link / kDirections;
    Coords x{};
    for (int axis = 0; axis < kDirections; ++axis) {
      x[axis] = origin_[axis] + static_cast<int>(site % extent_[axis]);
      site /= extent_[axis];
    }
    const bool is_behind = !is_odd(x);
    x[mu] = (x[mu] + (is_behind ? 1 : 0)) % size[mu];
    for (const int axis : kOpenqcdAxes) {
      site = site * size[axis] + x[axis];
    }
    const int slot = 2 * ((mu + 1) % kDirections) + (is_behind ? 1 : 0);
    const std::uint64_t position = site / 2 * kRecordLinks + slot;
    return {static_cast<int>(position / segment_), position % segment_};
  }

  /// The position in its owner's box of a link of this rank's segment.
  [[nodiscard]] comm::Destination in_box(std::uint64_t link) const {
    const Coords& size = lattice_.global();
    const std::uint64_t position = first_ + link;
    const int mu = kOpenqcdAxes[position % kRecordLinks / 2];
    std::uint64_t site = position / kRecordLinks * 2;
    Coords x{};
    for (int i = kDirections - 1; i >= 0; --i) {
      const int axis = kOpenqcdAxes[i];
      x[axis] = static_cast<int>(site % size[axis]);
      site /= size[axis];
    }
    x[kOpenqcdAxes.back()] += is_odd(x) ? 0 : 1;
    x[mu] = (x[mu] + size[mu] - static_cast<int>(position % 2)) % size[mu];

    Coords cell{};
    Coords extent{};
    for (int axis = 0; axis < kDirections; ++axis) {
      cell[axis] = lattice_.owner(axis, x[axis]);
      const int start = lattice_.start(axis, cell[axis]);
      extent[axis] = lattice_.start(axis, cell[axis] + 1) - start;
      x[axis] -= start;
    }
    return {lattice_.rank_of(cell),
            static_cast<std::uint64_t>(exec::position(x, extent) * kDirections + mu)};
  }

 private:
  comm::Decomposition lattice_;
  Coords origin_;
  Coords extent_;
  std::uint64_t links_;
  std::uint64_t segment_;
  std::uint64_t first_;
};

void reorder_openqcd(std::vector<double>& numbers) {
  std::ranges::transform(numbers, numbers.begin(),
                         [](double n) { return reordered(n, kOpenqcdOrder); });
}

Header openqcd_header(std::string_view head) {
  Header header{
      .format = "openqcd",
      .encoding = {.order = kOpenqcdOrder},
      .offset = kOpenqcdData,
      .plaquette = number_at<double>(&head[kOpenqcdPlaquette], kOpenqcdOrder) / kOpenqcdColours};
  for (std::size_t i = 0; i < kOpenqcdAxes.size(); ++i) {
    header.encoding.size[kOpenqcdAxes[i]] = number_at<int>(&head[4 * i], kOpenqcdOrder);
  }
  return header;
}

}  // namespace

bool looks_like_openqcd(std::string_view head) {
  if (head.size() < kOpenqcdData) {
    return false;
  }
  const Coords size = openqcd_header(head).encoding.size;
  return std::ranges::min(size) >= 1 && std::ranges::max(size) <= exec::kMaxExtent;
}

Header parse_openqcd(std::string_view head, const std::string& path) {
  Header header = openqcd_header(head);
  if (std::ranges::any_of(header.encoding.size, [](int extent) { return extent % 2 != 0; })) {
    throw InputError(
        fmt::format("{}: starts like an openQCD file of size {}, but those have even extents", path,
                    comm::to_string(header.encoding.size)));
  }
  header.warnings = {path + ": openQCD files have no checksum, so only the plaquette is verified"};
  return header;
}

Configuration read_openqcd(const comm::Context& context, const std::string& path,
                           const Header& header, const comm::Decomposition& lattice) {
  const OpenqcdLayout layout(context.ranks(), lattice);
  auto segment = exec::host_vector<double>(context.device(), layout.block().size() * kOpenqcdReals);
  io::read_block(context.ranks(), path, header.offset, layout.block(),
                 std::as_writable_bytes(std::span(segment)));
  reorder_openqcd(segment);
  return {Group::su3, lattice,
          comm::permute(context.ranks(), std::move(segment), kOpenqcdReals,
                        [&](std::uint64_t link) { return layout.in_box(link); })};
}

void write_openqcd(const comm::Context& context, const std::string& path,
                   const Configuration& configuration, double plaquette) {
  const OpenqcdLayout layout(context.ranks(), configuration.lattice);
  std::vector<double> segment =
      comm::permute(context.ranks(), configuration.links, kOpenqcdReals,
                    [&](std::uint64_t link) { return layout.in_file(link); });
  reorder_openqcd(segment);
  std::string header;
  for (const int axis : kOpenqcdAxes) {
    header += bytes_of(configuration.lattice.global()[axis], kOpenqcdOrder);
  }
  header += bytes_of(kOpenqcdColours * plaquette, kOpenqcdOrder);
  io::write_blocks(context.ranks(), path, header, layout.block(),
                   std::as_bytes(std::span(segment)));
}

}  // namespace lockstep::gauge
