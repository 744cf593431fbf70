#include "places.hpp"

#include <fmt/format.h>

namespace lockstep::app {

std::string Place::name() const {
  return fmt::format("rank {} on {}{}", rank, host, bus_id.empty() ? "" : " (GPU " + bus_id + ")");
}

std::vector<Place> gather_places(const comm::Context& context) {
  const comm::Communicator& ranks = context.ranks();
  const auto hosts = ranks.gather(context.host());
  const auto devices = ranks.gather(context.device().name());
  const auto buses = ranks.gather(context.bus_id());
  const auto threads = ranks.gather(std::to_string(context.device().threads()));
  std::vector<Place> places;
  places.reserve(hosts.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    places.push_back({rank, hosts[rank], devices[rank], buses[rank], std::stoi(threads[rank])});
  }
  return places;
}

void add_places(const comm::Context& context, const std::vector<Place>& places, Report& report) {
  report.add("backend", to_string(context.device().backend()));
  report.add("transport", context.transport().name());
  report.add("ranks", places.size());
  for (const auto& [rank, host, device, bus_id, threads] : places) {
    report.json["devices"].push_back({{"rank", rank},
                                      {"host", host},
                                      {"device", device},
                                      {"bus_id", or_null(bus_id)},
                                      {"threads", threads}});
    report.table.push_back(
        {fmt::format("rank {}", rank), fmt::format("{}: {}{}{}, threads: {}", host, device,
                                                   bus_id.empty() ? "" : " at ", bus_id, threads)});
  }
}

}  // namespace lockstep::app
