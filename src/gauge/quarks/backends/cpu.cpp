/// The quarks' kernels on the host's threads. A pass has a site in each lane of an AVX2 register,
/// or without AVX2 takes one site at a time and gets the same bits.

#ifdef __x86_64__
#include "gauge/quarks/kernels/simd_lanes.hpp"
#endif

#include "gauge/quarks/backends/quark_kernels_impl.hpp"
#include "gauge/quarks/kernels/pass_kernel.hpp"
#include "krylov/kernels/product_sums.hpp"

namespace lockstep::gauge {
namespace {

/// Runs a pass on some sites of one column.
template <class Kernel>
void run_pass_on(const Kernel& kernel, std::span<const QuarkSite> sites, int column,
                 krylov::ThreadProducts& products) {
  using Real = typename Kernel::Real;
#ifdef __x86_64__
  if (exec::uses_avx2()) {
    constexpr std::size_t kLanes = LaneSites<Real>::kLanes;
    for (std::size_t first = 0; first < sites.size(); first += kLanes) {
      LaneSites<Real> lanes{};
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        lanes.set(static_cast<int>(lane), sites[std::min(first + lane, sites.size() - 1)]);
      }
      std::array<std::array<Real, kLanes>, krylov::kProductTerms> terms{};
      exec::detail::run_with_avx2(
          [&] { terms = krylov::same_bits<decltype(terms)>(kernel(lanes, column)); });
      for (std::size_t lane = 0; lane < std::min(kLanes, sites.size() - first); ++lane) {
        products.add([&](int i) { return terms[i][lane]; });
      }
    }
    return;
  }
#endif
  for (const QuarkSite& site : sites) {
    const auto terms = kernel(OneSite<Real>{site}, column);
    products.add([&](int i) { return terms[i]; });
  }
}

using RunSites = std::function<void(std::span<const QuarkSite>, int, krylov::ThreadProducts&)>;

/// Shares a stage's rows among the threads. A few rows at a time go through all the columns, which
/// find their links in the cache.
void share_pass(const exec::Device& device, const StageGeometry& stage, const DiracPass& pass,
                const RunSites& run) {
  constexpr std::size_t kBatchSites = 64;
  const exec::Region& region = stage.faces.region;
  const int columns = pass.shape().columns;
  const auto run_rows = [&](std::int64_t begin, std::int64_t end) {
    std::vector products(columns, krylov::ThreadProducts(pass.products));
    std::array<QuarkSite, kBatchSites> batch{};
    std::size_t count = 0;
    const auto flush = [&] {
      for (int column = 0; column < columns; ++column) {
        if (pass.active.has(column)) {
          run(std::span(batch).first(count), column, products[column]);
        }
      }
      count = 0;
    };
    exec::visit_rows(region, begin, end, [&](const Coords& cell) {
      batch[count++] = stage.board.site(cell, pass.parity);
      if (count == kBatchSites) {
        flush();
      }
    });
    flush();
    for (int column = 0; column < columns; ++column) {
      products[column].merge(column);
    }
  };
  krylov::share_sites(device, exec::row_count(region), std::int64_t{region.extent[0]} * columns,
                      run_rows);
}

struct CpuPasses {
  template <int N, krylov::Precision P>
  static void launch(const exec::OpenMp& launcher, const StageGeometry& stage,
                     const DiracPass& pass) {
    const PassKernel<N, P, true> kernel{stage, pass};
    share_pass(*launcher.device, stage, pass,
               [&](std::span<const QuarkSite> sites, int column, krylov::ThreadProducts& products) {
                 run_pass_on(kernel, sites, column, products);
               });
  }
};

}  // namespace

std::unique_ptr<QuarkKernels> make_quark_kernels(const exec::OpenMp& launcher, Group group) {
  return quark_kernels_for<CpuPasses>(launcher, group);
}

}  // namespace lockstep::gauge
