/// Represents several sites at once, so that a formula for one site runs in a CPU's vector lanes.
/// The functions here overload those of lattice/links.hpp.
///
/// Each lane has addresses of its own, so fields keep the GPU's layout, and a box may have any
/// extents.
#pragma once

#include "exec/simd.hpp"
#include "gauge/group/algebra.hpp"
#include "gauge/group/matrix.hpp"
#include "gauge/lattice/links.hpp"

namespace lockstep::gauge {

using exec::Simd;

/// `Value`, with its reals replaced by `T`.
template <class Value, class T>
struct Rebind {
  using Type = T;
};
template <template <class> class Value, class Old, class T>
struct Rebind<Value<Old>, T> {
  using Type = Value<T>;
};
template <class Old, int N, class T>
struct Rebind<Matrix<Old, N>, T> {
  using Type = Matrix<T, N>;
};
template <class Old, int N, class T>
struct Rebind<Algebra<Old, N>, T> {
  using Type = Algebra<T, N>;
};
template <class Item, std::size_t N, class T>
struct Rebind<std::array<Item, N>, T> {
  using Type = std::array<typename Rebind<Item, T>::Type, N>;
};

/// An `Item` for each lane of a `Simd<T>`, in plain memory.
template <class T, class Item>
struct PerLane : std::array<Item, Simd<T>::kLanes> {};

/// An integer for each lane of a `Simd<T>`.
template <class T>
struct SimdInt {
  template <class Value>
  using Lanes = typename Rebind<Value, Simd<T>>::Type;

  typename Simd<T>::Integers each;

  friend SimdInt operator+(const SimdInt& a, const SimdInt& b) { return {a.each + b.each}; }
};

/// The coordinates of a site in each lane. All lie in one time slice, so that they take the same
/// branches in a kernel.
template <class T>
struct SimdSites {
  template <class Value>
  using Lanes = typename Rebind<Value, Simd<T>>::Type;

  std::array<SimdInt<T>, comm::kAxes> along;

  Coords operator[](int lane) const {
    return {along[0].each[lane], along[1].each[lane], along[2].each[lane], along[3].each[lane]};
  }
};

/// The offsets of one `Axis`, as seen from the site of each lane.
template <class T>
struct SimdAxis {
  int direction;
  std::array<SimdInt<T>, 2 * Axis::kReach + 1> offsets;

  const SimdInt<T>& operator[](int steps) const { return offsets[Axis::kReach + steps]; }
};

template <class T>
Coords first_site(const SimdSites<T>& x) {
  return x[0];
}

template <class T>
SimdInt<T> site_of(const Box& box, const SimdSites<T>& x) {
  return {x.along[0].each + x.along[1].each * box.stride[1] + x.along[2].each * box.stride[2] +
          x.along[3].each * box.stride[3]};
}

template <class T>
SimdInt<T> at_most(const SimdInt<T>& sites, Site limit) {
  return {sites.each < limit ? sites.each : limit};
}

template <class T>
void set_offset(SimdInt<T>& offset, Site value) {
  offset.each = typename Simd<T>::Integers{} + value;
}

/// Does what `Layout::axis` does, in each lane.
template <class T>
SimdAxis<T> axis_of(const Box& box, const SimdSites<T>& x, int direction) {
  const auto here = x.along[direction].each;
  const int last = box.last[direction];
  auto ahead = here;
  auto behind = here;
  SimdAxis<T> axes{direction, {}};
  LOCKSTEP_UNROLL
  for (int steps = 1; steps <= Axis::kReach; ++steps) {
    ahead = ahead == last ? 0 : ahead + 1;
    behind = behind == 0 ? last : behind - 1;
    axes.offsets[Axis::kReach + steps].each = (ahead - here) * box.stride[direction];
    axes.offsets[Axis::kReach - steps].each = (behind - here) * box.stride[direction];
  }
  return axes;
}

template <class T>
PerLane<T, std::uint64_t> link_index_of(const Box& box, const SimdSites<T>& x, int mu) {
  PerLane<T, std::uint64_t> indices;
  for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
    indices[lane] = box.link_index(x[lane], mu);
  }
  return indices;
}

/// The positions in memory of the real numbers of a field's value.
template <class Value>
struct RealLayout {
  using View = comm::FieldView<Value, kDirections>;
  using Real =
      std::conditional_t<std::is_same_v<typename Rebind<Value, float>::Type, Value>, float, double>;
  static constexpr int kCount = sizeof(Value) / sizeof(Real);
  static constexpr int kInWord = View::kWordBytes / sizeof(Real);

