/// Rounds of samples between checkpoints, and the driver's part of the run file.
#include "inflation/sampling/driver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "exec/share.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::inflation {

MonteCarloDriver::MonteCarloDriver(const RunStart& start, Sampling& sampling,
                                   const detail::Process& process)
    : context_(start.context),
      sampling_(&sampling),
      parameters_(start.parameters),
      run_(start.run) {
  if (start.checkpoint != nullptr) {
    restore(*start.checkpoint);
  }
  check_model(process);
}

void MonteCarloDriver::restore(const io::RunFileReader& file) {
  effort_.resumed_at = file.whole("samples");
  done_ = file.whole("samples_carried");
  carried_ = reduce::WideSum::from_halves(file.read("carried_sums"));
  fingerprint_ = ModelFingerprint::stored(file);
  key_ = io::stored_key(file);
  is_resumed_ = true;
}

void MonteCarloDriver::check_model(const detail::Process& process) {
  const auto& [lower, upper] = process.barriers;
  if (lower.kind != Barrier::Kind::none && upper.kind != Barrier::Kind::none &&
      !(lower.at < upper.at)) {
    throw InputError(fmt::format("the lower barrier, at {}, must lie below the upper one, at {}",
                                 lower.at, upper.at));
  }
  ModelFingerprint found = ModelFingerprint::of(process);
  if (is_resumed_ && !fingerprint_.matches(found)) {
    throw InputError(sampling_->checkpoints.output +
                     ": cannot resume with changed physics: the model or its potential differs");
  }
  fingerprint_ = std::move(found);
}

std::uint64_t MonteCarloDriver::resolve_count(std::uint64_t fallback) {
  total_ = resolve(sampling_->count, fallback);
  return total_;
}

std::uint64_t MonteCarloDriver::resolve_key(const io::Names& except) {
  if (!is_resumed_) {
    key_ = io::random_key(parameters_, fingerprint_.digest(), except);
  }
  return key_;
}

Totals MonteCarloDriver::pilot(const Sampler& sampler, std::uint64_t count) const {
  Totals totals(sampler.tally->size());
  sample(sampler, 0, count);
  sampler.tally->drain_into(totals);
  return totals;
}

void MonteCarloDriver::sample(const Sampler& sampler, std::uint64_t first,
                              std::uint64_t end) const {
  const exec::TraceRange range("inflation.sample");
  const comm::Communicator& ranks = context_->ranks();
  const std::uint64_t chunks = exec::ceil_div(end - first, sampler.chunk_size);
  const auto bound = [&](int rank) {
    return std::min(end, first + sampler.chunk_size * exec::share(chunks, rank, ranks.size()));
  };
  const std::uint64_t own_end = bound(ranks.rank() + 1);
  for (std::uint64_t next = bound(ranks.rank()); next < own_end; next += sampler.batch_size) {
    sampler.sample({next, static_cast<std::int64_t>(std::min(sampler.batch_size, own_end - next))});
  }
  context_->device().synchronize(exec::Stream::compute);
}

void MonteCarloDriver::write(io::RunFileWriter& file, const Sampler& sampler, const Totals& totals,
                             std::uint64_t count) const {
  file.set(parameters_);
  file.set("samples", count);
  file.set("samples_carried", done_);
  file.write("carried_sums", reduce::WideSum::to_halves(carried_));
  fingerprint_.write(file);
  io::store_key(file, key_);
  sampler.write(file, totals, count);
}

Totals MonteCarloDriver::collect(const Sampler& sampler) {
  if (is_resumed_ && (carried_.size() != sampler.tally->size() || done_ % sampler.chunk_size != 0 ||
                      done_ > effort_.resumed_at)) {
    throw DamagedFile(sampling_->checkpoints.output + ": damaged: its sums don't fit its run");
  }
  carried_.resize(sampler.tally->size());
  const comm::Communicator& ranks = context_->ranks();
  // This is set once the last, partial chunk has been sampled.
  std::optional<Totals> all;
  const auto store = [&](io::RunFileWriter& file) {
    if (!all) {
      sampler.tally->drain_into(carried_);
    }
    write(file, sampler, all ? *all : carried_, all ? total_ : done_);
  };
  run_->begin({.done = effort_.resumed_at,
               .total = total_,
               .write = store,
               .grain = sampler.chunk_size,
               .first_batch = static_cast<std::uint64_t>(
                   ranks.min(static_cast<std::int64_t>(sampler.batch_size)) * ranks.size())});
  const std::uint64_t whole = total_ / sampler.chunk_size * sampler.chunk_size;
  while (done_ < whole) {
    const std::uint64_t end = std::min(run_->next_stop(done_), whole);
    sample(sampler, done_, end);
    done_ = end;
    run_->reached(done_);
  }
  sampler.tally->drain_into(carried_);
  all = carried_;
  if (whole < total_) {
    sample(sampler, whole, total_);
    sampler.tally->drain_into(*all);
  }
  run_->reached(total_);
  effort_ = run_->finish();
  return *all;
}

void write_result(io::RunFileWriter& file, const std::vector<Column>& columns,
                  reduce::Digest digest, const std::vector<std::string>& warnings) {
  for (const Column& column : columns) {
    file.write(column.name, column.values);
  }
  file.set("digest", digest.hex());
  file.set("warnings", fmt::format("{}", fmt::join(warnings, "\n")));
}

reduce::Digest digest_of(const std::vector<Column>& columns) {
  reduce::Digest digest;
  for (const Column& column : columns) {
    digest = digest + reduce::Digest::of(column.name, column.values);
  }
  return digest;
}

}  // namespace lockstep::inflation
