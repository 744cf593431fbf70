#include "inflation/commands/common.hpp"

namespace lockstep::app {

void add_columns(Report& report, const std::vector<inflation::Column>& columns) {
  for (const auto& [name, values, is_boolean] : columns) {
    report.json[name] =
        is_boolean ? Json(std::vector<bool>(values.begin(), values.end())) : Json(values);
  }
}

}  // namespace lockstep::app
