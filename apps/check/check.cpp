#include "check.hpp"

namespace lockstep::app {
namespace {

class Check final : public Command {
 public:
  Report run(const Invocation& invocation) override {
    const std::vector<Place> places = gather_places(*invocation.context);
    Report report;
    Findings findings;
    add_places(*invocation.context, places, report);
    check_links(invocation, places, report, findings);
    const reduce::Digest digest = check_applications(invocation, places, report, findings);

    report.json["warnings"] = findings.warnings;
    report.json["faults"] = findings.faults;
    for (const std::string& warning : findings.warnings) {
      report.table.push_back({"warning", warning});
    }
    for (const std::string& fault : findings.faults) {
      report.table.push_back({"FAULT", fault});
    }
    const bool is_sound = findings.faults.empty();
    report.add("verdict", is_sound ? "sound" : "faulty");
    report.add("digest", is_sound ? Json(digest.hex()) : Json());
    report.status = is_sound ? 0 : 1;
    return report;
  }
};

}  // namespace

std::unique_ptr<Command> make_check() { return std::make_unique<Check>(); }

}  // namespace lockstep::app
