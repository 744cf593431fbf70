/// The solvers' passes over vectors. A thread takes one site of one column, and every kernel is
/// bound by memory.
///
/// A kernel reads the precision and the width of its vectors at run time, so each is compiled only
/// for plain sites, and for blocks in single and in double arithmetic.
#pragma once

#include "krylov/kernels/recurrences.hpp"
#include "lockstep/exec/launch.hpp"

namespace lockstep::krylov {

inline constexpr int kMaxEntries = 12;

/// Throws an `InputError` unless the kernels can take the two together.
void require_alike(const VectorsView& x, const VectorsView& y);

/// The sites of a space without blocks, in double arithmetic.
struct PlainSites {
  using Real = double;
  using Site = Entries<double, 1>;

  LOCKSTEP_HD static Site load(const VectorsView& vectors, int column, std::int64_t site) {
    const auto number = [&](std::int64_t i) {
      return vectors.precision == Precision::fp64 ? vectors.numbers<double>(column)[i]
                                                  : vectors.numbers<float>(column)[i];
    };
    Site value;
    value[0].re = number(site * vectors.space.width);
    value[0].im = vectors.space.width == 2 ? number(2 * site + 1) : 0;
    return value;
  }

  LOCKSTEP_HD static void store(const VectorsView& vectors, int column, std::int64_t site,
                                const Site& value) {
    for (int part = 0; part < vectors.space.width; ++part) {
      const std::int64_t i = site * vectors.space.width + part;
      const double number = part == 0 ? value[0].re : value[0].im;
      if (vectors.precision == Precision::fp64) {
        vectors.numbers<double>(column)[i] = number;
      } else {
        vectors.numbers<float>(column)[i] = static_cast<float>(number);
      }
    }
  }
};

/// The sites of a space with blocks, padded with zeros, in the arithmetic of `T`. `kMixes` says
/// whether vectors in a lower precision may meet double arithmetic.
template <class T, bool kMixes = false>
struct BlockSites {
  using Real = T;
  using Site = Entries<T, kMaxEntries>;

  LOCKSTEP_HD static Site load(const VectorsView& vectors, int column, std::int64_t site) {
    Site value;
    with_precision(vectors, [&]<Precision P>() {
      value = converted<T>(load_block<P, RealOf<P>, kMaxEntries, Access::once>(
                               vectors, column, site, vectors.space.width / 2)
                               .values());
    });
    return value;
  }

  LOCKSTEP_HD static void store(const VectorsView& vectors, int column, std::int64_t site,
                                const Site& value) {
    with_precision(vectors, [&]<Precision P>() {
      store_block(vectors, column, site,
                  StoredBlock<P, RealOf<P>, kMaxEntries>::of(converted<RealOf<P>>(value)),
                  vectors.space.width / 2);
    });
  }

 private:
  template <class Work>
  LOCKSTEP_HD static void with_precision(const VectorsView& vectors, const Work& work) {
    if constexpr (std::is_same_v<T, double>) {
      if (!kMixes || vectors.precision == Precision::fp64) {
        work.template operator()<Precision::fp64>();
        return;
      }
    }
    if constexpr (std::is_same_v<T, float> || kMixes) {
      if (vectors.precision == Precision::fp32) {
        work.template operator()<Precision::fp32>();
      } else {
        work.template operator()<Precision::fixed16>();
      }
    }
  }
};

/// The sites and columns that a kernel runs over, and the sums of the terms that it returns.
struct Pass {
  VectorsView shape;
  ActiveColumns active;
  ProductSums products;
};

/// y = a x + b y, where a vector isn't read if its factor is 0.
struct Axpby {
  static constexpr bool kMixes = true;
  double a;
  VectorsView x;
  double b;
  VectorsView y;

  template <class Sites>
  LOCKSTEP_HD void at(int column, std::int64_t site) const {
    typename Sites::Site sum{};
    if (b != 0) {
      sum = multiple(b, Sites::load(y, column, site));
    }
    if (a != 0) {
      sum = add_multiple(a, Sites::load(x, column, site), sum);
    }
    Sites::store(y, column, site, sum);
  }
};

/// The updates of `Coefficients`. Those of x and r are left out unless x and t exist.
struct Advance {
  static constexpr bool kMixes = false;
  const Recurrences* recurrences;
  VectorsView x, r, p, t, v;
  bool turns;  ///< Whether p is updated.

