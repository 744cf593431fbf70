/// Measures the Polyakov loop, for one back end.
#pragma once

#include <array>
#include <complex>
#include <memory>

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

  LOCKSTEP_HD std::array<double, 2> operator()(Coords x, int /*lane*/) const {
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

/// Computes the loop across the ranks, by passing the partial products forward in time.
template <class Launcher, class M>
class PolyakovLoop {
 public:
  PolyakovLoop(const comm::Context& context, const comm::Decomposition& lattice)
      : device_(&context.device()),
        is_split_(lattice.grid()[kTime] > 1),
        space_{.extent = {lattice.extent()[0], lattice.extent()[1], lattice.extent()[2], 1}},
        products_(*device_, exec::volume(space_.extent)),
        from_earlier_(context.transport().connect({}, message_to_neighbour(lattice, -1))),
        to_later_(context.transport().connect(message_to_neighbour(lattice, +1), {})),
        sums_(context, 2) {}

  /// The mean over space of the loop's trace, divided by N.
  template <class Source>
  std::complex<double> mean(const Layout& layout, Links<M, Source> u) {
    begin(layout, u);
    return finish(layout);
  }

  /// These two are the halves of `mean`. The first only queues work, unless time is split.
  template <class Source>
  void begin(const Layout& layout, Links<M, Source> u) {
    exchange(*from_earlier_);
    sum_sites(Launcher{device_}, sums_, 0, space_,
              PolyakovTerms<M, Source>{layout, u, products_.data()});
    exchange(*to_later_);
    sums_.begin_take(2);
  }

  std::complex<double> finish(const Layout& layout) {
    std::array<double, 2> totals{};
    sums_.finish_take(totals);
    const double lines = static_cast<double>(exec::volume(layout.global)) / layout.global[kTime];
    return {totals[0] / (M::kColours * lines), totals[1] / (M::kColours * lines)};
  }

 private:
  [[nodiscard]] comm::MessageList message_to_neighbour(const comm::Decomposition& lattice,
                                                       int step) const {
    Coords cell = lattice.cell();
    cell[kTime] += step;
    comm::MessageList result{products_.data(), {}};
    if (cell[kTime] >= 0 && cell[kTime] < lattice.grid()[kTime]) {
      result.messages.push_back({lattice.rank_of(cell), 0, products_.size() * sizeof(M)});
    }
    return result;
  }

  void exchange(comm::PersistentExchange& channel) const {
    if (is_split_) {
      device_->synchronize(exec::Stream::compute);
      channel.start();
      channel.finish();
      device_->synchronize(exec::Stream::transfer);
    }
  }

  exec::Device* device_;
  bool is_split_;
  exec::Region space_;
  exec::Buffer<M> products_;
  std::unique_ptr<comm::PersistentExchange> from_earlier_;
  std::unique_ptr<comm::PersistentExchange> to_later_;
  reduce::Sums sums_;
};

}  // namespace lockstep::gauge
