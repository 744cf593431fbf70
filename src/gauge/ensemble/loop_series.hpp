/// Measures the Wilson loops of one configuration after another, and keeps the values of each.
#pragma once

#include "gauge/ensemble/records.hpp"
#include "gauge/measure/loop_shapes.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::gauge {

/// The name of the loops' records. Each is indexed by R - 1 and T - 1.
inline constexpr const char* kLoopRecords = "loops";

/// Every rank makes every call.
class LoopSeries {
 public:
  LoopSeries(const comm::Context& context, const Theory& theory, const LoopSettings& settings,
             const comm::Split& split, io::Log log);

  /// The field that takes the links which are to be measured next.
  [[nodiscard]] GaugeField& field() const { return *loops_; }
  void require_room(std::uint64_t more) const { records_.require_room(more); }

  void measure(std::uint64_t number) { records_.add(number, loops_->smear_and_measure()); }

  [[nodiscard]] const Records& records() const { return records_; }
  void write(io::RunFileWriter& file, const Selection& selection) const;
  void read(const io::RunFileReader& file) { records_.read(file, context_->ranks()); }

  [[nodiscard]] LoopResult result(const Selection& selection) const;

 private:
  [[nodiscard]] std::vector<std::size_t> averaged(const Selection& selection) const;

  const comm::Context* context_;
  io::Log log_;
  LoopShapes shapes_;
  Records records_;
  std::unique_ptr<WilsonLoops> loops_;
};

}  // namespace lockstep::gauge
