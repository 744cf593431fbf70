#include "bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>

#include "command.hpp"
#include "lockstep/comm/decomposition.hpp"
#include "lockstep/error.hpp"
#include "lockstep/md/system.hpp"
#include "lockstep/potts/alignment.hpp"
#include "steps.hpp"

namespace lockstep::app {
namespace {

constexpr StepSizes kGpuSizes{{32, 32, 32, 32}, 20, 222, 25086, 81'920'000};
constexpr StepSizes kCpuSizes{{8, 8, 8, 8}, 16, 64, 750, 409'600};
constexpr int kLargestScale = 30;

using Clock = std::chrono::steady_clock;

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

void add_row(const Result& result, Report& report) {
  Json row{{"name", result.name}, {"value", result.value}, {"unit", result.unit}};
  std::string text = fmt::format("{:.4g} {}", result.value, result.unit);
  if (result.plain) {
    const double speedup =
        result.unit == "ms" ? *result.plain / result.value : result.value / *result.plain;
    row["plain"] = *result.plain;
    row["speedup"] = speedup;
    text = fmt::format("{:14}{:.1f} times as fast as plain scalar code, {:.4g}", text, speedup,
                       *result.plain);
  }
  report.json["results"].push_back(row);
  report.table.push_back({result.name, text});
}

class Bench final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"APPLICATION",
             "gauge, sparse, potts, md or inflation; all applications if it is left out",
             &application_, false}};
  }

  io::Parameters parameters() override {
    return {
        {"size",
         "The gauge lattice; auto is 32^4 on the GPU and 8^4 on the CPU. Odd extents have no "
         "heatbath rows",
         io::extents(size_, "auto")},
        {"scale", "Of the R-MAT graph; 0 is 20 and 22 on the GPU, and 16 on the CPU",
         io::whole(scale_, {0, kLargestScale})},
        {"data", "Holds the files of the potts and md rows; without it, they run on generated ones",
         io::text(data_, "a folder")},
        {"columns", "Of the Potts step's alignment; auto is 222 on the GPU and 64 on the CPU",
         io::whole(columns_, {2, potts::Alignment::kMostColumns})},
        {"atoms", "Of the MD step's system; auto is 25,086 on the GPU and 750 on the CPU",
         io::whole(atoms_, {6, md::kMostAtoms})},
        {"histories", "Of the inflation step; auto is 81,920,000 on the GPU and 409,600 on the CPU",
         io::whole(histories_, {2, std::uint64_t{1} << 40})},
        {"steps-only", "Leave out the kernels' rows, as a scaling sweep does",
         io::on_off(steps_only_)}};
  }

  Report run(const Invocation& invocation) override {
    if (!wants("gauge") && !wants("sparse") && !wants("potts") && !wants("md") &&
        !wants("inflation")) {
      throw InputError(fmt::format(
          "no benchmark for '{}': expected gauge, sparse, potts, md or inflation", application_));
    }
    const comm::Context& context = *invocation.context;
    const bool on_gpu = context.device().backend() == exec::Backend::cuda;
    const StepSizes& usual = on_gpu ? kGpuSizes : kCpuSizes;
    size_ = size_ == comm::Coords{} ? usual.lattice : size_;

    Report report;
    report.add("device", context.device().name());
    report.add("ranks", context.ranks().size());
    report.add("transport", context.transport().name());
    if (wants("gauge")) {
      report.add("size", size_);
    }
    report.json["results"] = Json::array();
    const reduce::Digest kernels = steps_only_ ? reduce::Digest{} : add_kernels(invocation, report);
    const StepSizes sizes{size_, scale_ > 0 ? scale_ : usual.scale,
                          static_cast<int>(columns_.value_or(usual.columns)),
                          static_cast<int>(atoms_.value_or(usual.atoms)),
                          histories_.value_or(usual.histories)};
    report.add("digest", (kernels + bench_steps(context, application_, sizes, report)).hex());
    return report;
  }

 private:
  reduce::Digest add_kernels(const Invocation& invocation, Report& report) const {
    const comm::Context& context = *invocation.context;
    const bool on_gpu = context.device().backend() == exec::Backend::cuda;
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
      const std::string path = find_data(context.ranks(), data_, "potts", "5ptpA.aln");
      if (path.empty()) {
        do_without(invocation, "potts/5ptpA.aln.gz");
      }
      digest = digest + bench_potts(context, path, results);
    }
    if (wants("md")) {
      const bool is_real = has_md_systems(context.ranks(), data_);
      if (!is_real) {
        do_without(
            invocation,
            "md/{dhfr_obc2_nocut,dhfr_gbsa_cut2nm,nucleosome_obc2_nocut}/{system,state}.xml.gz");
      }
      digest = digest + bench_md(context, is_real ? data_ : "", results);
    }
    if (wants("inflation")) {
      digest = digest + bench_inflation(context, results);
    }
#if LOCKSTEP_WITH_CUDA
    if (on_gpu) {
      std::ranges::move(measure_ceilings(context), std::back_inserter(results));
    }
#endif
    for (const Result& result : results) {
      add_row(result, report);
    }
    return digest;
  }

  [[nodiscard]] bool wants(std::string_view name) const {
    return application_.empty() || application_ == name;
  }

  void do_without(const Invocation& invocation, std::string_view files) const {
    if (!data_.empty() && !application_.empty()) {
      throw InputError(fmt::format("{}: holds no {}", data_, files));
    }
    invocation.notify(
        fmt::format("no --data folder with {}, so those rows are for generated input", files));
  }

  std::string application_;
  std::string data_;
  comm::Coords size_{};
  int scale_ = 0;
  std::optional<std::uint64_t> columns_;
  std::optional<std::uint64_t> atoms_;
  std::optional<std::uint64_t> histories_;
  bool steps_only_ = false;
};

}  // namespace

bool times_plain(const comm::Context& context) {
  return context.device().backend() == exec::Backend::cpu && context.ranks().size() == 1;
}

double plain_ms(const std::function<void()>& work) {
  constexpr std::size_t kMostCalls = 5;
  constexpr double kMostMs = 1000;
  std::vector<double> times;
  for (double spent = 0; times.size() < kMostCalls && spent < kMostMs; spent += times.back()) {
    const Clock::time_point start = Clock::now();
    work();
    times.push_back(ms_since(start));
  }
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

void require_close(std::string_view what, double found, double expected, double tolerance) {
  if (!(std::abs(found - expected) <= tolerance)) {
    throw Error(fmt::format("the benchmark's {} is {}, and should be {} to within {}", what, found,
                            expected, tolerance));
  }
}

double median_ms(const comm::Context& context, int samples, const std::function<void()>& work) {
  const auto time = [&] {
    context.device().synchronize(exec::Stream::compute);
    context.ranks().barrier();
    const Clock::time_point start = Clock::now();
    work();
    context.device().synchronize(exec::Stream::compute);
    return context.ranks().max(ms_since(start));
  };
  time();
  std::vector<double> times(samples);
  std::ranges::generate(times, time);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::string find_data(const comm::Communicator& ranks, const std::string& data,
                      const std::string& application, const std::string& name) {
  return ranks.ask_root([&] {
    std::error_code unreadable;
    const std::filesystem::path top(data);
    for (const auto& path : {top / application / (name + ".gz"), top / application / name,
                             top / (name + ".gz"), top / name}) {
      if (!data.empty() && std::filesystem::exists(path, unreadable)) {
        return path.string();
      }
    }
    return std::string();
  });
}

std::unique_ptr<Command> make_bench() { return std::make_unique<Bench>(); }

}  // namespace lockstep::app
