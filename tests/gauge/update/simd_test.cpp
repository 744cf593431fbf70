/// The CPU's vector lanes against the scalar formulas, which other processors run.
#include "support/catch.hpp"
#include "support/harness.hpp"

#ifdef __x86_64__
#include "gauge/simd/simd_sampling.hpp"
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
  gauge::SimdLinkRandom<T> rng{stream, {}, trial};
  gauge::PerLane<T, Group> expected{};
  for (std::size_t lane = 0; lane < alphas.size(); ++lane) {
    const auto [size, alpha] = stream.normals({lane, trial});
    exponents[lane] = static_cast<T>(std::exp(2 * size)) * typename Group::Algebra{{1, -2, 3}};
    alphas[lane] = static_cast<T>(2 * std::exp(alpha));
    rng.link[lane] = lane;
    expected[lane] = reunitarise(
        exp_times(exponents[lane], sample_su2(alphas[lane], lane_of(rng, static_cast<int>(lane)))));
  }
  bool agrees = false;
  exec::detail::run_with_avx2([&] {
    const auto found =
        reunitarise(exp_times(interleaved(exponents), sample_su2(exec::Simd<T>(alphas), rng)));
    agrees = has_same_bits(found, interleaved(expected));
  });
  CHECK(agrees);
}

TEST_CASE("each vector lane has the bits of the scalar formula", "[gauge]") {
  if (!exec::uses_avx2()) {
    skip("this processor has no AVX2");
    return;
  }
  for (std::uint64_t trial = 0; trial < 200; ++trial) {
    check_lanes<double>(trial);
    check_lanes<float>(trial);
  }
}

}  // namespace
}  // namespace lockstep::test
#endif
