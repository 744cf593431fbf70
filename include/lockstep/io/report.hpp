/// A command's result, as JSON and as a table.
#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "lockstep/io/data.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::io {

using Json = nlohmann::ordered_json;

using Rows = std::vector<std::vector<std::string>>;

/// A command's result in two forms: JSON for programs, and a table for people.
struct Report {
  Json json = Json::object();
  std::vector<Rows> grids;  ///< Further tables, each with its own columns, printed before `table`.
  Rows table;
  int status = 0;  ///< The program's exit status.
  /// The result's arrays, for a front end that `takes_data`. A key is a place in the JSON, such as
  /// "replicas/0/history". Every rank calls each function that any rank calls, and passes its
  /// value through `gathered`.
  std::map<std::string, std::function<Data()>> data;

  /// Adds another report's JSON under `key`, and appends that report's rows.
  void add_part(const std::string& key, const Report& part);

  /// Adds one value to both forms. The table's label is the key, with spaces for underscores.
  void add(const std::string& key, const Json& value);
  /// Adds `key` and `key_error` to the JSON, and one row to the table.
  void add_estimate(const std::string& key, const std::string& label, double value, double error);
  /// Adds a value to the JSON in full, and to the table in the format `form`.
  void add_rounded(const std::string& key, const std::string& label, double value,
                   std::string_view form);

  /// Ends a long run's JSON: `resumed_at`, `seconds`, and the `parameters` that a run file holds.
  void add_run(const Effort& effort, const Parameters& parameters);

  [[nodiscard]] std::string as_json() const;
  [[nodiscard]] std::string as_table() const;
};

/// Returns a text as JSON, or null if the text is empty.
inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// Returns the values of the parameters that a run file stores, as a JSON object.
Json stored_parameters(const Parameters& parameters);

/// Formats a value with a pattern such as "{:.5g}". A value that isn't finite gives "-".
std::string formatted(std::string_view form, double value);

/// Formats an estimate as, for example, "0.59368 +- 0.00012", rounded to two digits of the error.
std::string with_error(double value, double error);

}  // namespace lockstep::io
