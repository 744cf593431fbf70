/// Measures the Polyakov loop, for one back end.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <memory>
#include <vector>

#include "gauge/group/matrix.hpp"
#include "gauge/lattice/links.hpp"
#include "gauge/simd/launch.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::gauge {

/// Multiplies this rank's time links onto the product so far, one at a time, so that the rounding
/// doesn't depend on where time is split. The last rank in time gives the trace.
template <class M, class Source>
struct PolyakovTerms {
  static constexpr exec::Shape kShape{};
  Layout layout;
  Links<M, Source> u;
  M* products;
  int first_z;  ///< The layer at which the launch's region begins.

  LOCKSTEP_HD std::array<double, 2> operator()(Coords x, int /*lane*/) const {
    x[2] += first_z;
    M& stored = products[exec::position(x, layout.extent)];
    M product = layout.origin[kTime] == 0 ? identity_of<M>() : stored;
    for (int& t = x[kTime]; t < layout.extent[kTime]; ++t) {
      product = product * u(layout.site(x), kTime);
    }
    if (layout.origin[kTime] + layout.extent[kTime] < layout.global[kTime]) {
      stored = product;
      return {};
    }
    const Complex<double> loop = trace(to_matrix(product));
    return {loop.re, loop.im};
  }
};

/// Computes the loop across the ranks, by passing the partial products forward in time. A large box
/// passes them in several slabs, so that the ranks along time work on different slabs at once.
template <class Launcher, class M>
class PolyakovLoop {
 public:
  PolyakovLoop(const comm::Context& context, const comm::Decomposition& lattice)
      : device_(&context.device()),
        space_{lattice.extent()[0], lattice.extent()[1], lattice.extent()[2], 1},
        slabs_(slab_count(lattice)),
        products_(*device_, exec::volume(space_)),
        event_(device_->make_event()),
        sums_(context, 2) {
    for (int slab = 0; lattice.grid()[kTime] > 1 && slab <= slabs_; ++slab) {
      exchanges_.push_back(
          context.transport().connect(message(lattice, +1, slab - 1), message(lattice, -1, slab)));
    }
  }

  /// The mean over space of the loop's trace, divided by N.
  template <class Source>
  std::complex<double> mean(const Layout& layout, Links<M, Source> u) {
    begin(layout, u);
    return finish(layout);
  }

  /// These two are the halves of `mean`. The first only queues work, unless time is split.
  template <class Source>
  void begin(const Layout& layout, Links<M, Source> u) {
    for (int slab = 0; slab < slabs_; ++slab) {
      exchange(slab);
      exec::Region region{.extent = space_};
      region.extent[2] = layer(slab + 1) - layer(slab);
      sum_sites(Launcher{device_}, sums_, 0, region,
                PolyakovTerms<M, Source>{layout, u, products_.data(), layer(slab)});
    }
    exchange(slabs_);
    sums_.begin_take(2);
  }

  std::complex<double> finish(const Layout& layout) {
    std::array<double, 2> totals{};
    sums_.finish_take(totals);
    const double lines = static_cast<double>(exec::volume(layout.global)) / layout.global[kTime];
    return {totals[0] / (M::kColours * lines), totals[1] / (M::kColours * lines)};
  }

 private:
  static int slab_count(const comm::Decomposition& lattice) {
    constexpr int kSlabs = 4;
    const Coords& grid = lattice.grid();
    const bool is_large =
        exec::volume(lattice.global()) / exec::volume(grid) >= lattice.split().overlap_sites;
    return grid[kTime] > 1 && is_large ? std::min(kSlabs, lattice.global()[2] / grid[2]) : 1;
  }

  /// The z at which a slab begins.
  [[nodiscard]] int layer(int slab) const { return space_[2] * slab / slabs_; }

  /// Returns the message of a slab's products, for the rank that is `step` away in time. There is
  /// none if that rank or that slab doesn't exist.
  [[nodiscard]] comm::MessageList message(const comm::Decomposition& lattice, int step,
                                          int slab) const {
    Coords cell = lattice.cell();
    cell[kTime] += step;
    if (cell[kTime] < 0 || cell[kTime] == lattice.grid()[kTime] || slab < 0 || slab == slabs_) {
      return {};
    }
    const std::size_t lines = static_cast<std::size_t>(space_[0]) * space_[1];
    return {products_.data() + lines * layer(slab),
            {{lattice.rank_of(cell), 0, lines * (layer(slab + 1) - layer(slab)) * sizeof(M)}}};
  }

  /// Passes on the slab before this one, and receives this one.
  void exchange(int slab) const {
    if (!exchanges_.empty()) {
      event_->record(exec::Stream::compute);
      event_->hold(exec::Stream::transfer);
      exchanges_[slab]->start();
      exchanges_[slab]->finish();
      event_->record(exec::Stream::transfer);
      event_->hold(exec::Stream::compute);
    }
  }

  exec::Device* device_;
  Coords space_;
  int slabs_;
  exec::Buffer<M> products_;
  std::unique_ptr<exec::Event> event_;
  std::vector<std::unique_ptr<comm::PersistentExchange>>
      exchanges_;  ///< Empty unless time is split.
  reduce::Sums sums_;
};

}  // namespace lockstep::gauge
