/// The row of replicas that share a GPU. It times whole calls of `gauge::run_replicas`, with their
/// set-up, measurements and analysis, against a single run.
#include "lockstep/gauge/replicas.hpp"

#include "lockstep/error.hpp"
#include "tools/bench/bench.hpp"

namespace lockstep::tools {

Result bench_replicas(const comm::Context& context) {
  constexpr std::uint64_t kReplicas = 32;
  constexpr int kGpuSamples = 3;
  const bool on_gpu = context.device().backend() == exec::Backend::cuda;
  gauge::ReplicaSettings set{.replicas = kReplicas};
  set.run.theory.size = comm::Coords{8, 8, 8, 8};
  set.run.theory.beta = 6;
  set.run.update = gauge::Update::heatbath;
  set.run.updates = on_gpu ? 1000 : 1;
  const int samples = on_gpu ? kGpuSamples : 1;

  reduce::Digest alone;
  const double one_ms =
      median_ms(context, samples, [&] { alone = gauge::run(context, set.run).digest; });
  const double all_ms = median_ms(context, samples, [&] {
    if (gauge::run_replicas(context, set).replicas.front().digest != alone) {
      throw Error("the benchmark's first replica differs from the single run");
    }
  });
  return {"gauge.replicas", kReplicas * one_ms / all_ms, "ratio"};
}

}  // namespace lockstep::tools
