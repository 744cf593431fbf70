/// The Monte Carlo driver, which distributes independent samples over the ranks, and checkpoints
/// and restores their sums.
///
/// A checkpoint carries only the sums of whole chunks. A last, partial chunk counts in the results,
/// and is sampled again in full if the run is extended. The samples of any count are therefore a
/// prefix of those of any larger count.
#pragma once

#include "inflation/sampling/fingerprint.hpp"
#include "inflation/sampling/tally.hpp"
#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/inflation/sampling.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::inflation {

/// Gives a setting the value `fallback` unless it has a value, and returns the value that it then
/// has.
template <class T>
T resolve(Automatic<T>& setting, std::type_identity_t<T> fallback) {
  const T value = setting->value_or(fallback);
  setting.storage() = value;
  return value;
}

/// What a new or resumed run is set up from.
struct RunStart {
  const comm::Context* context;
  io::LongRun* run;
  /// The checkpoint, or null for a new run. It is open only while the run is set up.
  const io::RunFileReader* checkpoint;
  /// These are bound to the command's settings, and so see the defaults as they are resolved.
  io::Parameters parameters;
};

/// What the driver needs in order to take one kind of sample.
struct Sampler {
  const Tally* tally;
  std::uint64_t chunk_size;  ///< The number of samples that must stay on one rank.
  /// The most samples in one launch, which is a multiple of `chunk_size`.
  std::uint64_t batch_size;
  /// Queues a range of samples, and their addition to the tally.
  std::function<void(detail::SampleRange)> sample;
  /// Stores the results of `count` samples, and whatever else a resumed run needs.
  std::function<void(io::RunFileWriter&, const Totals&, std::uint64_t count)> write;
};

/// Takes the samples of one run. Every rank makes every call.
class MonteCarloDriver {
 public:
  /// Restores the checkpoint's sums, if there is one. Throws an `InputError` if the barriers are in
  /// the wrong order, or if the checkpoint is of another model.
  MonteCarloDriver(const RunStart& start, Sampling& sampling, const detail::Process& process);

  /// Returns the number of samples, which is `fallback` unless it was given or inherited.
  std::uint64_t resolve_count(std::uint64_t fallback);
  /// Returns the key of the random streams. A resumed run keeps its key. A new run derives one from
  /// the model and from all physics parameters but those in `except`, which must be resolved by
  /// then.
  std::uint64_t resolve_key(const io::Names& except);

  /// Returns the sums of the first `count` samples, which don't count toward the run.
  [[nodiscard]] Totals pilot(const Sampler& sampler, std::uint64_t count) const;

  /// Takes the remaining samples, with checkpoints, and returns the sums of all samples.
  Totals collect(const Sampler& sampler);

  [[nodiscard]] bool is_resumed() const { return is_resumed_; }
  [[nodiscard]] const io::Log& log() const { return run_->log(); }
  [[nodiscard]] io::Effort effort() const { return effort_; }

 private:
  void restore(const io::RunFileReader& file);
  void check_model(const detail::Process& process);
  /// Takes the samples in [first, end), of which each rank has a contiguous share.
  void sample(const Sampler& sampler, std::uint64_t first, std::uint64_t end) const;
  void write(io::RunFileWriter& file, const Sampler& sampler, const Totals& totals,
             std::uint64_t count) const;

  const comm::Context* context_;
  Sampling* sampling_;
  io::Parameters parameters_;
  io::LongRun* run_;
  bool is_resumed_ = false;
  ModelFingerprint fingerprint_;
  std::uint64_t key_ = 0;
  std::uint64_t total_ = 0;
  std::uint64_t done_ = 0;  ///< The number of samples whose sums `carried_` holds.
  Totals carried_;
  io::Effort effort_;
};

/// Stores a result's arrays, digest and warnings in the run file.
void write_result(io::RunFileWriter& file, const std::vector<Column>& columns,
                  reduce::Digest digest, const std::vector<std::string>& warnings);
reduce::Digest digest_of(const std::vector<Column>& columns);

}  // namespace lockstep::inflation
