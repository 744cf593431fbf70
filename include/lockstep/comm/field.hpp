/// Values on a rank's part of a lattice, in device memory.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "lockstep/comm/field_view.hpp"
#include "lockstep/error.hpp"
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

  /// Throws an `InputError` if a field of 16-byte words would take over 64 GiB of a GPU.
  Field(exec::Device& device, const Layout& layout)
      : device_(&device), layout_(layout), bytes_(device, checked_bytes(device, layout)) {}

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] View view() const { return View(data()); }
  [[nodiscard]] void* data() const { return bytes_.data(); }

  /// Sets each owned value to `source(index)`. The component runs fastest in `index`, followed by
  /// the owned sites' x, y, z and t. The halo is set to zero. Several host threads call `source`.
  template <class Source>
  void upload(const Source& source) {
    auto host = exec::host_vector<std::byte>(*device_, bytes_.size());
    each_value([&](Site site, int component, std::int64_t index) {
      View(host.data()).store(site, component, source(index));
    });
    bytes_.upload(host);
  }

  /// Calls `sink(index, value)` for each owned value, from several host threads.
  template <class Sink>
  void download(const Sink& sink) const {
    std::vector<std::byte> host = bytes_.download();
    each_value([&](Site site, int component, std::int64_t index) {
      sink(index, View(host.data()).load(site, component));
    });
  }

 private:
  static std::size_t checked_bytes(const exec::Device& device, const Layout& layout) {
    const std::size_t bytes = layout.places * kSiteBytes;
    if (detail::FieldWords::kHasNarrowIndex<View> && device.backend() == exec::Backend::cuda &&
        bytes / View::kWordBytes > std::numeric_limits<std::uint32_t>::max()) {
      throw InputError("a field would take " + std::to_string(bytes >> 30) +
                       " GiB of one GPU, and the limit is 64; use more ranks");
    }
    return bytes;
  }

  template <class Visit>
  void each_value(const Visit& visit) const {
    const exec::Region region = layout_.owned();
    exec::parallel_for(*device_, exec::row_count(region), [&](auto begin, auto end) {
      std::int64_t index = begin * region.extent[0] * Components;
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
