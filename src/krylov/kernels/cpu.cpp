/// Runs the solvers' kernels on the host's threads.

#include "krylov/kernels/product_sums.hpp"
#include "krylov/kernels/vector_kernels.hpp"
#include "reduce/sum_replicas.hpp"

namespace lockstep::krylov {

template <class Kernel>
void launch(const exec::OpenMp& launcher, const Pass& pass, const Kernel& kernel) {
  with_sites<Kernel>(pass.shape, [&]<class Sites>() {
    const auto run = [&](int column, std::int64_t begin, std::int64_t end) {
      const auto each_site = [&](const auto& work) {
        exec::run_native([&] {
          for (std::int64_t site = begin; site < end; ++site) {
            work(site);
          }
        });
      };
      if constexpr (std::is_same_v<Kernel, InnerProducts>) {
        ThreadProducts products(pass.products);
        each_site([&](std::int64_t site) {
          const auto terms = kernel.template at<Sites>(column, site);
          products.add([&](int i) { return terms[i]; });
        });
        products.merge(column);
      } else {
        each_site([&](std::int64_t site) { kernel.template at<Sites>(column, site); });
      }
    };
    share_sites(*launcher.device, pass.shape.space.sites, pass.shape.columns,
                [&](std::int64_t begin, std::int64_t end) {
                  for (int column = 0; column < pass.shape.columns; ++column) {
                    if (pass.active.has(column)) {
                      run(column, begin, end);
                    }
                  }
                });
  });
}

template void launch(const exec::OpenMp&, const Pass&, const Axpby&);
template void launch(const exec::OpenMp&, const Pass&, const Advance&);
template void launch(const exec::OpenMp&, const Pass&, const InnerProducts&);

void launch_step(const exec::OpenMp& /*launcher*/, const StepSums& sums, const ScalarStep& step) {
  const reduce::SumReplicas fold{std::int64_t{sums.columns} * step.sums * reduce::kLimbs,
                                 sums.limbs, sums.folded};
  for (std::int64_t limb = 0; sums.limbs != nullptr && limb < fold.count; ++limb) {
    fold(limb);
  }
  for (int column = 0; column < sums.columns; ++column) {
    if (step.all->paused[column] == 0) {
      std::array<double, kProductTerms> totals{};
      for (std::ptrdiff_t i = 0; i < step.sums; ++i) {
        const std::ptrdiff_t slot = std::ptrdiff_t{column} * step.sums + i;
        totals[i] = reduce::folded_value(sums.folded + 2 * slot * reduce::kLimbs);
      }
      step(column, totals.data());
    }
  }
}

}  // namespace lockstep::krylov
