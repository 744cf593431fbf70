/// The Dirac operator and its solves, against the plain operator.
#include <numbers>

#include "gauge/group/su3.hpp"
#include "gauge/quarks/even_odd.hpp"
#include "gauge/quarks/kernels/quark_link.hpp"
#include "gauge/quarks/samples.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

/// The largest error of an entry of a link that is stored in `Real`s, or in 16 bits.
template <class Real, bool kIsFixed>
double stored_link_error(const reference::Matrix& u) {
  const auto matrix = gauge::Matrix<double, 3>::from_entries([&](int i, int j) {
    return gauge::Complex<double>{u.entries[i][j].real(), u.entries[i][j].imag()};
  });
  using Stored =
      krylov::StoredBlock<kIsFixed ? krylov::Precision::fixed16 : krylov::Precision::fp32, Real, 4>;
  const auto link = gauge::link_from<kIsFixed>(
      Stored::rounded(krylov::converted<Real>(gauge::link_entries<kIsFixed>(matrix)), 1)
          .unscaled());
  double largest = 0;
  for (int j = 0; j < 3; ++j) {
    gauge::HalfSpinor<Real, 3> unit{};
    unit[j] = {1, 0};
    const auto column = link * unit;
    for (int i = 0; i < 3; ++i) {
      const double error =
          std::abs(u.entries[i][j] - reference::Complex(column[i].re, column[i].im));
      largest = error <= largest ? largest : error;
    }
  }
  return largest;
}

