/// What typed passages and typed histories share: their equations, their start and their end.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "inflation/typed/equations.hpp"
#include "inflation/typed/field_range.hpp"
#include "lockstep/inflation/sampling.hpp"

namespace lockstep::inflation {

/// The options that set up a typed model.
struct TypedOptions {
  EquationSource source;
  std::shared_ptr<const Spline> table;  ///< This is null unless the potential is a table.
  std::string table_name;
  FieldValues phi0;
  FieldValues momentum;
  std::optional<double> phi_end;
};

/// Reads the table, if `potential` names one. Every rank makes the call.
TypedOptions typed_options(const comm::Context& context, const std::string& potential,
                           const Formulas& formulas, PassageModel model);

class TypedSetup {
 public:
  /// Parses the formulas, and checks the start. Throws an `InputError` that names the option.
  explicit TypedSetup(TypedOptions options);

  [[nodiscard]] const TypedOptions& options() const { return options_; }
  [[nodiscard]] Equations& equations() { return equations_; }
  [[nodiscard]] const detail::Point& start() const { return start_; }
  /// The searches along the first field, within any table.
  [[nodiscard]] FieldRange range();

  /// Whether there is one noise, and inflation ends at values of the first component.
  [[nodiscard]] bool ends_on_first_component();
  /// The margin to the end, for any number of fields, or nothing if a typed drift is given no end.
  [[nodiscard]] std::optional<Equations::Node> end_margin();

  /// Throws an `InputError` if there is a table, and it doesn't cover this option's value.
  void check_covered(const char* option, std::optional<double> phi) const;
  /// What messages call the potential.
  [[nodiscard]] std::string subject() const {
    return options_.table ? options_.table_name : "--potential";
  }

 private:
  TypedOptions options_;
  Equations equations_;
  detail::Point start_;
};

}  // namespace lockstep::inflation
