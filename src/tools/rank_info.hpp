/// Where each rank runs.
#pragma once

#include "lockstep/comm/context.hpp"
#include "lockstep/io/report.hpp"

namespace lockstep::tools {

struct RankInfo {
  int rank;
  std::string host;
  std::string device;
  std::string bus_id;  ///< Empty on the CPU.
  int threads;

  /// Names the rank for a message, as in "rank 3 on node7 (GPU 0000:4E:00.0)".
  [[nodiscard]] std::string name() const;
};

/// Returns the information of all ranks. Every rank makes the call.
std::vector<RankInfo> gather_rank_info(const comm::Context& context);

/// Adds the back end, the transport, and a row for each rank.
void add_rank_info(const comm::Context& context, const std::vector<RankInfo>& infos,
                   io::Report& report);

}  // namespace lockstep::tools
