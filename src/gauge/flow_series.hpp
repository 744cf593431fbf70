/// Flows one configuration after another, and keeps what each gave.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gauge/flow_summary.hpp"
#include "gauge/records.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::gauge {

/// The records' name. Each is [t, time slice, the members of `FlowSlice`]. Without a set end, each
/// flow has its own, and its record is NaN from there on.
inline constexpr const char* kFlowRecords = "flow";

/// Every rank makes every call.
class FlowSeries {
 public:
  FlowSeries(const comm::Context& context, const Theory& theory, const FlowSettings& settings,
             const comm::Split& split, io::Log log);

  /// Takes the links that are to flow next.
  [[nodiscard]] GaugeField& field() const { return *flow_; }
  [[nodiscard]] const Records& records() const { return records_; }
  /// The most measurements in one flow.
  [[nodiscard]] std::size_t points() const { return times_.size(); }
  void require_room(std::uint64_t more) const { records_.require_room(more); }
  /// Calls `passed` with the count of points, after each.
  void measure(std::uint64_t number, const std::function<void(std::size_t)>& passed = {});

  void write(io::RunFileWriter& file, const Selection& selection) const;
  void read(const io::RunFileReader& file);
  /// Up to the earliest end of the flows that are averaged.
  [[nodiscard]] FlowResult result(const Selection& selection) const;

 private:
  void plan_times();
  void advance(double time, double& step);
  [[nodiscard]] FlowRecord view(std::span<const double> record) const;
  /// The point at which a flow has passed both t0 and w0^2, if it has.
  [[nodiscard]] std::optional<std::size_t> scales_passed(const FlowRecord& record) const;
  /// The points of a flow without a set end, given where it passed its scales.
  [[nodiscard]] std::size_t points_for(std::size_t passed_at) const;
  [[nodiscard]] std::size_t common_points(const std::vector<std::size_t>& places) const;
  [[nodiscard]] std::vector<std::size_t> averaged(const Selection& selection) const;
  void advise(const FlowResult& result) const;

  const comm::Context* context_;
  Theory theory_;
  FlowSettings settings_;
  io::Log log_;
  double step_;  ///< As asked for, or a stable part of that.
  double interval_;
  int margin_;
  std::vector<double> times_;  ///< To the set end, or else to the latest.
  /// Without a set end, where each flow so far passed its scales, if it did.
  std::vector<std::size_t> passed_at_;
  Records records_{kFlowRecords, {}};
  std::unique_ptr<Flow> flow_;
};

}  // namespace lockstep::gauge
