/// A command's result, as JSON and as a table.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "lockstep/io/long_run.hpp"

namespace lockstep::io {

using Json = nlohmann::ordered_json;

using Rows = std::vector<std::vector<std::string>>;

struct Report {
  Json json = Json::object();
  std::vector<Rows> grids;  ///< Printed before the table, each with columns of its own.
  Rows table;
  int status = 0;  ///< The program's exit status.

  /// Adds another report's JSON under `key`, and its rows.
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

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// The values of the parameters that a run file holds.
Json stored_parameters(const Parameters& parameters);

/// The value in a format such as "{:.5g}", or "-" if it isn't finite.
std::string formatted(std::string_view form, double value);

/// Such as "0.59368 +- 0.00012", rounded to two digits of the error.
std::string with_error(double value, double error);

}  // namespace lockstep::io
