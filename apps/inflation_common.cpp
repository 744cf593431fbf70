#include "inflation_common.hpp"

namespace lockstep::app {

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

}  // namespace lockstep::app
