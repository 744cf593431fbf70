/// The settings by which a user types a model. docs/guide/inflation-formulas.md describes them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace lockstep::inflation {

/// The built-in processes, and `typed` for a drift and a noise that the user gives.
enum class PassageModel : std::uint8_t {
  drift_diffusion,
  flat_well,
  slow_roll,
  ultra_slow_roll,
  typed
};

/// One number for each field. The list is empty if it is left to the run.
struct FieldValues : std::vector<double> {
  FieldValues() = default;
  template <class... Numbers>
    requires(std::is_arithmetic_v<Numbers> && ...)
  // NOLINTNEXTLINE(google-explicit-constructor): a single field's value is a plain number.
  FieldValues(Numbers... values) : std::vector<double>{static_cast<double>(values)...} {}
};

/// Formulas in the expression language, and the names that they use. An empty member isn't given.
struct Formulas {
  std::vector<std::string> fields;  ///< The variables' names. The default is the one field phi.
  std::map<std::string, double> constants;
  /// Instead of a potential: the coefficients of dx = drift dt + noise dW, in Ito's sense, with
  /// commas between those of the variables.
  std::string drift;
  std::string noise;
  std::string end_when;  ///< An inequality that ends inflation, such as "epsilon > 0.5".
};

}  // namespace lockstep::inflation
