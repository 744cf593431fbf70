/// Sets, groups and validates parameters, and suggests the nearest name for a mistyped one.

#include "lockstep/io/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <utility>

#include "io/parameters/toml.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::io {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

void Parameter::set(std::string_view text, std::string_view where) const {
  if (!binding.read(text)) {
    throw InputError(
        fmt::format("{} cannot be {}: expected {}", where, in_quotes(text), binding.expected));
  }
}

void Parameter::give(std::string_view text, std::string_view where) const {
  set(text, where);
  if (binding.mark_given) {
    binding.mark_given();
  }
}

Parameters joined(Parameters first, Parameters second, Parameters third) {
  std::ranges::move(second, std::back_inserter(first));
  std::ranges::move(third, std::back_inserter(first));
  return first;
}

Parameters in_group(const std::string& heading, Parameters parameters) {
  for (Parameter& parameter : parameters) {
    if (parameter.group.empty()) {
      parameter.group = heading;
    }
  }
  return parameters;
}

Parameter seed_parameter(std::uint64_t& seed) {
  return {"seed", "Selects all random numbers",
          whole(seed, {0, std::numeric_limits<std::uint64_t>::max()}), Role::physics};
}

Parameter seed_parameter(Setting<std::uint64_t>& seed) {
  Parameter parameter = seed_parameter(seed.storage());
  parameter.binding = tracked(seed, std::move(parameter.binding));
  return parameter;
}

Parameter overwrite_parameter(bool& overwrite) {
  return {"overwrite", "Replace existing output", on_off(overwrite)};
}

void validate(const Parameters& parameters) {
  for (const Parameter& parameter : parameters) {
    if (const std::string text = to_text(parameter.binding.value()); !text.empty()) {
      parameter.set(text, parameter.name);
    }
  }
}

Names left_out(const Parameters& parameters) {
  Names names;
  for (const Parameter& parameter : parameters) {
    if (!parameter.is_given()) {
      names.insert(parameter.name);
    }
  }
  return names;
}

void refuse_unused(const Parameters& parameters, const Names& names, std::string_view reason) {
  for (const Parameter& parameter : parameters) {
    if (names.contains(parameter.name) && parameter.is_given()) {
      throw InputError(fmt::format("--{} has no effect {}", parameter.name, reason));
    }
  }
}

std::string nearest_name(const Parameters& parameters, std::string_view name) {
  const auto nearest = std::ranges::min_element(parameters, {}, [&](const Parameter& parameter) {
    // A slip is seldom in the first letter, so bta is nearer to beta than to eta.
    return std::pair(edit_distance(parameter.name, name),
                     !parameter.name.starts_with(name.substr(0, 1)));
  });
  return nearest != parameters.end() ? nearest->name : "";
}

}  // namespace lockstep::io
