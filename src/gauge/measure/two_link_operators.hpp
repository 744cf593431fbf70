/// The two-link operators of the multilevel method (Luscher and Weisz, hep-lat/0108014).
///
/// Time is cut into slabs. With L(x) the product of a slab's time links above x, the operator at
/// distance R is conj(L(x)) (x) L(x + R), a matrix of N^2 rows. Given the spatial links between the
/// slabs, those of different slabs are independent. So each is averaged by itself, and the trace of
/// the product of their means is the Polyakov loops' correlator.
#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "exec/share.hpp"
#include "gauge/measure/loop_kernels.hpp"
#include "gauge/simd/launch.hpp"

namespace lockstep::gauge {

/// The lines of time links that start in a rank's box. Line number i is lane i % 3, for pairs along
/// that axis, of site i / 3 among the first slices of the slabs.
struct SlabLines {
  Box box;
  int slab;
  int colours;

  [[nodiscard]] LOCKSTEP_HD int first_slice() const {
    return (slab - box.origin[kTime] % slab) % slab;
  }
  [[nodiscard]] int slabs() const {
    return exec::ceil_div(box.extent[kTime] - first_slice() + slab, slab) - 1;
  }
  [[nodiscard]] LOCKSTEP_HD std::int64_t in_slab() const {
    return std::int64_t{kSpatialDirections} * box.extent[0] * box.extent[1] * box.extent[2];
  }
  [[nodiscard]] LOCKSTEP_HD int matrix_size() const { return colours * colours; }
  [[nodiscard]] LOCKSTEP_HD int operator_size() const { return matrix_size() * matrix_size(); }

  [[nodiscard]] LOCKSTEP_HD Coords site(std::int64_t line) const {
    Coords x{};
    line /= kSpatialDirections;
    for (int axis = 0; axis < kTime; ++axis) {
      x[axis] = static_cast<int>(line % box.extent[axis]);
      line /= box.extent[axis];
    }
    x[kTime] = first_slice() + static_cast<int>(line) * slab;
    return x;
  }
};

/// Copies each line's matrix out of a field.
template <class Group>
struct GatherLines {
  SlabLines lines;
  Links<Group> field;
  Complex<double>* matrices;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const auto m =
        to_matrix(field(lines.box.site(lines.site(i)), static_cast<int>(i % kSpatialDirections)));
    std::memcpy(matrices + i * lines.matrix_size(), &m, sizeof m);
  }
};

/// Adds one entry of each operator. The kernel is bound by reading and writing the sums.
struct AddTwoLinks {
  int colours;
  bool is_first;
  const Complex<double>* near;
  const Complex<double>* far;
  Complex<double>* sums;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const int n = colours;
    const int size = n * n;
    const int entries = size * size;
    const std::int64_t first = i / entries * size;
    const auto entry = static_cast<int>(i - first * size);
    const int row = entry / size;
    const int column = entry % size;
    const int in_near = row / n * n + column / n;
    const int in_far = row % n * n + column % n;
    sums[i] = mul_add(conj(near[first + in_near]), far[first + in_far],
                      is_first ? Complex<double>{} : sums[i]);
  }
};

/// Computes one entry of each line's product so far, times the next slab's mean. A null product is
/// the identity.
struct MultiplyTwoLinks {
  std::int64_t size;
  double weight;
  const Complex<double>* products;
  const Complex<double>* sums;
  Complex<double>* results;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const std::int64_t row = i / size * size;
    const std::int64_t column = i / (size * size) * (size * size) + (i - row);
    Complex<double> sum = products == nullptr ? sums[i] : Complex<double>{};
    for (std::int64_t k = 0; products != nullptr && k < size; ++k) {
      sum = mul_add(products[row + k], sums[column + k * size], sum);
    }
    results[i] = weight * sum;
  }
};

/// The real part of each product's trace, with the factor of a twist between its two loops.
struct TwoLinkTraces {
  static constexpr exec::Shape kShape{.lanes = kSpatialDirections, .tile_sites = 32};
  SlabLines lines;
  int distance;
  const Complex<double>* products;

  LOCKSTEP_HD std::array<double, 1> operator()(const Coords& x, int mu) const {
    const Box& box = lines.box;
    const Complex<double>* product =
        products +
        (exec::position(x, box.extent) * kSpatialDirections + mu) * lines.operator_size();
    Complex<double> sum{};
    for (std::ptrdiff_t k = 0; box.has_axis(mu) && k < lines.matrix_size(); ++k) {
      sum = sum + product[k * (lines.matrix_size() + 1)];
    }
    Coords reach{};
    reach[mu] = distance;
    const int k = enclosed_twist(box, x, reach, kTime, box.global[kTime], lines.colours);
    return {(box.centre[k] * sum).re};
  }
};

