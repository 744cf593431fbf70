/// The `bench` command, and the timers that the applications' benchmarks share.

#include "tools/bench/bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>

#include "lockstep/comm/decomposition.hpp"
#include "lockstep/error.hpp"
#include "tools/commands.hpp"

namespace lockstep::tools {
namespace {

using Clock = std::chrono::steady_clock;

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

void add_row(const Result& result, io::Report& report) {
  io::Json row{{"name", result.name}, {"value", result.value}, {"unit", result.unit}};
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

struct BenchOptions {
  RowChoice rows;
  std::string data;
  SizeOptions sizes;
  bool steps_only = false;
};

std::vector<io::Argument> bench_arguments(BenchOptions& options) {
  return {{"APPLICATION",
           "gauge, quark, sparse, potts, md or inflation; all applications if it is left out",
           &options.rows.application, false}};
}

io::Parameters bench_parameters(BenchOptions& options) {
  return io::joined(
      io::in_group("Work to time",
                   {{"data",
                     "The folder with the files of the quark, potts and md rows; without it, they "
                     "run on generated ones",
                     io::file_name(options.data, "a folder")},
                    {"steps-only", "Leave out the kernels' rows, as a scaling sweep does",
                     io::on_off(options.steps_only)},
                    {"only", "The name of the one row that is wanted, such as md.pme_step",
                     io::text(options.rows.only, "the name of a row")}}),
      parameters_of(options.sizes));
}

void note_missing_data(const BenchOptions& options, const io::Log& log, std::string_view files) {
  if (!options.data.empty() && !options.rows.application.empty()) {
    throw InputError(fmt::format("{}: holds no {}", options.data, files));
  }
  log.note(fmt::format("no --data folder with {}, so those rows are for generated input", files));
}

reduce::Digest add_quark_rows(const comm::Context& context, const BenchOptions& options,
                              const io::Log& log, std::vector<Result>& results) {
  constexpr int kTileExtent = 8;
  const comm::Coords size = options.sizes.resolved(context.device().backend()).lattice;
  const auto is_multiple_of = [&](int unit) {
    return std::ranges::all_of(size, [&](int extent) { return extent % unit == 0; });
  };
  if (!is_multiple_of(2) && options.rows.application.empty()) {
    return {};
  }
  std::string path = find_data(context.ranks(), options.data, "gauge", "milc_8x8x8x8_b6.0.milc");
  if (path.empty()) {
    note_missing_data(options, log, "gauge/milc_8x8x8x8_b6.0.milc");
  } else if (!is_multiple_of(kTileExtent)) {
    log.note(
        "the 8^4 configuration doesn't tile this lattice, so the quark rows are for generated "
        "input");
    path.clear();
  }
  return bench_quark(context, size, path, results);
}

reduce::Digest add_potts_rows(const comm::Context& context, const BenchOptions& options,
                              const io::Log& log, std::vector<Result>& results) {
  const std::string path = find_data(context.ranks(), options.data, "potts", "5ptpA.aln");
  if (path.empty()) {
    note_missing_data(options, log, "potts/5ptpA.aln.gz");
  }
  return bench_potts(context, path, results);
}

reduce::Digest add_kernels(const comm::Context& context, const BenchOptions& options,
                           const io::Log& log, io::Report& report) {
  const bool on_gpu = context.device().backend() == exec::Backend::cuda;
  std::vector<Result> results;
  reduce::Digest digest;
  const bool is_large_group = options.rows.only.starts_with("gauge.force.su");
  if (options.rows.has_any_of("gauge") && !is_large_group) {
    digest =
        bench_gauge(context, options.sizes.resolved(context.device().backend()).lattice, results);
    if (context.ranks().size() == 1) {
      results.push_back(bench_replicas(context));
    }
  }
  if (options.rows.has_any_of("quark")) {
    digest = digest + add_quark_rows(context, options, log, results);
  }
  if (options.rows.has_any_of("sparse")) {
    const int scale = options.sizes.scale;
    const std::vector<int> defaults = on_gpu ? std::vector{20, 22} : std::vector{16};
    const std::vector<int> scales = scale > 0 ? std::vector{scale} : defaults;
    digest = digest + bench_sparse(context, scales, options.rows, results);
    digest = digest + bench_general_sparse(context, scales, options.rows, log, results);
  }
  if (options.rows.has_any_of("potts")) {
    digest = digest + add_potts_rows(context, options, log, results);
  }
  if (options.rows.has_any_of("md")) {
    const bool is_real = has_md_systems(context.ranks(), options.data);
    if (!is_real) {
      note_missing_data(options, log,
                        "md/{dhfr_obc2_nocut,dhfr_gbsa_cut2nm,nucleosome_obc2_nocut,dhfr_pme}/"
                        "{system,state}.xml.gz");
    }
    digest = digest + bench_md(context, is_real ? options.data : "", options.rows, results);
  }
  if (options.rows.has_any_of("inflation")) {
    digest = digest + bench_inflation(context, options.rows, results);
  }
#if LOCKSTEP_WITH_CUDA
  if (on_gpu &&
      (options.rows.only.empty() || options.rows.has_any_of("ceiling") || is_large_group)) {
    const std::vector<Result> ceilings = measure_ceilings(context);
    const double rate = std::ranges::find(ceilings, "ceiling.f64", &Result::name)->value;
    std::ranges::move(bench_large_groups(context, options.rows, rate), std::back_inserter(results));
    std::ranges::copy(ceilings, std::back_inserter(results));
  }
#endif
  const std::string& only = options.rows.only;
  std::erase_if(results, [&](const Result& row) { return !only.empty() && row.name != only; });
  if (!only.empty() && results.empty()) {
    throw InputError(
        fmt::format("this job has no row called '{}'; without --only, bench lists all", only));
  }
  for (const Result& result : results) {
    add_row(result, report);
  }
  return digest;
}

io::Report bench(const comm::Context& context, const BenchOptions& options,
                 const io::Observer& observer) {
  const auto& [application, only] = options.rows;
  if (!application.empty() &&
      std::ranges::count(step_kinds(), application, &StepKind::application) == 0) {
    throw InputError(
        fmt::format("no benchmark for '{}': expected gauge, quark, sparse, potts, md or inflation",
                    application));
  }
  if (!application.empty() && !options.rows.has_any_of(application)) {
    throw InputError(fmt::format("--only {} is no row of {}", only, application));
  }
  const bool is_one_step = std::ranges::count(step_kinds(), only, &StepKind::name) > 0;
  if (options.steps_only && !only.empty()) {
    kind_named(only);
  }
  const StepSizes sizes = options.sizes.resolved(context.device().backend());

  io::Report report;
  report.add("device", context.device().name());
  report.add("ranks", context.ranks().size());
  report.add("transport", context.transport().name());
  if (options.rows.has_any_of("gauge") || options.rows.has_any_of("quark")) {
    report.add("size", sizes.lattice);
  }
  report.json["results"] = io::Json::array();
  const reduce::Digest kernels = options.steps_only || is_one_step
                                     ? reduce::Digest{}
                                     : add_kernels(context, options, io::Log(observer), report);
  report.add("digest", (kernels + bench_steps(context, options.rows, sizes, report)).hex());
  return report;
}

}  // namespace

bool times_plain(const comm::Context& context) {
  return context.device().backend() == exec::Backend::cpu && context.ranks().size() == 1;
}

double plain_ms(const std::function<void()>& work) {
  constexpr std::size_t kMaxCalls = 5;
  constexpr double kMaxMs = 1000;
  std::vector<double> times;
  for (double spent = 0; times.size() < kMaxCalls && spent < kMaxMs; spent += times.back()) {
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

io::Command bench_command() {
  return io::make_command<BenchOptions>({.name = "bench",
                                         .help = "Time the kernels that the commands run",
                                         .parameters = bench_parameters,
                                         .arguments = bench_arguments,
                                         .run = bench});
}

}  // namespace lockstep::tools
