#include "inflation/campaign.hpp"

#include <fmt/format.h>

#include "exec/clock.hpp"
#include "exec/share.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::inflation {
namespace {

using exec::seconds_since;
using exec::WallClock;

/// Validates first, so that a bad value is named before any file is looked at.
io::CheckpointSettings checked_settings(const io::Parameters& parameters,
                                        const Sampling& sampling) {
  io::validate(parameters);
  return sampling.checkpoints;
}

/// The start, the barriers, and the coefficients at and near the start.
std::vector<double> fingerprint_of(const detail::Process& process) {
  const auto& [lower, upper] = process.barriers;
  std::vector<double> numbers{static_cast<double>(lower.kind), lower.at,
                              static_cast<double>(upper.kind), upper.at};
  std::ranges::copy(process.identity, std::back_inserter(numbers));
  for (int moved = -1; moved < process.components; ++moved) {
    detail::Point x = process.start;
    if (moved >= 0) {
      x[moved] += x[moved] == 0 ? 1e-3 : x[moved] / 128;
      x[0] = detail::within(process.barriers, x[0]);
    }
    const detail::Coefficients at = process.at(x);
    for (int c = 0; c < process.components; ++c) {
      numbers.insert(numbers.end(), {x[c], at.drift[c], at.noise[c]});
    }
    numbers.push_back(at.rate);
  }
  return numbers;
}

/// To rounding, which another maths library may change.
bool is_same_number(double a, double b) {
  return a == b || std::abs(a - b) <= 1e-12 * std::abs(a) || (std::isnan(a) && std::isnan(b));
}

}  // namespace

Campaign::Campaign(const comm::Context& context, std::string command, std::string unit,
                   Sampling& sampling, const io::Parameters& parameters, const Observer& observer,
                   const std::function<void(const io::RunFileReader&)>& load)
    : context_(&context),
      command_(std::move(command)),
      unit_(std::move(unit)),
      sampling_(&sampling),
      parameters_(&parameters),
      observer_(&observer),
      job_(context, checked_settings(parameters, sampling), "inflation", observer.notify) {
  io::Names inherited = sampling.unset;
  for (const io::Parameter& parameter : parameters) {
    if (parameter.binding.value() == io::Value("auto")) {
      inherited.insert(parameter.name);
    }
  }
  job_.restore([&](const io::RunFileReader& file) {
    if (const std::string stored = io::to_text(file.get("command")); stored != command_) {
      throw InputError(fmt::format("{}: is from inflation {}, which inflation {} can't resume",
                                   file.path(), stored, command_));
    }
    io::inherit(file, parameters, inherited);
    io::require_same_physics(file, parameters);
    restore(file);
    if (load) {
      load(file);
    }
  });
}

void Campaign::restore(const io::RunFileReader& file) {
  effort_.resumed_at = file.whole("samples");
  if (const std::uint64_t asked = sampling_->count.value_or(0); asked < effort_.resumed_at) {
    throw InputError(fmt::format("{}: already holds {} {}, more than the {} asked for", file.path(),
                                 effort_.resumed_at, unit_, asked));
  }
  done_ = file.whole("samples_carried");
  carried_ = reduce::WideSum::from_halves(file.read("carried_sums"));
  fingerprint_ = file.read("model_fingerprint");
}

void Campaign::adopt(const detail::Process& process) {
  const auto& [lower, upper] = process.barriers;
  if (lower.kind != Barrier::Kind::none && upper.kind != Barrier::Kind::none &&
      !(lower.at < upper.at)) {
    throw InputError(fmt::format("the lower barrier, at {}, must lie below the upper one, at {}",
                                 lower.at, upper.at));
  }
  std::vector<double> found = fingerprint_of(process);
  if (!fingerprint_.empty() && !std::ranges::equal(fingerprint_, found, is_same_number)) {
    throw InputError(sampling_->checkpoints.output +
                     ": cannot resume with changed physics: the model or its potential differs");
  }
  fingerprint_ = std::move(found);
}

