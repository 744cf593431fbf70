/// The commands' results as JSON and as tables.
#pragma once

#include <vector>

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/passage.hpp"
#include "lockstep/io/report.hpp"

namespace lockstep::inflation {

io::Report describe(const QuarticResult& result);
io::Report describe(const BuiltInPassageResult& result);

/// Adds a result's arrays to the JSON, but not to the table.
inline void add_columns(io::Report& report, const std::vector<Column>& columns) {
  for (const auto& [name, values, is_boolean] : columns) {
    report.json[name] =
        is_boolean ? io::Json(std::vector<bool>(values.begin(), values.end())) : io::Json(values);
  }
}

}  // namespace lockstep::inflation
