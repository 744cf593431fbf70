/// The CPU's vector lanes against the scalar formulas, which other processors run.
#include "support/catch.hpp"
#include "support/harness.hpp"

#ifdef __x86_64__
#include "gauge/bundle_thermal.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::test {
namespace {

template <class Value>
bool has_same_bits(const Value& a, const Value& b) {
  using Bytes = std::array<std::byte, sizeof(Value)>;
  return std::bit_cast<Bytes>(a) == std::bit_cast<Bytes>(b);
}

/// Lanes differ in how often their exponent is halved, and in the heatbath's method.
template <class T>
void check_lanes(std::uint64_t trial) {
  using Group = gauge::SU2<T>;
  const random::Stream stream(1, "test.lanes");
  gauge::PerLane<T, typename Group::Algebra> exponents{};
  gauge::PerLane<T, T> alphas{};
  gauge::BundleDice<T> dice{stream, {}, trial};
  gauge::PerLane<T, Group> expected{};
  for (std::size_t lane = 0; lane < alphas.size(); ++lane) {
    const auto [size, alpha] = stream.normals({lane, trial});
    exponents[lane] = static_cast<T>(std::exp(2 * size)) * typename Group::Algebra{{1, -2, 3}};
    alphas[lane] = static_cast<T>(2 * std::exp(alpha));
    dice.link[lane] = lane;
    expected[lane] = reunitarise(exp_times(
        exponents[lane], thermal_su2(alphas[lane], lane_of(dice, static_cast<int>(lane)))));
  }
  bool agrees = false;
  exec::detail::run_with_avx2([&] {
    const auto found =
        reunitarise(exp_times(interleaved(exponents), thermal_su2(exec::Simd<T>(alphas), dice)));
    agrees = has_same_bits(found, interleaved(expected));
  });
  CHECK(agrees);
}

TEST_CASE("each vector lane has the bits of the scalar formula", "[gauge]") {
  if (!exec::detail::uses_avx2()) {
    skip("this processor has no AVX2");
    return;
  }
  for (std::uint64_t trial = 0; trial < 200; ++trial) {
    check_lanes<double>(trial);
    check_lanes<float>(trial);
  }
}

/// While it lives, kernels run as on a processor without AVX2.
struct WithoutAvx2 {
  WithoutAvx2() { exec::detail::uses_avx2() = false; }
  WithoutAvx2(const WithoutAvx2&) = delete;
  WithoutAvx2& operator=(const WithoutAvx2&) = delete;
  ~WithoutAvx2() { exec::detail::uses_avx2() = true; }
};

TEST_CASE("a run has the same bits without vector instructions", "[gauge]") {
  if (!exec::detail::uses_avx2()) {
    skip("this processor has no AVX2");
    return;
  }
  const auto [update, c0] = GENERATE(std::pair{gauge::Update::heatbath, gauge::kWilson},
                                     std::pair{gauge::Update::hmc, gauge::kWilson},
                                     std::pair{gauge::Update::hmc, gauge::kSymanzik});
  gauge::RunSettings settings{
      .theory = {GENERATE(gauge::Group::u1, gauge::Group::su2, gauge::Group::su3),
                 {6, 2, 4, 4},
                 2.5,
                 c0},
      .precision = GENERATE(gauge::Precision::fp64, gauge::Precision::fp32),
      .update = update,
      .start = "hot",
      .updates = 2,
      .flow_every = 2,
      .flow = {.step = 0.1, .until = 0.2},
      .loops_every = 2,
      .loops = {.r_max = 1, .stout_steps = 1}};
  if (update == gauge::Update::hmc) {
    settings.hmc = {.length = 0.1, .steps = 2};
  } else {
    settings.overrelax = 1;
  }
  const comm::Context on_cpu(alone().ranks(), {.backend = comm::BackendChoice::cpu, .threads = 1});
  const auto digest = [&] {
    const gauge::RunResult result = gauge::run(on_cpu, settings);
    return (result.digest + result.flow.value_or(gauge::FlowResult{}).digest +
            result.loops.value_or(gauge::LoopResult{}).digest)
        .hex();
  };
  const std::string in_lanes = digest();
  const WithoutAvx2 scalar;
  CAPTURE(settings.theory.group, settings.precision, update, c0);
  CHECK(digest() == in_lanes);
}

}  // namespace
}  // namespace lockstep::test
#endif
