/// Reads and writes openQCD's export format. It has the extents t, x, y and z and the plaquette's
/// mean trace; and then, for each odd site with z fastest, U(x, mu) and U(x - mu, mu) for mu = t,
/// x, y and z. All numbers are little-endian.
///
/// A site's record can so hold links of up to five ranks. A rank reads every record that may hold
/// a link of its own. It writes one contiguous segment of the file, whose links their owners send.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "comm/transport/shuffle.hpp"
#include "exec/share.hpp"
#include "gauge/formats/header.hpp"
#include "gauge/lattice/box.hpp"
#include "gauge/measure/link_stream.hpp"
#include "io/parallel/raw_file.hpp"
#include "lockstep/error.hpp"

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

/// Maps the links of the ranks' boxes to the ranks' segments of the file.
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

 private:
  comm::Decomposition lattice_;
  Coords origin_;
  Coords extent_;
  std::uint64_t links_;
  std::uint64_t segment_;
  std::uint64_t first_;
};

/// The records that may hold a rank's links, as blocks of the file's array of records. The first
/// block has those of the box and of the sites just above it. Where those sites lie around the
/// lattice's end, they have a block of their own for each axis.
std::vector<reduce::Block> records_for(const comm::Decomposition& lattice) {
  reduce::Block near;
  for (const int axis : kOpenqcdAxes) {
    const int sites_per_record = axis == kOpenqcdAxes.back() ? 2 : 1;
    const int size = lattice.global()[axis];
    const int end = std::min(lattice.origin()[axis] + lattice.extent()[axis] + 1, size);
    near.shape.push_back(size / sites_per_record);
    near.start.push_back(lattice.origin()[axis] / sites_per_record);
    near.count.push_back(exec::ceil_div(end, sites_per_record) - near.start.back());
  }
  std::vector<reduce::Block> blocks{near};
  for (std::size_t i = 0; i < kOpenqcdAxes.size(); ++i) {
    const int axis = kOpenqcdAxes[i];
    const bool wraps = lattice.cell()[axis] + 1 == lattice.grid()[axis] && near.start[i] > 0;
    reduce::Block& face = blocks.emplace_back(near);
    face.start[i] = 0;
    face.count[i] = wraps ? 1 : 0;
  }
  return blocks;
}

/// The odd site whose record is number `record` in the file.
Coords site_of_record(std::uint64_t record, const Coords& size) {
  std::uint64_t site = 2 * record;
  Coords x{};
  for (int i = kDirections - 1; i >= 0; --i) {
    const int axis = kOpenqcdAxes[i];
    x[axis] = static_cast<int>(site % size[axis]);
    site /= size[axis];
  }
  x[kOpenqcdAxes.back()] += is_odd(x) ? 0 : 1;
  return x;
}

/// Appends to the batch those links of an odd site's record that this rank owns.
void take_record(const Layout& box, const Coords& odd_site, const std::byte* record,
                 LinkBatch& batch) {
  for (int slot = 0; slot < kRecordLinks; ++slot) {
    const int mu = kOpenqcdAxes[slot / 2];
    Coords x = odd_site;
    x[mu] = (x[mu] + box.global[mu] - slot % 2) % box.global[mu];
    bool is_own = true;
    for (int axis = 0; axis < kDirections; ++axis) {
      x[axis] -= box.origin[axis];
      is_own = is_own && x[axis] >= 0 && x[axis] < box.extent[axis];
    }
    if (is_own) {
      batch.indices.push_back(exec::position(x, box.extent) * kDirections + mu);
      for (int i = slot * kOpenqcdReals; i < (slot + 1) * kOpenqcdReals; ++i) {
        batch.links.push_back(number_at<double>(record + i * sizeof(double), kOpenqcdOrder));
      }
    }
  }
}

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

void read_openqcd(const comm::Context& context, const std::string& path, const Header& header,
                  const comm::Decomposition& lattice, LinkStream& stream) {
  constexpr std::size_t kRecordBytes = sizeof(double) * kOpenqcdReals * kRecordLinks;
  const std::vector<reduce::Block> blocks = records_for(lattice);
  const Layout box = lattice.layout(0);
  LinkBatch batch;
  const auto take = [&](const io::BlockPart& part) {
    const std::size_t records = part.bytes.size() / kRecordBytes;
    for (std::size_t i = 0; i < records; ++i) {
      take_record(box, site_of_record(blocks[part.block].position(part.first + i), box.global),
                  &part.bytes[i * kRecordBytes], batch);
      if (i + 1 == records || std::ssize(batch.indices) + kRecordLinks > kBatchLinks) {
        stream.add(batch);
        batch.links.clear();
        batch.indices.clear();
      }
    }
  };
  io::stream_blocks(context.ranks(), path, header.offset, blocks, kRecordBytes, take);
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
