/// Takes many independent samples: shards them over the ranks, checkpoints and resumes.
///
/// A checkpoint carries the sums of whole chunks only. A last, partial chunk counts in the results,
/// and is run again whole if the run is extended. So any count is a prefix of any larger one.
#pragma once

#include "inflation/tally.hpp"
#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/inflation/sampling.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::inflation {

inline constexpr const char* kApplication = "inflation";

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
  /// If the run resumes, this gives the unset parameters their stored values, and calls `load`.
  Campaign(const comm::Context& context, const io::RunKind& kind, Sampling& sampling,
           const io::Parameters& parameters, const io::Observer& observer,
           const std::function<void(const io::RunFileReader&)>& load = {});

  /// Checks a model's start and barriers, and that a resumed run had the same model.
  void adopt(const detail::Process& process);

  /// Gives the count a default, and returns it. The CPU's is smaller, and comes with a notice.
  std::uint64_t settle_count(std::uint64_t on_gpu, std::uint64_t on_cpu);

  Totals collect(const Sampler& sampler);

  [[nodiscard]] io::Effort effort() const { return effort_; }

 private:
  void restore(const io::RunFileReader& file);
  /// All ranks together take the samples in [first, end).
  void sample(const Sampler& sampler, std::uint64_t first, std::uint64_t end) const;
  void write(io::RunFileWriter& file, const Sampler& sampler, const Totals& totals,
             std::uint64_t count) const;

  const comm::Context* context_;
  std::string unit_;
  Sampling* sampling_;
  const io::Parameters* parameters_;
  const io::Observer* observer_;
  io::LongRun job_;
  std::vector<double> fingerprint_;
  std::uint64_t total_ = 0;
  std::uint64_t done_ = 0;  ///< What `carried_` holds.
  Totals carried_;
  io::Effort effort_;
};

/// Writes the columns, and the digest of the result that they belong to.
void write_columns(io::RunFileWriter& file, const std::vector<Column>& columns,
                   reduce::Digest digest);
reduce::Digest digest_of(const std::vector<Column>& columns);

}  // namespace lockstep::inflation
