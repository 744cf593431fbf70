/// Takes many independent samples: shards them over the ranks, checkpoints and resumes.
///
/// A checkpoint carries the sums of whole chunks only. A last, partial chunk counts in the results,
/// and is run again whole if the run is extended. So any count is a prefix of any larger one.
#pragma once

#include "inflation/fingerprint.hpp"
#include "inflation/tally.hpp"
#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/inflation/sampling.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::inflation {

inline constexpr const char* kApplication = "inflation";

/// Gives a setting this value unless it has one, and returns the one that it then has.
template <class T>
T settle(Automatic<T>& setting, std::type_identity_t<T> usual) {
  const T value = setting->value_or(usual);
  setting.storage() = value;
  return value;
}

/// Undoes what an earlier run chose or inherited. `fresh` lists the same parameters, as declared.
void forget_choices(const io::Parameters& parameters, const io::Parameters& fresh);

struct Sampler {
  const Tally* tally;
  std::uint64_t chunk;  ///< Samples that must stay together.
  std::uint64_t batch;  ///< The most for one launch: a multiple of that.
  /// Queues samples, and their addition to the tally.
  std::function<void(detail::Batch)> sample;
  /// Stores the results of this many samples, and whatever else resuming needs.
  std::function<void(io::RunFileWriter&, const Totals&, std::uint64_t count)> write;
};

/// Every rank makes every call.
class Campaign {
 public:
  /// If the run resumes, this gives the parameters that are left out their stored values, and calls
  /// `load`.
  Campaign(const comm::Context& context, const io::RunKind& kind, Sampling& sampling,
           const io::Parameters& parameters, const io::Observer& observer,
           const std::function<void(const io::RunFileReader&)>& load = {});

  /// Checks a model's start and barriers, and that a resumed run had the same model.
  void adopt(const detail::Process& process);

  /// Gives the count a default, and returns it.
  std::uint64_t settle_count(std::uint64_t usual);
  /// Returns a resumed run's key, or makes one from the model and the physics, which must be
  /// resolved. It leaves out the parameters in `except`.
  std::uint64_t settle_key(const io::Names& except);

  /// The sums of the first `count` samples, which don't count toward the run.
  [[nodiscard]] Totals pilot(const Sampler& sampler, std::uint64_t count) const;

  Totals collect(const Sampler& sampler);

  [[nodiscard]] bool is_resumed() const { return is_resumed_; }
  [[nodiscard]] const io::Log& log() const { return job_.log(); }
  [[nodiscard]] io::Effort effort() const { return effort_; }

 private:
  void restore(const io::RunFileReader& file);
  /// All ranks together take the samples in [first, end).
  void sample(const Sampler& sampler, std::uint64_t first, std::uint64_t end) const;
  void write(io::RunFileWriter& file, const Sampler& sampler, const Totals& totals,
             std::uint64_t count) const;

  const comm::Context* context_;
  Sampling* sampling_;
  const io::Parameters* parameters_;
  io::LongRun job_;
  bool is_resumed_ = false;
  Fingerprint fingerprint_;
  std::uint64_t key_ = 0;
  std::uint64_t total_ = 0;
  std::uint64_t done_ = 0;  ///< What `carried_` holds.
  Totals carried_;
  io::Effort effort_;
};

/// Writes the columns, and the digest and the warnings of the result that they belong to.
void write_result(io::RunFileWriter& file, const std::vector<Column>& columns,
                  reduce::Digest digest, const std::vector<std::string>& warnings);
reduce::Digest digest_of(const std::vector<Column>& columns);

}  // namespace lockstep::inflation
