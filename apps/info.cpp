#include "command.hpp"
#include "lockstep/version.hpp"
#include "places.hpp"

namespace lockstep::app {
namespace {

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
    add_places(context, gather_places(context), report);
    report.json["digest"] = nullptr;  // Nothing is computed.
    return report;
  }
};

}  // namespace

std::unique_ptr<Command> make_info() { return std::make_unique<Info>(); }

}  // namespace lockstep::app
