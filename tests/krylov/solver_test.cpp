/// The Krylov solvers on a user's operator: a ring of sites, each coupled to its two neighbours.
#include "lockstep/krylov/solver.hpp"

#include <cstring>
#include <numbers>
#include <random>

#include "exec/share.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using Amplitudes = std::vector<std::complex<double>>;
using krylov::Vectors;
using krylov::VectorsView;

constexpr int kRingSites = 61;

struct RingCouplings {
  std::complex<double> centre, ahead, behind;
  int width = 2;
  /// What single precision adds to the centre, as a faulty or too rough operator would.
  double single_error = 0;
  bool has_adjoint = true;
};

Amplitudes ring_product(const RingCouplings& ring, const Amplitudes& x) {
  Amplitudes y(kRingSites);
  for (int i = 0; i < kRingSites; ++i) {
    y[i] = ring.centre * x[i] + ring.ahead * x[(i + 1) % kRingSites] +
           ring.behind * x[(i + kRingSites - 1) % kRingSites];
  }
  return y;
}

/// Every rank gathers the whole vector on the host, so the operator runs on any back end.
class Ring final : public krylov::LinearOperator {
 public:
  Ring(const comm::Context& context, const RingCouplings& couplings)
      : context_(&context), couplings_(couplings) {}

  [[nodiscard]] krylov::Space space() const override {
    return {first_site(1) - first_site(0), couplings_.width};
  }
  [[nodiscard]] krylov::Precision lowest_precision() const override {
    return krylov::Precision::fp32;
  }
  [[nodiscard]] bool has_adjoint() const override { return couplings_.has_adjoint; }

  void apply(const VectorsView& in, const VectorsView& out,
             const krylov::ActiveColumns& active) override {
    multiply(couplings_, in, out, active);
  }
  void apply_adjoint(const VectorsView& in, const VectorsView& out,
                     const krylov::ActiveColumns& active) override {
    multiply({conj(couplings_.centre), conj(couplings_.behind), conj(couplings_.ahead),
              couplings_.width, couplings_.single_error},
             in, out, active);
  }

  [[nodiscard]] Vectors sharded(const std::vector<Amplitudes>& columns) const {
    Vectors vectors(context_->device(), space(), krylov::Precision::fp64,
                    static_cast<int>(columns.size()));
    for (int c = 0; c < vectors.columns; ++c) {
      put(columns[c], vectors.column(c));
    }
    return vectors;
  }

  [[nodiscard]] Amplitudes whole(const VectorsView& column) const {
    const Vectors wide(context_->device(), space());
    krylov::copy(context_->device(), column, wide);
    const std::vector<double> own = exec::download(context_->device(), wide.span<double>());
    Amplitudes x;
    for (const std::string& part : context_->ranks().gather(
             {reinterpret_cast<const char*>(own.data()), own.size() * sizeof(double)})) {
      for (std::size_t i = 0; i < part.size(); i += couplings_.width * sizeof(double)) {
        std::array<double, 2> number{};
        std::memcpy(number.data(), &part[i], couplings_.width * sizeof(double));
        x.emplace_back(number[0], number[1]);
      }
    }
    return x;
  }

 private:
  [[nodiscard]] std::int64_t first_site(int ranks_on) const {
    const comm::Communicator& ranks = context_->ranks();
    return static_cast<std::int64_t>(
        exec::share(kRingSites, ranks.rank() + ranks_on, ranks.size()));
  }

  void put(const Amplitudes& x, const VectorsView& column) const {
    std::vector<double> own;
    for (std::int64_t i = first_site(0); i < first_site(1); ++i) {
      own.insert(own.end(), {x[i].real(), x[i].imag()});
      own.resize(own.size() + couplings_.width - 2);
    }
    const Vectors wide(context_->device(), space());
    exec::upload(context_->device(), wide.span<double>(), own.data());
    krylov::copy(context_->device(), wide, column);
  }

  void multiply(RingCouplings couplings, const VectorsView& in, const VectorsView& out,
                krylov::ActiveColumns active) const {
    couplings.centre += in.precision == krylov::Precision::fp32 ? couplings.single_error : 0;
    std::vector<int> paused;
    if (active.paused != nullptr) {
      paused = exec::download(context_->device(), std::span(active.paused, in.columns));
      active.paused = paused.data();
    }
    for (int c = 0; c < in.columns; ++c) {
      if (active.has(c)) {
        put(ring_product(couplings, whole(in.column(c))), out.column(c));
      }
    }
  }

  const comm::Context* context_;
  RingCouplings couplings_;
};

Amplitudes random_amplitudes(unsigned seed, int width, double scale = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal(0, scale);
  Amplitudes x(kRingSites);
  std::ranges::generate(x,
                        [&] { return std::complex{normal(random), (width - 1) * normal(random)}; });
  return x;
}