  /// The distance of real number `i` from the value's first one.
  static constexpr int offset(int i) {
    return i / kInWord * kInWord * comm::kSitesPerGroup + i % kInWord;
  }
};

template <comm::Access Policy = comm::Access::shared, class Value, class T>
PerSite<Value, SimdInt<T>> load(const comm::FieldView<Value, kDirections>& view,
                                const SimdInt<T>& sites, int mu) {
  using Reals = RealLayout<Value>;
  using Source = typename Reals::Real;
  PerLane<T, const Source*> first;
  LOCKSTEP_UNROLL
  for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
    first[lane] =
        reinterpret_cast<const Source*>(comm::detail::FieldWords::at(view, sites.each[lane], mu));
  }
  constexpr bool kWholeWords = std::is_same_v<Source, T> && Reals::View::kWordBytes == 16;
  std::array<Simd<T>, Reals::kCount> x{};
  LOCKSTEP_UNROLL
  for (int i = 0; i < Reals::kCount; i += kWholeWords ? Reals::kInWord : 1) {
    if constexpr (!kWholeWords) {
      LOCKSTEP_UNROLL
      for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
        x[i].lanes[lane] = first[lane][Reals::offset(i)];
      }
    } else if constexpr (std::is_same_v<T, double>) {
      exec::avx2::transpose(first, Reals::offset(i), x[i].lanes, x[i + 1].lanes);
    } else {
      exec::avx2::transpose(first, Reals::offset(i), x[i].lanes, x[i + 1].lanes, x[i + 2].lanes,
                            x[i + 3].lanes);
    }
  }
  return std::bit_cast<PerSite<Value, SimdInt<T>>>(x);
}

template <class Value, class T>
void store(const comm::FieldView<Value, kDirections>& view, const SimdInt<T>& sites, int mu,
           const PerSite<Value, SimdInt<T>>& values) {
  using Reals = RealLayout<Value>;
  const auto x = std::bit_cast<exec::Numbers<T, decltype(values)>>(values);
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
    T* first = reinterpret_cast<T*>(comm::detail::FieldWords::at(view, sites.each[lane], mu));
    LOCKSTEP_UNROLL
    for (int i = 0; i < Reals::kCount; ++i) {
      first[Reals::offset(i)] = x[i][lane];
    }
  }
}

template <class T>
PerLane<T, comm::Routes::Found> find_copies(const comm::Routes& routes, const SimdInt<T>& sites,
                                            int mu) {
  PerLane<T, comm::Routes::Found> copies{};
  for (int lane = 0; routes.first != nullptr && lane < Simd<T>::kLanes; ++lane) {
    copies[lane] = find_copies(routes, static_cast<Site>(sites.each[lane]), mu);
  }
  return copies;
}

/// Returns one lane of a value whose reals have lanes.
template <class T, class Lanes>
auto lane_of(const Lanes& values, int lane) {
  const auto x = std::bit_cast<exec::Numbers<T, Lanes>>(values);
  std::array<T, x.size()> reals{};
  for (std::size_t i = 0; i < x.size(); ++i) {
    reals[i] = x[i][lane];
  }
  return reals;
}

template <class Group, class T, class Stored, class Momentum>
void store_copies(const comm::Routes& routes, const PerLane<T, comm::Routes::Found>& copies,
                  const Stored& link, const Momentum& momentum) {
  if (routes.first == nullptr) {
    return;
  }
  LOCKSTEP_NO_UNROLL
  for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
    if (copies[lane].address != 0) {
      routes.store(copies[lane], lane_of<T>(link, lane), lane_of<T>(momentum, lane));
    }
  }
}

/// Transposes a value for each lane into one value whose reals have lanes.
template <class T, class Value>
PerSite<Value, SimdInt<T>> interleaved(const PerLane<T, Value>& values) {
  using Lanes = PerSite<Value, SimdInt<T>>;
  exec::Numbers<T, Lanes> x;
  for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
    const auto reals = std::bit_cast<std::array<T, x.size()>>(values[lane]);
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i][lane] = reals[i];
    }
  }
  return std::bit_cast<Lanes>(x);
}

}  // namespace lockstep::gauge
