/// The quarks' kernels on the GPU.

#include <algorithm>
#include <bit>

#include "gauge/quarks/backends/quark_kernels_impl.hpp"
#include "gauge/quarks/kernels/pass_kernel.hpp"
#include "krylov/kernels/product_sums.hpp"

namespace lockstep::gauge {
namespace {

constexpr int kPassThreads = 128;
/// The columns of a block, whose warps then share their links and clover terms in the L1 cache.
constexpr int kBlockColumns = kPassThreads / exec::kWarp;

/// The blocks that must fit on a multiprocessor, which leaves a thread 168 registers in double
/// precision and 128 in single. With one block more, the registers spill.
template <krylov::Precision P>
constexpr int kResidentBlocks = P == krylov::Precision::fp64 ? 3 : 4;

template <int N, krylov::Precision P, bool kHasFaces>
__global__ __launch_bounds__(kPassThreads, kResidentBlocks<P>)  //
    void run_pass(const __grid_constant__ exec::Tiling tiling,
                  const __grid_constant__ PassKernel<N, P, kHasFaces> kernel,
                  krylov::WarpProducts products, int first_column) {
  using Real = krylov::RealOf<P>;
  const int column = first_column + static_cast<int>(threadIdx.y);
  if (!kernel.pass.active.has(column)) {
    return;
  }
  Coords cell;
  std::array<Real, krylov::kProductTerms> terms{};
  if (tiling.locate({blockIdx.x, blockIdx.y, blockIdx.z}, threadIdx.x, cell)) {
    const QuarkSite s = kernel.stage.board.site(cell, kernel.pass.parity);
    terms = kernel(OneSite<Real>{s}, column);
  }
  products.add(column, terms);
}

template <int N, krylov::Precision P, bool kHasFaces>
void launch_pass(const exec::Cuda& launcher, const PassKernel<N, P, kHasFaces>& kernel) {
  // Every long row meets a face across x, whereas many warps of short rows have nothing to send.
  const int row_cells = kernel.pass.only_sends() ? 4 : 16;
  const int columns = kernel.pass.shape().columns;
  for (int first = 0; first < columns; first += kBlockColumns) {
    const auto together = static_cast<unsigned>(std::min(kBlockColumns, columns - first));
    const auto sites = static_cast<int>(kPassThreads / std::bit_ceil(together));
    const exec::Tiling tiling =
        exec::make_tiling(kernel.stage.faces.region, {.tile_sites = sites, .row_sites = row_cells});
    const dim3 blocks(tiling.blocks[0], tiling.blocks[1], tiling.blocks[2]);
    run_pass<<<blocks, dim3(sites, together), 0, launcher.queue(kernel.stage.faces.stream)>>>(
        tiling, kernel, krylov::WarpProducts(kernel.pass.products), first);
    exec::check_launch();
  }
}

struct GpuPasses {
  template <int N, krylov::Precision P>
  static void launch(const exec::Cuda& launcher, const StageGeometry& stage,
                     const DiracPass& pass) {
    // Only SU(3) is worth a second kernel, without the code for faces.
    constexpr bool kHasOneKernel = N != 3;
    if (stage.board.split_axes == 0) {
      launch_pass(launcher, PassKernel<N, P, kHasOneKernel>{stage, pass});
    } else {
      launch_pass(launcher, PassKernel<N, P, true>{stage, pass});
    }
  }
};

}  // namespace

std::unique_ptr<QuarkKernels> make_quark_kernels(const exec::Cuda& launcher, Group group) {
  return quark_kernels_for<GpuPasses>(launcher, group);
}

}  // namespace lockstep::gauge