double ring_residual(RingCouplings ring, const Amplitudes& b, const Amplitudes& x,
                     double shift = 0) {
  ring.centre += shift;
  const Amplitudes product = ring_product(ring, x);
  double residual = 0;
  double source = 0;
  for (int i = 0; i < kRingSites; ++i) {
    residual += std::norm(b[i] - product[i]);
    source += std::norm(b[i]);
  }
  return std::sqrt(residual / source);
}

struct RingSolution {
  std::vector<Amplitudes> x;
  std::vector<krylov::Outcome> outcomes;
};

RingSolution solve_ring(const comm::Context& context, const RingCouplings& couplings, bool by_cg,
                        const std::vector<Amplitudes>& sources,
                        const krylov::SolverSettings& settings = {}) {
  Ring ring(context, couplings);
  krylov::Solver solver(context);
  const Vectors b = ring.sharded(sources);
  const Vectors x = ring.sharded(sources);
  RingSolution solution{.outcomes = by_cg ? solver.cg(ring, b, x, settings)
                                          : solver.bicgstab(ring, b, x, settings)};
  for (int c = 0; c < x.columns; ++c) {
    solution.x.push_back(ring.whole(x.column(c)));
  }
  return solution;
}

const RingCouplings kRealLaplacian{2.05, -1, -1, 1};
const RingCouplings kHermitianRing{2.05, {-0.8, 0.6}, {-0.8, -0.6}};
const RingCouplings kDriftingRing{{2.2, 0.3}, -1.4, -0.6};

TEST_CASE("each column meets the tolerance, whatever its scale, its company and the ranks",
          "[krylov]") {
  const auto [ring, by_cg] =
      GENERATE(std::pair{kRealLaplacian, true}, std::pair{kHermitianRing, true},
               std::pair{kDriftingRing, false});
  const auto precision = GENERATE(krylov::Precision::fp64, krylov::Precision::fp32);
  const std::vector sources{random_amplitudes(1, ring.width, 1e-60), Amplitudes(kRingSites),
                            random_amplitudes(2, ring.width, 1e60)};
  const krylov::SolverSettings settings{.tolerance = 1e-12, .precision = precision};
  const RingSolution all = solve_ring(world(), ring, by_cg, sources, settings);
  for (const int c : {0, 2}) {
    const double residual = ring_residual(ring, sources[c], all.x[c]);
    CHECK(residual <= 1e-12);
    check_near(all.outcomes[c].residual, residual, 1e-14);
    CHECK(all.outcomes[c].fallbacks == 0);
  }
  CHECK(all.x[1] == sources[1]);
  CHECK(all.outcomes[1].iterations == 0);

  const RingSolution lone = solve_ring(alone(), ring, by_cg, {sources[2]}, settings);
  CHECK(lone.x[0] == all.x[2]);
  CHECK(lone.outcomes[0].iterations == all.outcomes[2].iterations);
}

TEST_CASE("CG ends after as many iterations as there are distinct eigenvalues", "[krylov]") {
  const RingSolution solution =
      solve_ring(world(), {2.001, -1, -1, 1}, true, {random_amplitudes(3, 1)},
                 {.precision = krylov::Precision::fp64});
  CHECK(solution.outcomes[0].iterations == (kRingSites + 1) / 2);
}

TEST_CASE("a guess that solves the system is left as it is", "[krylov]") {
  const RingSolution solution =
      solve_ring(world(), {1, 0, 0}, true, {random_amplitudes(4, 2)}, {.has_guess = true});
  CHECK(solution.x[0] == random_amplitudes(4, 2));
  CHECK(solution.outcomes[0].iterations == 0);
}

TEST_CASE("a solve that stalls goes on by a safer method", "[krylov]") {
  const Amplitudes b = random_amplitudes(5, 1);
  const auto check_rescued = [&](const RingCouplings& ring, bool by_cg) {
    const RingSolution solution = solve_ring(world(), ring, by_cg, {b});
    CHECK(ring_residual(ring, b, solution.x[0]) <= 1e-10);
    CHECK(solution.outcomes[0].fallbacks > 0);
  };
  check_rescued({2.05, -1, -1, 1, -3}, true);
  check_rescued({2.05, -1, -1, 1, NAN, false}, false);
  // The eigenvalues of this shift circle the origin, so no polynomial of low degree is small on
  // all.
  check_rescued({0, 1, 0.05, 1}, false);
}

TEST_CASE("no unconverged solution is returned", "[krylov]") {
  const auto failure = [](const RingCouplings& ring, bool by_cg, const Amplitudes& b,
                          const krylov::SolverSettings& settings = {}) {
    return message_of<krylov::NotConverged>(
        [&] { solve_ring(world(), ring, by_cg, {b}, settings); });
  };
  const Amplitudes b = random_amplitudes(6, 1);
  check_mentions(failure({2, -1, -1, 1}, false, b, {.max_iterations = 2000}),
                 "short of the tolerance");
  check_mentions(failure({-3, 1, 1, 1}, true, b), "CG broke down");
  check_mentions(failure(kRealLaplacian, true, b, {.max_iterations = 5}),
                 "reached its limit after 5 iterations");
  check_mentions(failure(kRealLaplacian, true, b, {.tolerance = 1e-19}), "stalled");
  check_mentions(failure(kRealLaplacian, true, Amplitudes(kRingSites, NAN)), "not finite");
}

