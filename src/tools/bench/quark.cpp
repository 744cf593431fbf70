/// The quark rows. Each times the calls that the commands make, on links thermalised at beta 6.
#include <algorithm>
#include <cmath>

#include "gauge/correlators/meson_solver.hpp"
#include "gauge/quarks/host_spinors.hpp"
#include "lockstep/gauge/files.hpp"
#include "lockstep/gauge/heatbath.hpp"
#include "tools/bench/bench.hpp"
#include "tools/bench/plain/plain.hpp"
#include "tools/steps/quark_step.hpp"

namespace lockstep::tools {
namespace {

using gauge::kEven;
using gauge::kOdd;

constexpr double kSolveTolerance = 1e-10;

gauge::Configuration generated_links(const comm::Context& context, const comm::Coords& size) {
  constexpr int kUpdates = 10;
  constexpr int kOverrelaxations = 2;
  const auto heatbath = gauge::Heatbath::create(context, {.size = size}, gauge::Precision::fp64);
  heatbath->randomise(1);
  for (int i = 0; i < kUpdates; ++i) {
    heatbath->update(1, i, kOverrelaxations);
  }
  return heatbath->links();
}

/// The benchmark's operator on some links.
struct LoadedQuarks {
  LoadedQuarks(const comm::Context& context, const gauge::Configuration& links,
               const comm::Split& split = {})
      : lattice(context, theory_of(links), split, {bench_quarks()}),
        dirac(lattice, bench_quarks()),
        solver(context) {
    lattice.field().set_links(links, gauge::Unitarity::restored);
    lattice.update_links();
    dirac.update();
  }

