#include "bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "command.hpp"
#include "lockstep/comm/decomposition.hpp"
#include "lockstep/error.hpp"

namespace lockstep::app {
namespace {

constexpr comm::Coords kGpuLattice{32, 32, 32, 32};
constexpr comm::Coords kCpuLattice{8, 8, 8, 8};
constexpr int kLargestScale = 30;

class Bench final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"APPLICATION", "gauge, sparse or potts; all applications if it is left out",
             &application_, false}};
  }

  io::Parameters parameters() override {
    return {{"size", "The gauge lattice; auto is 32^4 on the GPU and 8^4 on the CPU",
             io::extents(size_, "auto")},
            {"scale", "Of the R-MAT graph; 0 is 20 and 22 on the GPU, and 16 on the CPU",
             io::whole(scale_, {0, kLargestScale})},
            {"data", "Holds potts/5ptpA.aln.gz; without it, potts runs on a generated alignment",
             io::text(data_, "a folder")}};
  }

  Report run(const Invocation& invocation) override {
    if (!wants("gauge") && !wants("sparse") && !wants("potts")) {
      throw InputError(
          fmt::format("no benchmark for '{}': expected gauge, sparse or potts", application_));
    }
    const comm::Context& context = *invocation.context;
    const bool on_gpu = context.device().backend() == exec::Backend::cuda;
    if (size_ == comm::Coords{}) {
      size_ = on_gpu ? kGpuLattice : kCpuLattice;
    }
    std::vector<Result> results;
    reduce::Digest digest;
    if (wants("gauge")) {
      digest = bench_gauge(context, size_, results);
    }
    if (wants("sparse")) {
      const std::vector<int> usual = on_gpu ? std::vector{20, 22} : std::vector{16};
      digest = digest + bench_sparse(context, scale_ > 0 ? std::vector{scale_} : usual, results);
    }
    if (wants("potts")) {
      const std::string path = find_potts_alignment(context.ranks(), data_);
      if (path.empty() && !data_.empty() && !application_.empty()) {
        throw InputError(data_ + ": holds no potts/5ptpA.aln.gz");
      }
      if (path.empty()) {
        invocation.notify(
            "no --data folder with potts/5ptpA.aln.gz, so the Potts rows are for a generated "
            "alignment");
      }
      digest = digest + bench_potts(context, path, results);
    }
#if LOCKSTEP_WITH_CUDA
    if (on_gpu) {
      std::ranges::move(measure_ceilings(context), std::back_inserter(results));
    }
#endif

    Report report;
    report.add("device", context.device().name());
    if (wants("gauge")) {
      report.add("size", size_);
    }
    for (const Result& result : results) {
      report.json["results"].push_back(
          {{"name", result.name}, {"value", result.value}, {"unit", result.unit}});
      report.table.push_back({result.name, fmt::format("{:.4g} {}", result.value, result.unit)});
    }
    report.add("digest", digest.hex());
    return report;
  }

 private:
  [[nodiscard]] bool wants(std::string_view name) const {
    return application_.empty() || application_ == name;
  }

  std::string application_;
  std::string data_;
  comm::Coords size_{};
  int scale_ = 0;
};

}  // namespace

double median_ms(const comm::Context& context, int samples, const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  const auto time = [&] {
    context.device().synchronize(exec::Stream::compute);
    context.ranks().barrier();
    const Clock::time_point start = Clock::now();
    work();
    context.device().synchronize(exec::Stream::compute);
    return context.ranks().max(
        std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  };
  time();
  std::vector<double> times(samples);
  std::ranges::generate(times, time);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::unique_ptr<Command> make_bench() { return std::make_unique<Bench>(); }

}  // namespace lockstep::app
