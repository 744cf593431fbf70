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

/// One configuration's flow, as far as it has come.
struct PartialFlow {
  std::vector<double> record;
  std::size_t points = 0;
  double step = 0;  ///< The size of the next adaptive step.
};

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
  /// Flows the field, and records it as configuration `number`.
  void measure(std::uint64_t number);

  /// These four are the parts of `measure`, for groups of ranks that flow several configurations at
  /// once. A flow's end depends on all earlier flows, so every group calls `plan_end` and `add` for
  /// every configuration, in order. `on_point` is told the number of points so far.
  using OnPoint = std::function<void(std::size_t)>;
  PartialFlow flow_past_scales(const OnPoint& on_point);
  /// Returns the number of points for the next flow, given those that took it past its scales.
  std::size_t plan_end(std::size_t points);
  void flow_on(PartialFlow& flow, std::size_t points, const OnPoint& on_point);
  void add(std::uint64_t number, std::vector<double> record);

  /// `ranks` are those that have the file open.
  void write(io::RunFileWriter& file, const comm::Communicator& ranks,
             const Selection& selection) const;
  void read(const io::RunFileReader& file, const comm::Communicator& ranks);
  /// The flows to average, up to the earliest end among them.
  [[nodiscard]] FlowSamples samples(const Selection& selection) const;

 private:
  void plan_times();
  void advance(double time, double& step);
  [[nodiscard]] FlowRecord view(std::span<const double> record) const;
  void measure_point(PartialFlow& flow);
  /// Whether a flow has passed both t0 and w0^2.
  [[nodiscard]] bool has_passed_scales(const FlowRecord& record) const;
  [[nodiscard]] std::size_t common_points(const std::vector<std::size_t>& indices) const;
  [[nodiscard]] Selection averaged(const Selection& selection) const;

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