  gauge::QuarkLattice lattice;
  gauge::Dirac dirac;
  krylov::Solver solver;
};

/// Times the plain code's hopping term, and checks ours against it.
template <class Real>
double plain_hop_ms(const gauge::Configuration& links, const gauge::HostSpinors& in,
                    const gauge::HostSpinors& ours, double tolerance) {
  const plain::Lattice<Real> lattice(links.lattice.global(), links.links);
  const std::vector<std::complex<Real>> rounded(in.begin(), in.end());
  std::vector<std::complex<Real>> out(in.size());
  const double ms = plain_ms([&] { lattice.hop(rounded, out); });
  double largest = 0;
  for (std::size_t i = 0; i < out.size(); ++i) {
    largest = std::max(largest, std::abs(ours[i] - std::complex<double>(out[i])));
  }
  require_close("hopping term, less the plain code's,", largest, 0, tolerance);
  return ms;
}

/// For a random x, |H x|^2 is near 16 |x|^2, and it equals (x, adjoint(H) H x).
template <class Real>
Result hop_row(LoadedQuarks& quarks, krylov::Precision precision, const char* name) {
  constexpr int kHops = 10;
  constexpr int kSamples = 15;
  constexpr double kTolerance = 200 * std::numeric_limits<Real>::epsilon();
  gauge::QuarkLattice& lattice = quarks.lattice;
  exec::Device& device = lattice.device();
  const gauge::QuarkField x = lattice.make_field();
  const gauge::QuarkField y = lattice.make_field();
  const krylov::Vectors in(device, lattice.space(), precision);
  const krylov::Vectors out(device, lattice.space(), precision);
  lattice.kernels().fill(lattice.sites(kOdd), {.out = x[kOdd], .stream = {1, "bench.quark"}});
  krylov::copy(device, x[kOdd], in);
  const auto hops = [&] {
    for (int i = 0; i < kHops; ++i) {
      lattice.run({.parity = kEven, .hop = quarks.dirac.hop(in), .out = out});
    }
  };
  Result row{name, median_ms(lattice.context(), kSamples, hops) / kHops, "ms"};

  krylov::copy(device, out, y[kEven]);
  lattice.run(
      {.parity = kOdd, .hop = quarks.dirac.hop(y[kEven], gauge::Dagger::yes), .out = y[kOdd]});
  const double square = std::pow(quarks.solver.norms(y[kEven]).front(), 2);
  const auto sites = static_cast<double>(exec::volume(lattice.setup().theory.size));
  require_close("|H x|^2 over |x|^2", square / std::pow(quarks.solver.norms(x[kOdd]).front(), 2),
                16, 64 / std::sqrt(sites));
  require_close("(x, adjoint(H) H x) over |H x|^2",
                quarks.solver.inner_products(x[kOdd], y[kOdd]).front().real() / square, 1,
                kTolerance);
  if (times_plain(lattice.context())) {
    krylov::set_zero(device, x[kEven]);
    krylov::set_zero(device, y[kOdd]);
    row.plain = plain_hop_ms<Real>(lattice.field().links(), downloaded(lattice, x),
                                   downloaded(lattice, y), kTolerance);
  }
  return row;
}

/// Solves the even-odd normal equations for one point source, and returns the solution's digest.
reduce::Digest add_cg_rows(LoadedQuarks& quarks, int samples, const std::string& suffix,
                           std::vector<Result>& results) {
  const gauge::QuarkLattice& lattice = quarks.lattice;
  const gauge::QuarkField b = lattice.make_field();
  const gauge::QuarkField x = lattice.make_field();
  for (const gauge::Parity parity : gauge::kParities) {
    lattice.kernels().fill(lattice.sites(parity), {b[parity], gauge::SpinorFill::point});
  }
  gauge::even_source(quarks.dirac, b, x[kOdd]);
  gauge::EvenOdd(quarks.dirac).apply_adjoint(x[kOdd], b[kEven], {});
  gauge::EvenOddSquared squared(quarks.dirac);
  int iterations = 0;
  const double ms = median_ms(lattice.context(), samples, [&] {
    iterations =
        quarks.solver.cg(squared, b[kEven], x[kEven], {kSolveTolerance}).front().iterations;
  });
  squared.apply(x[kEven], b[kOdd], {});
  krylov::axpby(lattice.device(), -1, b[kEven], 1, b[kOdd]);
  require_close("residual of CG",
                quarks.solver.norms(b[kOdd]).front() / quarks.solver.norms(b[kEven]).front(), 0,
                kSolveTolerance);
  results.push_back({"quark.cg" + suffix, ms / 1000, "s"});
  results.push_back(
      {"quark.cg_iterations" + suffix, static_cast<double>(iterations), "iterations"});
  return digest_of(lattice, x);
}

void add_halo_rows(const comm::Context& context, const gauge::Configuration& links, int samples,
                   std::vector<Result>& results) {
  const auto timed = [&](const comm::Split& split) {
    LoadedQuarks quarks(context, links, split);
    CgBatch batch(quarks.dirac);
    const double ms = median_ms(context, samples, [&] { batch.run(); });
    return std::pair{ms, batch.digest()};
  };
  const auto alone = timed({});
  for (const bool is_remote : {false, true}) {
    const auto [ms, digest] = timed({.halo_everywhere = true, .remote_neighbours = is_remote});
    if (digest != alone.second) {
      throw Error("the benchmark's iterations differ with and without faces");
    }
    results.push_back(
        {is_remote ? "quark.halo_ratio_remote" : "quark.halo_ratio", ms / alone.first, "ratio"});
  }
}

/// Each sample prepares the links and the clover term, solves for the twelve sources, and contracts
/// them. It returns the correlators' digest.
reduce::Digest add_propagator_rows(const comm::Context& context, const gauge::Configuration& links,
                                   int samples, const std::string& suffix,
                                   std::vector<Result>& results) {
  context.device().reset_peak();
  gauge::MesonSolver mesons(context, theory_of(links),
                            {.action = bench_quarks(), .tolerance = kSolveTolerance}, {});
  mesons.field().set_links(links, gauge::Unitarity::restored);
  gauge::MesonCorrelators measured;
  const double ms = median_ms(context, samples, [&] { measured = mesons.measure(); });
  require_close("residual of the propagator", measured.residual, 0, kSolveTolerance);
  results.push_back({"quark.propagator" + suffix, ms / 1000, "s"});
  results.push_back(
      {"quark.propagator_memory",
       1e-9 * static_cast<double>(context.ranks().max_whole(context.device().peak_bytes())), "GB"});
  return reduce::Digest::of("correlators", measured.values);
}

}  // namespace

gauge::Configuration tiled_links(const comm::Context& context, const std::string& path,
                                 const comm::Coords& size) {
  const gauge::Configuration tile = gauge::read_configuration(context.alone(), path).configuration;
  const comm::Coords& period = tile.lattice.global();
  const std::int64_t width = std::ssize(tile.links) / exec::volume(period);
  gauge::Configuration links{tile.group, {size, {}, context.ranks()}};
  const comm::Layout layout = links.lattice.layout(0);
  links.links.reserve(width * exec::volume(layout.extent));
  exec::visit_rows(layout.owned(), 0, exec::row_count(layout.owned()), [&](const comm::Coords& x) {
    comm::Coords within = layout.global_site(x);
    std::ranges::transform(within, period, within.begin(), std::modulus());
    const auto first = tile.links.begin() + exec::position(within, period) * width;
    links.links.insert(links.links.end(), first, first + width);
  });
  return links;
}

reduce::Digest bench_quark(const comm::Context& context, const comm::Coords& size,
                           const std::string& path, std::vector<Result>& results) {
  gauge::require_quarks_possible({.size = size}, bench_quarks());
  const gauge::Configuration links =
      path.empty() ? generated_links(context, size) : tiled_links(context, path, size);
  const std::string suffix = path.empty() ? ".generated" : "";
  const int samples = context.device().backend() == exec::Backend::cuda ? 3 : 1;
  reduce::Digest digest;
  {
    LoadedQuarks quarks(context, links);
    results.push_back(hop_row<double>(quarks, krylov::Precision::fp64, "quark.hop.f64"));
    results.push_back(hop_row<float>(quarks, krylov::Precision::fp32, "quark.hop.f32"));
    digest = add_cg_rows(quarks, samples, suffix, results);
  }
  digest = digest + add_propagator_rows(context, links, samples, suffix, results);
  add_halo_rows(context, links, 3 * samples, results);
  return digest;
}

}  // namespace lockstep::tools
