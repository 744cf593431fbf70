/// The test models, which run through the public header as a user's models do.
#include "inflation/user_models.hpp"
#include "lockstep/inflation/custom.hpp"

namespace lockstep::test {
namespace {

using inflation::absorbing;
using inflation::Barriers;

struct Tangle {
  static constexpr int kComponents = 3;
  static constexpr int kNoises = 2;

  static std::array<double, 3> start() { return {1, 0.5, -0.3}; }
  static Barriers barriers() { return {absorbing(0.7), inflation::reflecting(1.2)}; }

  template <class T>
  static LOCKSTEP_HD std::array<T, 3> drift(const std::array<T, 3>& x) {
    return {sin(x[1]) - x[0] * x[0] / 2, cos(x[0]) / (2 + x[2]), tanh(x[1] - x[0])};
  }
  template <class T>
  static LOCKSTEP_HD std::array<T, 3> noise(const std::array<T, 3>& x) {
    return {0.4 * sqrt(1 + x[1] * x[1]), 0.2 * exp(-x[0]), 0};
  }
  template <class T>
  static LOCKSTEP_HD T log_weight_rate(const std::array<T, 3>& x) {
    return 9 * log(2 + x[1]) + 5 * pow(1 + x[0] * x[0], 1.5);
  }
};

struct Geometric {
  static constexpr int kComponents = 1;
  static constexpr int kNoises = 1;
  double tilt;

  static std::array<double, 1> start() { return {1}; }
  static Barriers barriers() { return {.lower = absorbing(0.5)}; }

  template <class T>
  static LOCKSTEP_HD std::array<T, 1> drift(const std::array<T, 1>& x) {
    return {-x[0]};
  }
  template <class T>
  static LOCKSTEP_HD std::array<T, 1> noise(const std::array<T, 1>& x) {
    // The noise is 0.3 x, but is NaN from a little past the barrier on.
    const T root = sqrt(x[0] - 0.3);
    return {0.3 * (root * root + 0.3)};
  }
  template <class T>
  [[nodiscard]] LOCKSTEP_HD T log_weight_rate(const std::array<T, 1>& x) const {
    return tilt * x[0];
  }
};

struct Slit {
  static constexpr int kComponents = 2;
  static constexpr int kNoises = 2;
  using Both = std::array<double, 2>;

  static Both start() { return {0.25, 0}; }
  static Barriers barriers() { return {absorbing(0), absorbing(1)}; }
  static LOCKSTEP_HD Both drift(const Both& x) { return {0, -x[1]}; }
  static LOCKSTEP_HD Both noise(const Both& /*x*/) { return {1, 1}; }
};

struct Ledge {
  static constexpr int kComponents = 1;
  static constexpr int kNoises = 1;
  using One = std::array<double, 1>;
  double kick;

  static One start() { return {1}; }
  static Barriers barriers() { return {.lower = absorbing(0)}; }
  [[nodiscard]] LOCKSTEP_HD One drift(const One& x) const {
    return {x[0] > 0.3 && x[0] < 0.31 ? -1 - kick : -1};
  }
  static LOCKSTEP_HD One noise(const One& /*x*/) { return {0.1}; }
};

}  // namespace

inflation::EnsembleResult run_tangle(const comm::Context& context,
                                     const inflation::EnsembleSettings& settings) {
  return inflation::run(context, Tangle{}, settings);
}

inflation::EnsembleResult run_geometric(const comm::Context& context, double tilt,
                                        const inflation::EnsembleSettings& settings) {
  return inflation::run(context, Geometric{tilt}, settings);
}

inflation::PassageResult pass_geometric(const comm::Context& context,
                                        const inflation::PassageSettings& settings) {
  return inflation::passage(context, Geometric{0}, settings);
}

inflation::PassageResult pass_slit(const comm::Context& context,
                                   const inflation::PassageSettings& settings) {
  return inflation::passage(context, Slit{}, settings);
}

inflation::PassageResult pass_ledge(const comm::Context& context, double kick,
                                    const inflation::PassageSettings& settings) {
  return inflation::passage(context, Ledge{kick}, settings);
}

}  // namespace lockstep::test
