/// Gathers and reports each rank's host, device and thread count.

#include "tools/rank_info.hpp"

#include <fmt/format.h>

namespace lockstep::tools {

std::string RankInfo::name() const {
  return fmt::format("rank {} on {}{}", rank, host, bus_id.empty() ? "" : " (GPU " + bus_id + ")");
}

std::vector<RankInfo> gather_rank_info(const comm::Context& context) {
  const comm::Communicator& ranks = context.ranks();
  const auto hosts = ranks.gather(context.host());
  const auto devices = ranks.gather(context.device().name());
  const auto buses = ranks.gather(context.bus_id());
  const auto threads = ranks.gather(std::to_string(context.device().threads()));
  std::vector<RankInfo> infos;
  infos.reserve(hosts.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    infos.push_back({rank, hosts[rank], devices[rank], buses[rank], std::stoi(threads[rank])});
  }
  return infos;
}

void add_rank_info(const comm::Context& context, const std::vector<RankInfo>& infos,
                   io::Report& report) {
  report.add("backend", to_string(context.device().backend()));
  report.add("transport", context.transport().name());
  report.add("ranks", infos.size());
  for (const auto& [rank, host, device, bus_id, threads] : infos) {
    report.json["devices"].push_back({{"rank", rank},
                                      {"host", host},
                                      {"device", device},
                                      {"bus_id", io::or_null(bus_id)},
                                      {"threads", threads}});
    report.table.push_back(
        {fmt::format("rank {}", rank), fmt::format("{}: {}{}{}, threads: {}", host, device,
                                                   bus_id.empty() ? "" : " at ", bus_id, threads)});
  }
}

}  // namespace lockstep::tools
