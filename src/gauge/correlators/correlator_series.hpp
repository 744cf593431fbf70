/// Measures the meson correlators of one configuration after another, and keeps those of each.
#pragma once

#include <memory>

#include "gauge/ensemble/records.hpp"
#include "lockstep/gauge/correlators.hpp"

namespace lockstep::gauge {

class MesonSolver;

/// Every rank makes every call.
class CorrelatorSeries {
 public:
  /// Throws an `InputError`, before allocating, for bad settings or too little memory.
  CorrelatorSeries(const comm::Context& context, const Theory& theory,
                   const CorrelatorSettings& settings, const comm::Split& split);
  CorrelatorSeries(const CorrelatorSeries&) = delete;
  CorrelatorSeries& operator=(const CorrelatorSeries&) = delete;
  ~CorrelatorSeries();

  /// The device memory that the measurement needs at each site.
  static double site_bytes(Group group, const CorrelatorSettings& settings);

  /// The settings, with every default resolved.
  [[nodiscard]] const CorrelatorSettings& settings() const;
  /// The field that takes the links which are to be measured next.
  [[nodiscard]] GaugeField& field() const;
  void require_room(std::uint64_t more) const { correlators_.require_room(more); }

  /// Measures the field, and returns its correlators, its residual and its iterations. Throws
  /// `ExceptionalField` if the Dirac operator can't be inverted.
  std::vector<double> record();
  void add(std::uint64_t number, std::span<const double> record);

  /// `ranks` are those that have the file open.
  void write(io::RunFileWriter& file, const comm::Communicator& ranks,
             const Selection& selection) const;
  void read(const io::RunFileReader& file, const comm::Communicator& ranks);

  /// Averages the correlators, fits their masses, and warns of doubtful ones.
  [[nodiscard]] CorrelatorResult average(const Selection& selection, const io::Log& log) const;

 private:
  Theory theory_;
  std::unique_ptr<MesonSolver> solver_;
  Records correlators_;  ///< Each is indexed by `Channel` and by the time from the source.
  Records solves_;       ///< Each holds the largest residual and the iterations.
};

}  // namespace lockstep::gauge