TEST_CASE("multi-shift CG solves for every shift, and finds the ends of the spectrum", "[krylov]") {
  const auto precision = GENERATE(krylov::Precision::fp64, krylov::Precision::fp32);
  const std::vector shifts{3.0, 0.01, 1e4, 0.2};
  const Amplitudes b = random_amplitudes(7, 1);
  Ring ring(world(), kRealLaplacian);
  krylov::Solver solver(world());
  const Vectors x = ring.sharded({b, b, b, b});
  const std::vector<krylov::Outcome> outcomes =
      solver.multi_shift_cg(ring, shifts, ring.sharded({b}), x, {.precision = precision});
  for (int k = 0; k < x.columns; ++k) {
    CHECK(ring_residual(kRealLaplacian, b, ring.whole(x.column(k)), shifts[k]) <= 1e-10);
    CHECK((precision == krylov::Precision::fp32 || k == 1 || outcomes[k].iterations == 0));
  }
  check_near(solver.ritz_values().lowest, 0.05, 1e-5);
  check_near(solver.ritz_values().highest, 2.05 + 2 * std::cos(std::numbers::pi / kRingSites),
             1e-5);
}

TEST_CASE("an inner product on the device is that of exact sums", "[krylov]") {
  Ring ring(world(), kHermitianRing);
  Amplitudes x(kRingSites, 1);
  x.front() = {0, 1e100};
  x.back() = {0, -1e100};
  const std::complex<double> product =
      krylov::Solver(world())
          .inner_products(ring.sharded({x}), ring.sharded({Amplitudes(kRingSites, {0, 1})}))
          .front();
  CHECK(product == std::complex<double>(0, kRingSites - 2));
}

TEST_CASE("terms in single precision cancel exactly, however their sizes differ", "[krylov]") {
  constexpr std::size_t kSites = 512;
  constexpr int kWidth = 8;
  const int spread = GENERATE(3, 13, 50);
  std::mt19937 random(spread);
  std::vector<float> terms;
  while (terms.size() < kSites) {
    const float term = std::ldexp(std::uniform_real_distribution<float>(1, 2)(random),
                                  std::uniform_int_distribution(-spread, spread)(random));
    terms.insert(terms.end(), {term, -term});
  }
  terms[0] = terms[1] = 0x1p-100F;
  std::ranges::shuffle(terms, random);

  exec::Device& device = world().device();
  const auto in_single = [&](const std::vector<double>& numbers) {
    const Vectors wide(device, {kSites, kWidth});
    exec::upload(device, wide.span<double>(), numbers.data());
    Vectors narrow(device, wide.space, krylov::Precision::fp32);
    krylov::copy(device, wide, narrow);
    return narrow;
  };
  // Each site gets one term, as the real part of its first number. Eight sites interleave theirs.
  std::vector<double> numbers(kSites * kWidth);
  for (std::size_t site = 0; site < kSites; ++site) {
    numbers[site / 8 * 8 * kWidth + site % 8 * 2] = terms[site];
  }
  const std::complex<double> product =
      krylov::Solver(world())
          .inner_products(in_single(numbers), in_single(std::vector(numbers.size(), 1.0)))
          .front();
  CHECK(product.real() == 0x1p-99 * world().ranks().size());
}

TEST_CASE("vectors and settings that can't be solved with are refused", "[krylov]") {
  Ring ring(world(), kHermitianRing);
  krylov::Solver solver(world());
  exec::Device& device = world().device();
  const Vectors b = ring.sharded({random_amplitudes(8, 2)});
  const Vectors x = ring.sharded({random_amplitudes(8, 2)});
  const auto refusal = [](const auto& work) { return message_of<InputError>(work); };
  check_mentions(refusal([&] { solver.cg(ring, b, b); }), "distinct");
  check_mentions(refusal([&] { solver.cg(ring, b, x, {.tolerance = 0}); }), "tolerance");
  check_mentions(refusal([&] { solver.cg(ring, b, Vectors(device, {100, 2})); }), "alike");
  check_mentions(refusal([&] { solver.multi_shift_cg(ring, std::vector{1.0, 2.0}, b, x); }),
                 "shifts");
  check_mentions(refusal([&] { Vectors(device, {4, 1}, krylov::Precision::fixed16); }), "16 bits");
  check_mentions(refusal([&] { Vectors(device, {4, 3}); }), "multiple of 8");
  check_mentions(refusal([&] { Vectors(device, {4, 1}, krylov::Precision::fp64, 33); }), "1 to 32");
}

}  // namespace
}  // namespace lockstep::test
