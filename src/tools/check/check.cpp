/// The `check` command, which tests an allocation's links and devices and gives a verdict.

#include "tools/check/check.hpp"

namespace lockstep::tools {
namespace {

io::Report check(const comm::Context& context, const io::Observer& observer) {
  const std::vector<RankInfo> infos = gather_rank_info(context);
  const io::Log log(observer);
  io::Report report;
  Findings findings;
  add_rank_info(context, infos, report);
  check_links(context, log, infos, report, findings);
  const reduce::Digest digest = check_applications(context, log, infos, report, findings);

  log.warn(findings.warnings);
  report.json["faults"] = findings.faults;
  for (const std::string& warning : findings.warnings) {
    report.table.push_back({"warning", warning});
  }
  for (const std::string& fault : findings.faults) {
    report.table.push_back({"FAULT", fault});
  }
  const bool is_sound = findings.faults.empty();
  report.add("verdict", is_sound ? "sound" : "faulty");
  report.add("digest", is_sound ? io::Json(digest.hex()) : io::Json());
  report.status = is_sound ? 0 : 1;
  return report;
}

}  // namespace

io::Command check_command() {
  return {.name = "check", .help = "Test an allocation's GPUs and links", .run = check};
}

}  // namespace lockstep::tools
