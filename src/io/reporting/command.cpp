/// Runs a command, and completes its report with the warnings and the platform.

#include "lockstep/io/command.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"

namespace lockstep::io {
namespace {

constexpr int kStoppedStatus = 3;

Report run_or_stop(const Command& command, const comm::Context& context, const Observer& observer) {
  try {
    return command.run(context, observer);
  } catch (const Stopped& stop) {
    observer.notify(stop.what());
    return {.json = {{"stopped", stop.what()}, {"digest", nullptr}}, .status = kStoppedStatus};
  }
}

}  // namespace

Report run_command(const Command& command, const comm::Context& context, const Observer& observer) {
  const exec::Device& device = context.device();
  observer.notify(fmt::format("{} on {}; ranks: {}, threads a rank: {}, transport: {}",
                              to_string(device.backend()), device.name(), context.ranks().size(),
                              device.threads(), context.transport().name()));
  for (const std::string& notice : context.notices()) {
    observer.notify(notice);
  }
  return run_next_command(command, context, observer);
}

Report run_next_command(const Command& command, const comm::Context& context,
                        const Observer& observer) {
  exec::Device& device = context.device();
  device.reset_peak();
  const Log log(observer);
  log.warn(context.warnings());

  Observer collecting = observer;
  collecting.warn = [&log](const std::string& warning) { log.warn(warning); };
  Report report = run_or_stop(command, context, collecting);
  report.json["warnings"] = log.warnings();
  report.json["backend"] = to_string(device.backend());
  report.json["device"] = device.name();
  report.json["ranks"] = context.ranks().size();
  report.json["transport"] = context.transport().name();
  report.json["peak_bytes"] = context.ranks().max_whole(device.peak_bytes());
  return report;
}

}  // namespace lockstep::io