  template <class Sites>
  LOCKSTEP_HD void at(int column, std::int64_t site) const {
    using T = typename Sites::Real;
    const Coefficients& next = recurrences->columns[column].next;
    const auto rounded = [](Scalar c) {
      return Complex<T>{static_cast<T>(c.re), static_cast<T>(c.im)};
    };
    auto residual = Sites::load(r, column, site);
    typename Sites::Site direction{};
    if (x.exists()) {
      direction = Sites::load(p, column, site);
      const auto moved =
          add_multiple(rounded(next.x_by_p), direction, Sites::load(x, column, site));
      Sites::store(x, column, site, add_multiple(rounded(next.x_by_r), residual, moved));
    }
    if (t.exists()) {
      residual = add_multiple(rounded(next.r_by_t), Sites::load(t, column, site), residual);
      Sites::store(r, column, site, residual);
    }
    if (turns) {
      direction =
          add_multiple(rounded(next.p_by_p), direction, multiple(rounded(next.p_by_r), residual));
      if (v.exists()) {
        direction = add_multiple(rounded(next.p_by_v), Sites::load(v, column, site), direction);
      }
      Sites::store(p, column, site, direction);
    }
  }
};

/// The terms of the inner products of `in` and `out`. If `step` has lengths, this is the second
/// half of a step of CG instead, where `in` holds A p and `out` the residual.
struct InnerProducts {
  static constexpr bool kMixes = false;
  VectorsView out;
  VectorsView in;
  ProductSums products;
  CgStep step;

  template <class Sites>
  [[nodiscard]] LOCKSTEP_HD auto at(int column, std::int64_t site) const {
    using T = typename Sites::Real;
    auto left = Sites::load(out, column, site);
    auto right = Sites::load(in, column, site);
    if (step.lengths != nullptr) {
      right = add_multiple(static_cast<T>(step.shift), Sites::load(step.direction, column, site),
                           right);
      left = add_multiple(static_cast<T>(-step.lengths[column]), right, left);
      Sites::store(out, column, site, left);
    }
    return product_terms(products.wanted, left, right,
                         [&] { return Sites::load(products.shadow, column, site); });
  }
};

/// Calls `work.operator()<Sites>()` with the access that suits a kernel and its vectors.
template <class Kernel, class Work>
void with_sites(const VectorsView& shape, const Work& work) {
  if (!shape.space.has_blocks()) {
    work.template operator()<PlainSites>();
  } else if constexpr (Kernel::kMixes) {
    work.template operator()<BlockSites<double, true>>();
  } else if (shape.precision == Precision::fp64) {
    work.template operator()<BlockSites<double>>();
  } else {
    work.template operator()<BlockSites<float>>();
  }
}

/// These queue a kernel. Each back end defines them for the three kernels above.
template <class Kernel>
void launch(const exec::OpenMp& launcher, const Pass& pass, const Kernel& kernel);
template <class Kernel>
void launch(const exec::Cuda& launcher, const Pass& pass, const Kernel& kernel);

template <class Kernel>
void launch(exec::Device& device, const Pass& pass, const Kernel& kernel) {
  exec::with_launcher(device, [&](auto launcher) { launch(launcher, pass, kernel); });
}

/// The sums that a `ScalarStep` takes. They are in `limbs`, unless they were folded and summed over
/// the ranks already.
struct StepSums {
  int columns;
  std::int64_t* limbs;  ///< Null if `folded` is complete.
  std::uint64_t* folded;
};

/// These queue a step for each column that isn't paused, and clear the accumulators.
void launch_step(const exec::OpenMp& launcher, const StepSums& sums, const ScalarStep& step);
void launch_step(const exec::Cuda& launcher, const StepSums& sums, const ScalarStep& step);

}  // namespace lockstep::krylov