std::uint64_t Campaign::settle_count(std::uint64_t on_gpu, std::uint64_t on_cpu) {
  const bool is_cpu = context_->device().backend() == exec::Backend::cpu;
  if (!sampling_->count && is_cpu) {
    observer_->notify(
        fmt::format("on the CPU the default is {} {}, fewer than the GPU's {}; --{} sets it",
                    on_cpu, unit_, on_gpu, unit_));
  }
  total_ = sampling_->count.value_or(is_cpu ? on_cpu : on_gpu);
  sampling_->count = total_;
  return total_;
}

void Campaign::sample(const Sampler& sampler, std::uint64_t first, std::uint64_t end) const {
  const exec::TraceRange range("inflation.sample");
  const comm::Communicator& ranks = context_->ranks();
  const std::uint64_t chunks = exec::pieces(end - first, sampler.chunk);
  const auto bound = [&](int rank) {
    return std::min(end, first + sampler.chunk * exec::share(chunks, rank, ranks.size()));
  };
  const std::uint64_t own_end = bound(ranks.rank() + 1);
  for (std::uint64_t next = bound(ranks.rank()); next < own_end; next += sampler.batch) {
    sampler.sample({next, static_cast<std::int64_t>(std::min(sampler.batch, own_end - next))});
  }
  context_->device().synchronize(exec::Stream::compute);
}

void Campaign::write(io::RunFileWriter& file, const Sampler& sampler, const Totals& totals,
                     std::uint64_t count) const {
  file.set("command", command_);
  file.set(*parameters_);
  file.set("samples", count);
  file.set("samples_carried", done_);
  file.write("carried_sums", reduce::WideSum::to_halves(carried_));
  file.write("model_fingerprint", fingerprint_);
  sampler.write(file, totals, count);
}

Totals Campaign::collect(const Sampler& sampler) {
  constexpr double kShortRound = 0.2;
  if (effort_.resumed_at > 0) {
    if (carried_.size() != sampler.tally->size() || done_ % sampler.chunk != 0 || done_ > total_) {
      throw DamagedFile(sampling_->checkpoints.output + ": damaged: its sums don't fit its run");
    }
    observer_->notify(fmt::format("going on from {} {}", effort_.resumed_at, unit_));
  }
  carried_.resize(sampler.tally->size());
  const std::uint64_t whole = total_ / sampler.chunk * sampler.chunk;
  const std::uint64_t every = job_.checkpoints().round_interval(sampler.chunk);
  std::uint64_t round = sampler.batch * context_->ranks().size();
  round = static_cast<std::uint64_t>(context_->ranks().min(static_cast<std::int64_t>(round)));

  const WallClock::time_point start = WallClock::now();
  observer_->progress(done_, total_);
  while (done_ < whole) {
    const WallClock::time_point round_start = WallClock::now();
    const std::uint64_t stop = every > 0 ? std::min(whole, (done_ / every + 1) * every) : whole;
    const std::uint64_t end = std::min(done_ + round, stop);
    sample(sampler, done_, end);
    if (context_->ranks().max(seconds_since(round_start)) < kShortRound && end == done_ + round) {
      round *= 2;
    }
    done_ = end;
    if (done_ < total_) {
      job_.safe_point(done_, unit_, [&](io::RunFileWriter& file) {
        sampler.tally->drain_into(carried_);
        write(file, sampler, carried_, done_);
      });
    }
    if (done_ < whole) {
      observer_->progress(done_, total_);
    }
  }
  sampler.tally->drain_into(carried_);
  Totals totals = carried_;
  if (whole < total_) {
    sample(sampler, whole, total_);
    sampler.tally->drain_into(totals);
  }
  effort_.seconds = context_->ranks().max(seconds_since(start));
  if (total_ > effort_.resumed_at) {
    observer_->progress(total_, total_);
  }
  if (total_ > effort_.resumed_at || !job_.checkpoints().is_intact()) {
    job_.save([&](io::RunFileWriter& file) { write(file, sampler, totals, total_); });
  }
  return totals;
}

void write_columns(io::RunFileWriter& file, const std::vector<Column>& columns,
                   reduce::Digest digest) {
  for (const Column& column : columns) {
    file.write(column.name, column.values);
  }
  file.set("digest", digest.hex());
}

reduce::Digest digest_of(const std::vector<Column>& columns) {
  reduce::Digest digest;
  for (const Column& column : columns) {
    digest = digest + reduce::Digest::of(column.name, column.values);
  }
  return digest;
}

}  // namespace lockstep::inflation
