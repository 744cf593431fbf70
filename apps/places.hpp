/// Where each rank runs.
#pragma once

#include "lockstep/comm/context.hpp"
#include "report.hpp"

namespace lockstep::app {

struct Place {
  int rank;
  std::string host;
  std::string device;
  std::string bus_id;  ///< Empty on the CPU.
  int threads;

  /// Such as "rank 3 on node7 (GPU 0000:4E:00.0)".
  [[nodiscard]] std::string name() const;
};

/// Every rank calls it, and gets all.
std::vector<Place> gather_places(const comm::Context& context);

/// Adds the back end, the transport, and a row for each rank.
void add_places(const comm::Context& context, const std::vector<Place>& places, Report& report);

}  // namespace lockstep::app
