/// Measures the Wilson loops of one configuration after another, and keeps what each gave.
#pragma once

#include "gauge/loop_shapes.hpp"
#include "gauge/records.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::gauge {

/// The records' name. Each is [R - 1, T - 1].
inline constexpr const char* kLoopRecords = "loops";

/// Every rank makes every call.
class LoopSeries {
 public:
  LoopSeries(const comm::Context& context, const Theory& theory, const LoopSettings& settings,
             const comm::Split& split, io::Notify notify);

  /// Takes the links that are to be measured next.
  [[nodiscard]] GaugeField& field() const { return *loops_; }
  void require_room(std::uint64_t more) const { records_.require_room(more); }

  void measure(std::uint64_t number) { records_.add(number, loops_->smear_and_measure()); }

  void write(io::RunFileWriter& file) const { records_.write(file, context_->ranks()); }
  void read(const io::RunFileReader& file) { records_.read(file, context_->ranks()); }

  /// Over the configurations whose number is above `discard`.
  [[nodiscard]] LoopResult result(std::uint64_t discard) const;

 private:
  const comm::Context* context_;
  io::Notify notify_;
  LoopShapes shapes_;
  Records records_;
  std::unique_ptr<WilsonLoops> loops_;
};

}  // namespace lockstep::gauge
