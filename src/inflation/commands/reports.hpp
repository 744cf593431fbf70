/// The commands' results as JSON and as tables.
#pragma once

#include <string>
#include <vector>

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/passage.hpp"
#include "lockstep/inflation/spectrum.hpp"
#include "lockstep/io/report.hpp"

namespace lockstep::inflation {

io::Report describe(const QuarticResult& result);
io::Report describe(const BuiltInPassageResult& result);
io::Report describe(const BuiltInSpectrumResult& result);

/// The model's name, followed by the parameters that apply to it.
std::string describe_model(const io::Parameters& parameters);

/// Adds a result's arrays to the JSON, but not to the table.
inline void add_columns(io::Report& report, const std::vector<Column>& columns) {
  for (const auto& [name, values, is_boolean] : columns) {
    report.json[name] =
        is_boolean ? io::Json(std::vector<bool>(values.begin(), values.end())) : io::Json(values);
  }
}

}  // namespace lockstep::inflation
