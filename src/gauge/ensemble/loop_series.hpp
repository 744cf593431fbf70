/// Measures the Wilson loops of one configuration after another, and keeps the values of each.
#pragma once

#include "gauge/ensemble/records.hpp"
#include "gauge/measure/loop_shapes.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::gauge {

/// The name of the loops' records. Each is indexed by R - 1 and T - 1.
inline constexpr const char* kLoopRecords = "loops";

/// The loops that enter an average.
struct LoopSamples : Samples {
  LoopSettings settings;  ///< The settings, with every default resolved.
};

/// Averages the loops, forms their Creutz ratios, and warns of doubtful ones.
LoopResult average_loops(const Theory& theory, const LoopSamples& samples, const io::Log& log);

/// Every rank makes every call.
class LoopSeries {
 public:
  LoopSeries(const comm::Context& context, const Theory& theory, const LoopSettings& settings,
             const comm::Split& split, const io::Log& log);

  /// The field that takes the links which are to be measured next.
  [[nodiscard]] GaugeField& field() const { return *loops_; }
  void require_room(std::uint64_t more) const { records_.require_room(more); }

  /// Smears the field, and returns its record.
  std::vector<double> record() { return loops_->smear_and_measure(); }
  void add(std::uint64_t number, const std::vector<double>& record) {
    records_.add(number, record);
  }
  void measure(std::uint64_t number) { add(number, record()); }

  [[nodiscard]] const Records& records() const { return records_; }
  /// `ranks` are those that have the file open.
  void write(io::RunFileWriter& file, const comm::Communicator& ranks,
             const Selection& selection) const;
  void read(const io::RunFileReader& file, const comm::Communicator& ranks) {
    records_.read(file, ranks);
  }

  [[nodiscard]] LoopSamples samples(const Selection& selection) const;

 private:
  [[nodiscard]] Selection averaged(const Selection& selection) const;

  LoopShapes shapes_;
  Records records_;
  std::unique_ptr<WilsonLoops> loops_;
};

}  // namespace lockstep::gauge
