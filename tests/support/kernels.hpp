/// Small kernels through which the framework's tests reach either back end.
#pragma once

#include <memory>

#include "lockstep/comm/field.hpp"
#include "lockstep/exec/launch.hpp"
#include "lockstep/random/stream.hpp"
#include "lockstep/reduce/accumulator.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::test {

using Cell = std::uint32_t;

/// A weighted sum over the whole cube of sites within `depth`, in wrapping integer arithmetic.
struct Mix {
  static constexpr exec::Shape kShape{};
  comm::Layout layout;
  comm::FieldView<Cell> from;
  comm::FieldView<Cell> to;
  int depth;

  LOCKSTEP_HD void operator()(const exec::Coords& x, int /*lane*/) const {
    const std::array axes{layout.axis(x, 0), layout.axis(x, 1), layout.axis(x, 2),
                          layout.axis(x, 3)};
    const int width = 2 * depth + 1;
    Cell sum = 0;
    for (int i = 0; i < width * width * width * width; ++i) {
      comm::Site site = layout.site(x);
      for (int axis = 0, rest = i; axis < comm::kAxes; ++axis, rest /= width) {
        site += axes[axis][rest % width - depth];
      }
      sum = 31 * sum + from.load(site);
    }
    to.store(layout.site(x), 0, sum);
  }
};

/// Each site's value, and its negative.
struct Values {
  static constexpr exec::Shape kShape{};
  comm::Layout layout;
  comm::FieldView<double> field;

  LOCKSTEP_HD std::array<double, 2> operator()(const exec::Coords& x, int /*lane*/) const {
    return {field.load(layout.site(x)), -field.load(layout.site(x))};
  }
};

struct Draw {
  struct Result {
    random::Block bits;
    std::array<double, 2> normals;
  };
  random::Stream stream;
  Result* results;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const random::Counter at{.index = static_cast<std::uint64_t>(i)};
    results[i] = {stream.bits(at), stream.normals(at)};
  }
};

struct Contribute {
  struct Part {
    std::int64_t item;
    std::array<double, 2> values;
    bool is_float;
  };
  reduce::Partials partials;
  const Part* parts;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const auto [item, values, is_float] = parts[i];
    if (is_float) {
      partials.add(item, std::array{static_cast<float>(values[0]), static_cast<float>(values[1])},
                   static_cast<int>(i));
    } else {
      partials.add(item, values, static_cast<int>(i));
    }
  }
};

class Kernels {
 public:
  virtual ~Kernels() = default;

  virtual void run(const exec::Region& region, const Mix& kernel, exec::Stream stream) const = 0;
  virtual void run(const reduce::Sums& sums, const Values& kernel) const = 0;
  virtual void run(std::int64_t count, const Draw& kernel) const = 0;
  virtual void run(std::int64_t count, const Contribute& kernel) const = 0;
};

template <class Launcher>
class KernelsOn final : public Kernels {
 public:
  explicit KernelsOn(Launcher launcher) : launcher_(launcher) {}

  void run(const exec::Region& region, const Mix& kernel, exec::Stream stream) const override {
    launcher_.for_each_site(region, kernel, stream);
  }
  void run(const reduce::Sums& sums, const Values& kernel) const override {
    add_sites(launcher_, sums, 0, kernel.layout.owned(), kernel);
  }
  void run(std::int64_t count, const Draw& kernel) const override {
    launcher_.for_each(count, kernel);
  }
  void run(std::int64_t count, const Contribute& kernel) const override {
    launcher_.for_each(count, kernel);
  }

 private:
  Launcher launcher_;
};

inline std::unique_ptr<Kernels> make_kernels(exec::OpenMp launcher) {
  return std::make_unique<KernelsOn<exec::OpenMp>>(launcher);
}
std::unique_ptr<Kernels> make_kernels(exec::Cuda launcher);

inline std::unique_ptr<Kernels> kernels(exec::Device& device) {
  return exec::with_launcher(device, [](auto launcher) { return make_kernels(launcher); });
}

/// The global index of each owned site, in the order of `Field::upload`.
inline std::vector<std::int64_t> global_indices(const comm::Layout& layout) {
  std::vector<std::int64_t> indices;
  exec::visit_rows(layout.owned(), 0, exec::row_count(layout.owned()),
                   [&](const exec::Coords& x) { indices.push_back(layout.global_index(x)); });
  return indices;
}

}  // namespace lockstep::test
