#include "inflation_common.hpp"

#include "outputs.hpp"

namespace lockstep::app {

inflation::Observer prepare(const Invocation& invocation, inflation::Sampling& sampling,
                            Progress& progress, std::vector<std::string> inputs) {
  sampling.unset = invocation.unset;
  const std::string& output = sampling.checkpoints.output;
  check_apart(invocation, std::move(inputs),
              {output, output.empty() ? "" : io::previous_path(output)});
  return {.notify = [&](const std::string& notice) { invocation.notify(notice); },
          .progress = [&](std::uint64_t done, std::uint64_t total) { progress.show(done, total); }};
}

void add_columns(Report& report, const std::vector<inflation::Column>& columns) {
  for (const auto& [name, values] : columns) {
    report.json[name] =
        name == "reliable" ? Json(std::vector<bool>(values.begin(), values.end())) : Json(values);
  }
}

void add_warnings(Report& report, const std::vector<std::string>& warnings) {
  report.json["warnings"] = warnings;
  for (const std::string& warning : warnings) {
    report.table.push_back({"warning", warning});
  }
}

void add_record(Report& report, const inflation::Effort& effort, reduce::Digest digest,
                const io::Parameters& parameters) {
  report.add("digest", digest.hex());
  report.json["resumed_at"] = effort.resumed_at;
  report.json["seconds"] = effort.seconds;
  report.json["parameters"] = stored_parameters(parameters);
}

}  // namespace lockstep::app
