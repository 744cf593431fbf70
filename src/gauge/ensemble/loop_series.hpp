/// Measures the Wilson loops of one configuration after another, and keeps the values of each.
#pragma once

#include "gauge/ensemble/records.hpp"
#include "gauge/measure/loop_field.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::gauge {

/// The name of the loops' records. Each is indexed by R - 1 and T - 1.
inline constexpr const char* kLoopRecords = "loops";

/// Throws an `InputError` for a setting that is given and has no effect. `prefix` comes before each
/// parameter's name.
void refuse_idle_loop_settings(LoopSettings& settings, const std::string& prefix);
void refuse_multilevel_with_quarks(const LoopSettings& settings, bool has_quarks);
/// A series of loops that a run file holds without the potential's goes on without those.
void keep_without_potential(const io::RunFileReader& file, const std::string& prefix,
                            LoopSettings& settings);

/// The records that enter an average, each of `LoopShapes::width` numbers.
struct LoopSamples : Samples {
  LoopSettings settings;  ///< The settings, with every default resolved.
};

/// Averages the loops, forms their Creutz ratios and the potential, and warns of doubtful ones.
LoopResult average_loops(const Theory& theory, const LoopSamples& samples, const io::Log& log);

/// Every rank makes every call.
class LoopSeries {
 public:
  LoopSeries(const comm::Context& context, const Theory& theory, const LoopSettings& settings,
             const comm::Split& split, const io::Log& log);

  /// The field that takes the links which are to be measured next.
  [[nodiscard]] GaugeField& field() const { return *loops_; }
  void require_room(std::uint64_t more) const;

  /// Smears the field, and returns its record.
  std::vector<double> record();
  void add(std::uint64_t number, std::span<const double> record);
  void measure(std::uint64_t number) { add(number, record()); }

  [[nodiscard]] const Records& records() const { return records_.front(); }
  /// `ranks` are those that have the file open.
  void write(io::RunFileWriter& file, const comm::Communicator& ranks,
             const Selection& selection) const;
  void read(const io::RunFileReader& file, const comm::Communicator& ranks);

  [[nodiscard]] LoopSamples samples(const Selection& selection) const;

 private:
  [[nodiscard]] Selection averaged(const Selection& selection) const;

  [[nodiscard]] std::vector<double> polyakov_correlator();

  Theory theory_;
  LoopShapes shapes_;
  /// The planar loops, and then the potential's loops and the correlator if those are measured.
  std::vector<Records> records_;
  std::unique_ptr<LoopField> loops_;
  std::unique_ptr<Heatbath> slabs_;  ///< The updates of the multilevel method, if it is used.
};

}  // namespace lockstep::gauge
