/// Values on a rank's part of a lattice, in device memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "lockstep/comm/field_view.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::comm {

/// How a field stores one site. A halo exchange needs to know nothing else about the field's type.
struct SiteFormat {
  int word_bytes;
  int words;  ///< The number of `Word`s in each component.
  int components;
};

/// Owns `Components` values at each site of a rank's box and halo. The values start as zeros.
/// Kernels reach them through `view()`.
template <class Value, int Components = 1>
class Field {
 public:
  using View = FieldView<Value, Components>;
  static constexpr SiteFormat kFormat{View::kWordBytes, View::kWordsPerValue, Components};
  static constexpr std::size_t kSiteBytes = sizeof(Value) * Components;

  Field(exec::Device& device, const Layout& layout)
      : device_(&device), layout_(layout), bytes_(device, layout.places * kSiteBytes) {}

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] View view() const { return View(data()); }
  [[nodiscard]] void* data() const { return bytes_.data(); }

  /// Sets each owned value to `source(index)`. The component runs fastest in `index`, followed by
  /// the owned sites' x, y, z and t. The halo is set to zero. Several host threads call `source`.
  template <class Source>
  void upload(const Source& source) {
    std::vector<std::byte> host;
    each_piece([&](const Piece& piece) {
      host.assign(piece.bytes.size(), {});
      each_value(piece, [&](Site site, int component, std::int64_t index) {
        View(host.data()).store(site, component, source(index));
      });
      exec::upload(*device_, piece.bytes, host.data());
    });
  }

  /// Calls `sink(index, value)` for each owned value, from several host threads.
  template <class Sink>
  void download(const Sink& sink) const {
    std::vector<std::byte> host;
    each_piece([&](const Piece& piece) {
      exec::download(*device_, piece.bytes, host);
      each_value(piece, [&](Site site, int component, std::int64_t index) {
        sink(index, View(host.data()).load(site, component));
      });
    });
  }

 private:
  /// Some time slices, which begin a group of sites, and their memory.
  struct Piece {
    int first_slice;
    int owned_slices;
    std::span<std::byte> bytes;
  };

  /// The host holds one piece at a time, of about `kPieceBytes` or else of as few slices as can be.
  template <class Visit>
  void each_piece(const Visit& visit) const {
    constexpr std::size_t kPieceBytes = std::size_t{1} << 25;
    const std::size_t slice_bytes = layout_.stride[kTime] * kSiteBytes;
    const int unit = kSitesPerGroup / std::gcd(layout_.stride[kTime], kSitesPerGroup);
    const int slices = unit * std::max(1, static_cast<int>(kPieceBytes / (unit * slice_bytes)));
    for (int first = 0; first <= layout_.last[kTime]; first += slices) {
      const std::span<std::byte> rest = bytes_.span().subspan(first * slice_bytes);
      visit(Piece{first, std::clamp(layout_.extent[kTime] - first, 0, slices),
                  rest.first(std::min(rest.size(), slices * slice_bytes))});
    }
  }

  /// Visits a piece's owned values, with their sites counted from the piece's start.
  template <class Visit>
  void each_value(const Piece& piece, const Visit& visit) const {
    exec::Region region = layout_.owned();
    region.extent[kTime] = piece.owned_slices;
    const std::int64_t before =
        exec::volume(layout_.extent) / layout_.extent[kTime] * piece.first_slice;
    exec::parallel_for(*device_, exec::row_count(region), [&](auto begin, auto end) {
      std::int64_t index = (before + begin * region.extent[0]) * Components;
      exec::visit_rows(region, begin, end, [&](const Coords& x) {
        for (int component = 0; component < Components; ++component) {
          visit(layout_.site(x), component, index++);
        }
      });
    });
  }

  exec::Device* device_;
  Layout layout_;
  exec::Buffer<std::byte> bytes_;
};

}  // namespace lockstep::comm