/// The sums of the operators, for each distance from 1. Every rank makes every call.
template <class Launcher>
class TwoLinkOperators {
 public:
  TwoLinkOperators(const comm::Context& context, const comm::Decomposition& lattice,
                   const SlabLines& lines, int distances)
      : launcher_{&context.device()},
        lines_(lines),
        near_(context.device(), line_count() * lines.matrix_size()),
        far_(context.device(), near_.size()),
        product_(context.device(), lines.in_slab() * lines.operator_size()),
        spare_(context.device(), product_.size()),
        traces_(context, distances) {
    for (int i = 0; i < distances; ++i) {
      sums_.emplace_back(context.device(), line_count() * lines.operator_size());
    }
    const auto message = [&](int step) {
      Coords cell = lattice.cell();
      cell[kTime] += step;
      if (cell[kTime] < 0 || cell[kTime] == lattice.grid()[kTime]) {
        return comm::MessageList();
      }
      return comm::MessageList{product_.data(),
                               {{lattice.rank_of(cell), 0, product_.span().size_bytes()}}};
    };
    if (lattice.grid()[kTime] > 1) {
      receive_ = context.transport().connect({}, message(-1));
      send_ = context.transport().connect(message(+1), {});
    }
  }

  /// Takes the slabs' lines from each lane of a field, after they have been moved back by
  /// `distance` along that lane's axis. The distance 0 comes first.
  template <class Group>
  void add(int distance, const Links<Group>& field) {
    launcher_.for_each(line_count(),
                       GatherLines<Group>{lines_, field, (distance == 0 ? near_ : far_).data()});
    if (distance == 0) {
      ++count_;
    } else {
      launcher_.for_each(line_count() * lines_.operator_size(),
                         AddTwoLinks{lines_.colours, count_ == 1, near_.data(), far_.data(),
                                     sums_[distance - 1].data()});
    }
  }

  /// Returns the sum of the correlator over the sites of a slice and the axes, for each distance.
  /// The product passes forward in time, so that its rounding doesn't depend on the ranks.
  std::vector<double> take() {
    const Box& box = lines_.box;
    exec::Device& device = *launcher_.device;
    for (int distance = 1; distance <= std::ssize(sums_); ++distance) {
      const Buffer& sums = sums_[distance - 1];
      exchange(receive_.get());
      for (int slab = 0; slab < lines_.slabs(); ++slab) {
        const bool is_first = slab == 0 && box.origin[kTime] == 0;
        launcher_.for_each(product_.size(),
                           MultiplyTwoLinks{lines_.matrix_size(), 1.0 / count_,
                                            is_first ? nullptr : product_.data(),
                                            sums.data() + slab * product_.size(), spare_.data()});
        device.copy(product_.data(), spare_.data(), spare_.span().size_bytes(),
                    exec::Stream::compute);
      }
      exchange(send_.get());
      if (box.origin[kTime] + box.extent[kTime] == box.global[kTime]) {
        sum_sites(launcher_, traces_, distance - 1,
                  {.extent = {box.extent[0], box.extent[1], box.extent[2], 1}},
                  TwoLinkTraces{lines_, distance, product_.data()});
      }
    }
    count_ = 0;
    return traces_.take();
  }

 private:
  using Buffer = exec::Buffer<Complex<double>>;

  [[nodiscard]] std::int64_t line_count() const { return lines_.slabs() * lines_.in_slab(); }

  void exchange(comm::PersistentExchange* messages) const {
    if (messages != nullptr) {
      launcher_.device->synchronize(exec::Stream::compute);
      messages->start();
      messages->finish();
      launcher_.device->synchronize(exec::Stream::transfer);
    }
  }

  Launcher launcher_;
  SlabLines lines_;
  Buffer near_;
  Buffer far_;
  Buffer product_;
  Buffer spare_;
  std::vector<Buffer> sums_;
  int count_ = 0;  ///< The number of operators in each sum.
  reduce::Sums traces_;
  /// Both are null unless time is split.
  std::unique_ptr<comm::PersistentExchange> receive_;
  std::unique_ptr<comm::PersistentExchange> send_;
};

}  // namespace lockstep::gauge
