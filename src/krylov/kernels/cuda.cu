/// Runs the solvers' kernels on the GPU.

#include "exec/share.hpp"
#include "krylov/kernels/product_sums.hpp"
#include "krylov/kernels/vector_kernels.hpp"
#include "reduce/sum_replicas.hpp"

namespace lockstep::krylov {
namespace {

constexpr int kSiteThreads = 128;

/// Neighbouring blocks take the same sites of different columns, so a vector that all columns share
/// comes from memory once.
template <class Sites, class Kernel>
__global__ __launch_bounds__(kSiteThreads) void run_sites(const __grid_constant__ Pass pass,
                                                          const __grid_constant__ Kernel kernel,
                                                          WarpProducts products) {
  const auto columns = static_cast<unsigned>(pass.shape.columns);
  const auto column = static_cast<int>(blockIdx.x % columns);
  const std::int64_t site = std::int64_t{blockIdx.x / columns} * kSiteThreads + threadIdx.x;
  const bool inside = site < pass.shape.space.sites;
  if (!pass.active.has(column)) {
    return;
  }
  if constexpr (std::is_same_v<Kernel, InnerProducts>) {
    using Terms = std::array<typename Sites::Real, kProductTerms>;
    products.add(column, inside ? kernel.template at<Sites>(column, site) : Terms{});
  } else if (inside) {
    kernel.template at<Sites>(column, site);
  }
}

constexpr int kStepThreads = kProductTerms * reduce::kLimbs;

/// A block takes a column, with a thread for each limb of its sums. The kernel is bound by latency,
/// so its three phases share one launch.
__global__ __launch_bounds__(kStepThreads) void run_step(StepSums sums,
                                                         const __grid_constant__ ScalarStep step) {
  __shared__ std::array<std::uint64_t, std::size_t{2} * kStepThreads> folded;
  __shared__ std::array<double, kProductTerms> totals;
  const auto column = static_cast<int>(blockIdx.x);
  const std::int64_t limb = threadIdx.x;
  const std::int64_t first = std::int64_t{column} * blockDim.x;
  const bool is_paused = step.all->paused[column] != 0;
  if (sums.limbs != nullptr) {
    reduce::SumReplicas{blockDim.x, sums.limbs + first * reduce::kReplicas, folded.data()}(limb);
  } else {
    folded[2 * limb] = sums.folded[2 * (first + limb)];
    folded[2 * limb + 1] = sums.folded[2 * (first + limb) + 1];
  }
  __syncthreads();
  if (limb < step.sums) {
    totals[limb] = reduce::folded_value(&folded[2 * limb * reduce::kLimbs]);
  }
  __syncthreads();
  if (limb == 0 && !is_paused) {
    step(column, totals.data());
  }
}

}  // namespace

template <class Kernel>
void launch(const exec::Cuda& launcher, const Pass& pass, const Kernel& kernel) {
  const auto blocks = static_cast<unsigned>(exec::ceil_div(pass.shape.space.sites, kSiteThreads) *
                                            pass.shape.columns);
  if (blocks > 0) {
    with_sites<Kernel>(pass.shape, [&]<class Sites>() {
      run_sites<Sites><<<blocks, kSiteThreads, 0, launcher.queue(exec::Stream::compute)>>>(
          pass, kernel, WarpProducts(pass.products));
    });
    exec::check_launch();
  }
}

template void launch(const exec::Cuda&, const Pass&, const Axpby&);
template void launch(const exec::Cuda&, const Pass&, const Advance&);
template void launch(const exec::Cuda&, const Pass&, const InnerProducts&);

void launch_step(const exec::Cuda& launcher, const StepSums& sums, const ScalarStep& step) {
  run_step<<<sums.columns, step.sums * reduce::kLimbs, 0, launcher.queue(exec::Stream::compute)>>>(
      sums, step);
  exec::check_launch();
}

}  // namespace lockstep::krylov