TEST_CASE("eight numbers hold any SU(3) link to their precision", "[gauge][quarks]") {
  std::mt19937 random(1);
  const reference::Complex root = std::polar(1.0, 2 * std::numbers::pi / 3);
  // These lie on the poles of the projections, or have a trivial factor.
  const std::vector<reference::Matrix> special{reference::Matrix::unit(3),
                                               reference::Matrix::unit(3) * root,
                                               {3, {{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}},
                                               {3, {{{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}}},
                                               {3, {{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}}},
                                               {3, {{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}}},
                                               {3, {{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}}}};
  for (const reference::Matrix& centre : special) {
    for (const double width : {0.0, 1e-30, 1e-16, 1e-8, 1e-3, 0.3, 3.0}) {
      for (int i = 0; i < 10; ++i) {
        const reference::Matrix u =
            width > 0 ? centre * reference::random_element(3, width, random) : centre;
        CAPTURE(width);
        REQUIRE(stored_link_error<double, false>(u) < 1e-14);
        REQUIRE(stored_link_error<float, false>(u) < 1e-6);
        REQUIRE(stored_link_error<float, true>(u) < 2e-4);
      }
    }
  }
}

TEST_CASE("the Dirac operator is the plain one, and its solves have the same bits on any grid",
          "[gauge][quarks]") {
  const int number = GENERATE(range(0, kQuarkSamples));
  CAPTURE(number);
  const QuarkSample sample = quark_sample(number);
  const reference::PlainDirac plain(sample.whole, sample.quarks);
  const reference::Spinors psi = plain.random(1);

  const comm::Context single = alone(1);
  gauge::DiracOperator lone(single, configuration_of(sample.whole, {}, single), sample.action());
  const gauge::HostSpinors product = lone.apply(psi);
  CHECK(largest_difference(as_reals(product), as_reals(plain.apply(psi))) < 1e-13);
  for (const int parity : {0, 1}) {
    check_near(lone.log_det_diagonal().at(parity), plain.log_det_diagonal(parity), 1e-11);
  }
  const gauge::DiracOperator::Solution solution = lone.solve(psi);
  reference::Spinors residual = plain.apply(solution.psi);
  std::ranges::transform(residual, psi, residual.begin(), std::minus());
  check_near(std::sqrt(squared_norm(residual) / squared_norm(psi)), solution.outcome.residual,
             1e-14);
  CHECK(solution.outcome.residual <= 1e-10);
  CHECK(solution.outcome.fallbacks == 0);

  for (const comm::Split& split : quark_splits(sample.whole.size())) {
    const gauge::Configuration links = configuration_of(sample.whole, split);
    CAPTURE(links.lattice.grid(), split.halo_everywhere);
    gauge::DiracOperator dirac(world(), links, sample.action());
    const gauge::HostSpinors own = own_spinors(psi, links.lattice);
    CHECK((dirac.apply(own) == own_spinors(product, links.lattice)));
    const gauge::DiracOperator::Solution shared = dirac.solve(own);
    CHECK(shared.outcome.iterations == solution.outcome.iterations);
    CHECK((shared.psi == own_spinors(solution.psi, links.lattice)));
  }
}

TEST_CASE("the even-odd operators agree in every precision, for any number of columns",
          "[gauge][quarks]") {
  constexpr int kColumns = 7;
  const QuarkSample sample = quark_sample(GENERATE(range(0, kQuarkSamples)));
  const comm::Split split{.halo_everywhere = true, .overlap_sites = 1};
  gauge::QuarkLattice lattice(world(), theory_of(sample.whole), split, {sample.action()});
  gauge::Dirac dirac(lattice, sample.action());
  lattice.field().set_links(configuration_of(sample.whole, split), gauge::Unitarity::restored);
  lattice.update_links();
  dirac.update();
  exec::Device& device = world().device();
  krylov::Solver solver(world());
  gauge::EvenOdd m(dirac);
  gauge::EvenOddSquared k(dirac);

  const auto [x, y] = lattice.make_field(kColumns);
  const auto [exact, found] = lattice.make_field(kColumns);
  lattice.kernels().fill(lattice.sites(gauge::kEven), {.out = x, .stream = {1, "test"}});
  m.apply(x, y, {});
  m.apply_adjoint(y, exact, {});
  const std::vector<double> norms = solver.norms(y);
  for (int c = 0; c < kColumns; ++c) {
    check_near(std::abs(solver.inner_products(x, exact)[c] / (norms[c] * norms[c]) - 1.0), 0,
               1e-14);
  }
  using enum krylov::Precision;
  for (const auto& [precision, error] : {std::pair{fp64, 1e-14}, {fp32, 2e-6}, {fixed16, 5e-4}}) {
    const krylov::Vectors in(device, lattice.space(), precision, kColumns);
    const krylov::Vectors out(device, lattice.space(), precision, kColumns);
    krylov::copy(device, x, in);
    k.apply(in, out, {});
    krylov::copy(device, out, found);
    krylov::axpby(device, -1, exact, 1, found);
    CHECK(std::ranges::max(solver.norms(found)) <= error * norms.front());
  }
  // A column of a solve has the bits that it would have alone.
  const int iterations = solver.cg(k, x, exact, {1e-9}, 0.01).back().iterations;
  const krylov::VectorsView last = found.column(0);
  CHECK(solver.cg(k, x.column(kColumns - 1), last, {1e-9}, 0.01).front().iterations == iterations);
  krylov::axpby(device, -1, exact.column(kColumns - 1), 1, last);
  CHECK(solver.norms(last).front() == 0);
}

TEST_CASE("a singular clover term and a zero mode are errors", "[gauge][quarks]") {
  // U_y = exp(i pi x sigma_3 / 2) gives F_xy = i sigma_3 everywhere, so A = 1 +- kappa csw.
  gauge::Configuration links = configuration_of({2, {4, 2, 2, 2}, 0, 1});
  const gauge::Configuration free = links;
  const comm::Layout box = links.lattice.layout(0);
  for (std::int64_t site = 0; site < exec::volume(box.extent); ++site) {
    const auto x = static_cast<double>(box.origin[0] + site % box.extent[0]);
    const std::complex<double> phase = std::polar(1.0, std::numbers::pi / 2 * x);
    std::ranges::copy(as_reals({phase, 0, 0, conj(phase)}), &links.links[8 * (4 * site + 1)]);
  }
  check_mentions(message_of<gauge::ExceptionalField>(
                     [&] { gauge::DiracOperator(world(), links, {0.125, 8}); }),
                 "the clover term is singular in 64 of its blocks");
  // Past that point the term is indefinite, and as good as any.
  gauge::DiracOperator indefinite(world(), links, {0.125, 24});
  check_near(indefinite.log_det_diagonal()[0], 16 * 4 * std::log(8.0), 1e-12);

  const gauge::HostSpinors constant(8 * exec::volume(box.extent), 1);
  gauge::DiracOperator massless(world(), free,
                                {.kappa = 0.125, .boundary = gauge::QuarkBoundary::periodic});
  check_mentions(message_of<gauge::ExceptionalField>([&] { massless.solve(constant); }),
                 "exceptional");
}

TEST_CASE("quarks refuse by name what they don't support", "[gauge][quarks]") {
  const auto refusal = [](const reference::Lattice& whole, const gauge::QuarkAction& action) {
    return message_of<InputError>(
        [&] { gauge::DiracOperator(world(), configuration_of(whole), action); });
  };
  check_mentions(refusal({1, {4, 2, 2, 4}, 1, 1}, {0.1}), "su2 or su3, and this is u1");
  check_mentions(refusal({2, {4, 4, 1, 4}, 1, 1, {3}}, {0.1}), "four dimensions");
  check_mentions(refusal({2, {4, 2, 3, 4}, 1, 1}, {0.1}), "even extents");
  check_mentions(refusal({2, {4, 2, 2, 2}, 1, 1, {4, true}}, {0.1}), "four or more");
  check_mentions(refusal({2, {4, 2, 2, 2}, 1, 1}, {.kappa = 0.1, .cf = 2}), "--cf has no effect");
  check_mentions(refusal({2, {4, 2, 2, 2}, 1, 1}, {1.3}), "kappa");
  check_mentions(message_of<InputError>([] {
                   gauge::QuarkLattice(world(), {.size = {256, 256, 256, 64}}, {}, {{0.1}});
                 }),
                 "lattice with quarks");
}

}  // namespace
}  // namespace lockstep::test
