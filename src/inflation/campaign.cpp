#include "inflation/campaign.hpp"

#include <fmt/format.h>

#include "exec/share.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::inflation {
namespace {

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

Campaign::Campaign(const comm::Context& context, const io::RunKind& kind, Sampling& sampling,
                   const io::Parameters& parameters, const io::Observer& observer,
                   const std::function<void(const io::RunFileReader&)>& load)
    : context_(&context),
      unit_(kind.unit),
      sampling_(&sampling),
      parameters_(&parameters),
      observer_(&observer),
      job_(context, checked_settings(parameters, sampling), kind, observer) {
  io::Names inherited = sampling.checkpoints.unset;
  for (const io::Parameter& parameter : parameters) {
    if (parameter.binding.value() == io::Value("auto")) {
      inherited.insert(parameter.name);
    }
  }
  job_.open([&](const io::RunFileReader* file) {
    if (file != nullptr) {
      io::resume_parameters(*file, parameters, inherited);
      restore(*file);
      if (load) {
        load(*file);
      }
    }
  });
}

void Campaign::restore(const io::RunFileReader& file) {
  effort_.resumed_at = file.whole("samples");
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
  file.set(*parameters_);
  file.set("samples", count);
  file.set("samples_carried", done_);
  file.write("carried_sums", reduce::WideSum::to_halves(carried_));
  file.write("model_fingerprint", fingerprint_);
  sampler.write(file, totals, count);
}

Totals Campaign::collect(const Sampler& sampler) {
  if (effort_.resumed_at > 0 && (carried_.size() != sampler.tally->size() ||
                                 done_ % sampler.chunk != 0 || done_ > effort_.resumed_at)) {
    throw DamagedFile(sampling_->checkpoints.output + ": damaged: its sums don't fit its run");
  }
  carried_.resize(sampler.tally->size());
  const comm::Communicator& ranks = context_->ranks();
  std::optional<Totals> all;
  const auto store = [&](io::RunFileWriter& file) {
    if (!all) {
      sampler.tally->drain_into(carried_);
    }
    write(file, sampler, all ? *all : carried_, all ? total_ : done_);
  };
  job_.begin({.done = effort_.resumed_at,
              .total = total_,
              .write = store,
              .grain = sampler.chunk,
              .first_stride = static_cast<std::uint64_t>(
                  ranks.min(static_cast<std::int64_t>(sampler.batch)) * ranks.size())});
  const std::uint64_t whole = total_ / sampler.chunk * sampler.chunk;
  while (done_ < whole) {
    const std::uint64_t end = std::min(job_.next_stop(done_), whole);
    sample(sampler, done_, end);
    done_ = end;
    job_.reached(done_);
  }
  sampler.tally->drain_into(carried_);
  all = carried_;
  if (whole < total_) {
    sample(sampler, whole, total_);
    sampler.tally->drain_into(*all);
  }
  job_.reached(total_);
  effort_ = job_.finish();
  return *all;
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
