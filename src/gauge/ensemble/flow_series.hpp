/// Flows one configuration after another, and keeps the measurements of each.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gauge/ensemble/flow_summary.hpp"
#include "gauge/ensemble/records.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::gauge {

/// The name of the flow's records. Each is indexed by flow time, time slice and member of
/// `FlowSlice`. Unless the user sets the end, each flow has its own, and its record is NaN from
/// there on.
inline constexpr const char* kFlowRecords = "flow";

/// Every rank makes every call.
class FlowSeries {
 public:
  FlowSeries(const comm::Context& context, const Theory& theory, const FlowSettings& settings,
             const comm::Split& split, io::Log log);

  /// The field that takes the links which are to flow next.
  [[nodiscard]] GaugeField& field() const { return *flow_; }
  [[nodiscard]] const Records& records() const { return records_; }
  /// The most measurements in one flow.
  [[nodiscard]] std::size_t points() const { return times_.size(); }
  void require_room(std::uint64_t more) const { records_.require_room(more); }
  /// Flows the field, and records it as configuration `number`. After each point it calls
  /// `on_point` with the number of points so far.
  void measure(std::uint64_t number, const std::function<void(std::size_t)>& on_point = {});

  void write(io::RunFileWriter& file, const Selection& selection) const;
  void read(const io::RunFileReader& file);
  /// The averages, up to the earliest end among the flows that are averaged.
  [[nodiscard]] FlowResult result(const Selection& selection) const;

 private:
  void plan_times();
  void advance(double time, double& step);
  [[nodiscard]] FlowRecord view(std::span<const double> record) const;
  /// The point at which a flow has passed both t0 and w0^2, if it has.
  [[nodiscard]] std::optional<std::size_t> scales_passed(const FlowRecord& record) const;
  /// The number of points for a flow without a set end, given the point at which it passed its
  /// scales.
  [[nodiscard]] std::size_t points_for(std::size_t passed_at) const;
  [[nodiscard]] std::size_t common_points(const std::vector<std::size_t>& indices) const;
  [[nodiscard]] std::vector<std::size_t> averaged(const Selection& selection) const;
  void warn_of_weak_results(const FlowResult& result) const;

  const comm::Context* context_;
  Theory theory_;
  FlowSettings settings_;
  io::Log log_;
  double step_;  ///< The step that was asked for, or a stable fraction of it.
  double interval_;
  int margin_;
  /// The flow times of the points, up to the set end or else the latest possible one.
  std::vector<double> times_;
  /// Without a set end, this holds the point at which each flow so far passed its scales, or else
  /// its last point.
  std::vector<std::size_t> passed_at_;
  Records records_{kFlowRecords, {}};
  std::unique_ptr<Flow> flow_;
};

}  // namespace lockstep::gauge
