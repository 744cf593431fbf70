#include <fmt/format.h>

#include "command.hpp"
#include "lockstep/version.hpp"

namespace lockstep::app {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

class Info final : public Command {
 public:
  Report run(const Invocation& invocation) override {
    const comm::Context& context = *invocation.context;
    const Build built = build();
    Report report;
    report.add("version", built.version);
    report.add("build_type", built.type);
    report.add("compiler", built.compiler);
    report.add("cuda", or_null(built.cuda));
    report.add("cuda_architectures", or_null(built.cuda_architectures));
    report.add("nccl", or_null(built.nccl));
    report.add("mpi", built.mpi);
    report.add("hdf5", built.hdf5);
    report.add("backend", to_string(context.device().backend()));
    report.add("transport", context.transport().name());
    report.add("ranks", context.ranks().size());

    const auto hosts = context.ranks().gather(context.host());
    const auto devices = context.ranks().gather(context.device().name());
    const auto buses = context.ranks().gather(context.bus_id());
    const auto threads = context.ranks().gather(std::to_string(context.device().threads()));
    for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
      report.json["devices"].push_back({{"rank", rank},
                                        {"host", hosts[rank]},
                                        {"device", devices[rank]},
                                        {"bus_id", or_null(buses[rank])},
                                        {"threads", std::stoi(threads[rank])}});
      report.table.push_back(
          {fmt::format("rank {}", rank),
           fmt::format("{}: {}{}{}, threads: {}", hosts[rank], devices[rank],
                       buses[rank].empty() ? "" : " at ", buses[rank], threads[rank])});
    }
    report.json["digest"] = nullptr;  // Nothing is computed.
    return report;
  }
};

}  // namespace

std::unique_ptr<Command> make_info() { return std::make_unique<Info>(); }

}  // namespace lockstep::app
