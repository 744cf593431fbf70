/// Builds a report, and formats it as JSON or as aligned columns.

#include "lockstep/io/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lockstep::io {
namespace {

std::string readable(const Json& value) {
  if (value.is_string()) {
    return value.get<std::string>();
  }
  if (value.is_number_float()) {
    const auto number = value.get<double>();
    return std::isnan(number) ? "-" : fmt::format("{:.14g}", number);
  }
  return value.is_null() ? "-" : value.dump();
}

std::string aligned(const Rows& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size() + 2);
    }
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += row[i];
      text.append(i + 1 < row.size() ? widths[i] - row[i].size() : 0, ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace

void Report::add_part(const std::string& key, const Report& part) {
  json[key] = part.json;
  grids.insert(grids.end(), part.grids.begin(), part.grids.end());
  table.insert(table.end(), part.table.begin(), part.table.end());
}

void Report::add(const std::string& key, const Json& value) {
  json[key] = value;
  std::string label = key;
  std::ranges::replace(label, '_', ' ');
  table.push_back({label, readable(value)});
}

void Report::add_estimate(const std::string& key, const std::string& label, double value,
                          double error) {
  json[key] = value;
  json[key + "_error"] = error;
  table.push_back({label, with_error(value, error)});
}

void Report::add_rounded(const std::string& key, const std::string& label, double value,
                         std::string_view form) {
  json[key] = value;
  table.push_back({label, formatted(form, value)});
}

void Report::add_run(const Effort& effort, const Parameters& parameters) {
  json["resumed_at"] = effort.resumed_at;
  json["seconds"] = effort.seconds;
  if (!parameters.empty()) {
    json["parameters"] = stored_parameters(parameters);
  }
}

std::string Report::as_json() const {
  // A file's name need not be UTF-8. NaN and infinity come out as null.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string Report::as_table() const {
  std::string text;
  for (const Rows& grid : grids) {
    text += aligned(grid) + '\n';
  }
  return text + aligned(table);
}

Json stored_parameters(const Parameters& parameters) {
  Json stored;
  for (const Parameter& parameter : parameters) {
    if (parameter.role != Role::local) {
      std::visit([&](const auto& value) { stored[parameter.name] = value; },
                 parameter.binding.value());
    }
  }
  return stored;
}

std::string formatted(std::string_view form, double value) {
  return std::isfinite(value) ? fmt::format(fmt::runtime(form), value) : "-";
}

std::string with_error(double value, double error) {
  if (!std::isfinite(value) || !std::isfinite(error) || error <= 0) {
    return readable(value);
  }
  const int decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(error))), 0, 16);
  return fmt::format("{:.{}f} +- {:.{}f}", value, decimals, error, decimals);
}

}  // namespace lockstep::io
