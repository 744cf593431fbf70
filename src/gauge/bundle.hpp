/// Several sites at once, so that a formula for one site runs in a CPU's vector lanes.
///
/// Each lane has addresses of its own, so fields keep the GPU's layout, and any box will do.
#pragma once

#include "exec/simd.hpp"
#include "gauge/algebra.hpp"
#include "gauge/links.hpp"
#include "gauge/matrix.hpp"

namespace lockstep::gauge {

using exec::Simd;

/// `Value`, with its reals replaced by `T`.
template <class Value, class T>
struct Rebound {
  using Type = T;
};
template <template <class> class Value, class Old, class T>
struct Rebound<Value<Old>, T> {
  using Type = Value<T>;
};
template <class Old, int N, class T>
struct Rebound<Matrix<Old, N>, T> {
  using Type = Matrix<T, N>;
};
template <class Old, int N, class T>
struct Rebound<Algebra<Old, N>, T> {
  using Type = Algebra<T, N>;
};
template <class Item, std::size_t N, class T>
struct Rebound<std::array<Item, N>, T> {
  using Type = std::array<typename Rebound<Item, T>::Type, N>;
};

template <class T, class Item>
struct PerLane : std::array<Item, Simd<T>::kLanes> {};

/// An integer for each lane of a `Simd<T>`.
template <class T>
struct Sites {
  template <class Value>
  using Lanes = typename Rebound<Value, Simd<T>>::Type;

  typename Simd<T>::Integers each;

  friend Sites operator+(const Sites& a, const Sites& b) { return {a.each + b.each}; }
};

/// Sites of one time slice, so that all take the same way through a kernel.
template <class T>
struct Bundle {
  template <class Value>
  using Lanes = typename Rebound<Value, Simd<T>>::Type;

  std::array<Sites<T>, comm::kAxes> along;

  Coords operator[](int lane) const {
    return {along[0].each[lane], along[1].each[lane], along[2].each[lane], along[3].each[lane]};
  }
};

/// One `Axis`, as seen from each site of a bundle.
template <class T>
struct Axes {
  int direction;
  std::array<Sites<T>, 2 * Axis::kReach + 1> offsets;

  const Sites<T>& operator[](int steps) const { return offsets[Axis::kReach + steps]; }
};

template <class T>
Coords first_of(const Bundle<T>& x) {
  return x[0];
}

template <class T>
Sites<T> site_of(const Box& box, const Bundle<T>& x) {
  return {x.along[0].each + x.along[1].each * box.stride[1] + x.along[2].each * box.stride[2] +
          x.along[3].each * box.stride[3]};
}

/// As `Layout::axis`.
template <class T>
Axes<T> axis_of(const Box& box, const Bundle<T>& x, int direction) {
  const auto here = x.along[direction].each;
  const int last = box.last[direction];
  auto ahead = here;
  auto behind = here;
  Axes<T> axes{direction, {}};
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
PerLane<T, std::uint64_t> link_index_of(const Box& box, const Bundle<T>& x, int mu) {
  PerLane<T, std::uint64_t> indices;
  for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
    indices[lane] = box.link_index(x[lane], mu);
  }
  return indices;
}

/// Where the reals of a field's values lie.
template <class Value>
struct RealsOf {
  using View = comm::FieldView<Value, kDirections>;
  using Real = std::conditional_t<std::is_same_v<typename Rebound<Value, float>::Type, Value>,
                                  float, double>;
  static constexpr int kCount = sizeof(Value) / sizeof(Real);
  static constexpr int kInWord = View::kWordBytes / sizeof(Real);

  /// From the value's first one.
  static constexpr int offset(int i) {
    return i / kInWord * kInWord * comm::kSitesPerGroup + i % kInWord;
  }
};

template <comm::Access Policy = comm::Access::shared, class Value, class T>
At<Value, Sites<T>> load(const comm::FieldView<Value, kDirections>& view, const Sites<T>& sites,
                         int mu) {
  using Reals = RealsOf<Value>;
  using Held = typename Reals::Real;
  PerLane<T, const Held*> first;
  LOCKSTEP_UNROLL
  for (int lane = 0; lane < Simd<T>::kLanes; ++lane) {
    first[lane] =
        reinterpret_cast<const Held*>(comm::detail::FieldWords::at(view, sites.each[lane], mu));
  }
  constexpr bool kWholeWords = std::is_same_v<Held, T> && Reals::View::kWordBytes == 16;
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
  return std::bit_cast<At<Value, Sites<T>>>(x);
}

template <class Value, class T>
void store(const comm::FieldView<Value, kDirections>& view, const Sites<T>& sites, int mu,
           const At<Value, Sites<T>>& values) {
  using Reals = RealsOf<Value>;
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

/// One value with lanes, from a value for each lane.
template <class T, class Value>
At<Value, Sites<T>> interleaved(const PerLane<T, Value>& values) {
  using Lanes = At<Value, Sites<T>>;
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
