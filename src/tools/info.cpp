/// The `info` command, which shows the build, the ranks, their devices and the transport.

#include "lockstep/exec/openmp.hpp"
#include "lockstep/version.hpp"
#include "tools/commands.hpp"
#include "tools/rank_info.hpp"

namespace lockstep::tools {
namespace {

io::Report info(const comm::Context& context, const io::Observer& /*observer*/) {
  const Build built = build();
  io::Report report;
  report.add("version", built.version);
  report.add("build_type", built.type);
  report.add("compiler", built.compiler);
  report.add("cuda", io::or_null(built.cuda));
  report.add("cuda_architectures", io::or_null(built.cuda_architectures));
  report.add("nccl", io::or_null(built.nccl));
  report.add("mpi", built.mpi);
  report.add("hdf5", built.hdf5);
  report.add("avx2", exec::uses_avx2());
  add_rank_info(context, gather_rank_info(context), report);
  report.json["digest"] = nullptr;  // Nothing is computed.
  return report;
}

}  // namespace

io::Command info_command() {
  return {.name = "info", .help = "Show the build, ranks, devices and transport", .run = info};
}

}  // namespace lockstep::tools
