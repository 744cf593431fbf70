/// Flows one configuration after another, and keeps what each gave.
#pragma once

#include <functional>

#include "gauge/records.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::gauge {

/// The records' name. Each is [t, time slice, the members of `FlowSlice`].
inline constexpr const char* kFlowRecords = "flow";

/// Every rank makes every call.
class FlowSeries {
 public:
  FlowSeries(const comm::Context& context, const Theory& theory, const FlowSettings& settings,
             const comm::Split& split, io::Notify notify);

  /// Takes the links that are to flow next.
  [[nodiscard]] GaugeField& field() const { return *flow_; }
  /// The measurements in one flow. Without a set end, the first configuration may lower it.
  [[nodiscard]] std::size_t points() const { return times_.size(); }
  [[nodiscard]] double until() const { return times_.back(); }
  void require_room(std::uint64_t more) const;

  /// Calls `passed` with the count of points, after each.
  void measure(std::uint64_t number, const std::function<void(std::size_t)>& passed = {});

  void write(io::RunFileWriter& file) const;
  void read(const io::RunFileReader& file);

  /// Over the configurations whose number is above `discard`.
  [[nodiscard]] FlowResult result(std::uint64_t discard) const;

 private:
  void end_at(double until);
  void advance(double time, double& step);
  void look_for_end(std::span<const double> record);
  void advise(const FlowResult& result) const;

  const comm::Context* context_;
  Theory theory_;
  FlowSettings settings_;
  io::Notify notify_;
  double interval_;
  int margin_;
  double longest_step_;
  std::vector<double> times_;
  Records records_{kFlowRecords, {}};
  std::unique_ptr<Flow> flow_;
};

}  // namespace lockstep::gauge
