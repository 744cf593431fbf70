/// The Langevin equations of a typed model, as expressions.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "expression/tape.hpp"
#include "inflation/models/potential.hpp"
#include "lockstep/inflation/formulas.hpp"
#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

/// What the equations are made from. Without a potential, they are the formulas' drift and noise.
struct EquationSource {
  const Formulas* formulas;
  std::string potential;        ///< The expression of V, if there is one.
  std::span<const Knot> knots;  ///< The spline of V, if there is one.
  bool has_momenta = false;
  /// Whether the first variable is the negative of the user's.
  bool is_mirrored = false;
  std::string weight_rate;  ///< The growth rate of the log-weight, for a typed drift.
};

/// The state holds the fields, and then any momenta dphi/dN. With a potential, time is the number
/// of e-folds until `use_proper_time` is called.
class Equations {
 public:
  using Node = expression::NodeIndex;
  using Function = std::function<double(const detail::Point&)>;

  /// Throws an `InputError` that names the option and the place of a mistake.
  explicit Equations(const EquationSource& source);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] int components() const { return static_cast<int>(names_.size()); }
  [[nodiscard]] int fields() const { return fields_; }
  /// The number of components up to the last that has a noise.
  [[nodiscard]] int noises() const { return noises_; }
  [[nodiscard]] bool has_potential() const { return has_potential_; }
  [[nodiscard]] const std::vector<Node>& drift() const { return drift_; }
  [[nodiscard]] const std::vector<Node>& noise() const { return noise_; }
  [[nodiscard]] Node weight_rate() const { return weight_rate_; }
  /// The margin by which the user's condition for the end is false, if there is a condition.
  [[nodiscard]] std::optional<Node> condition() const { return condition_; }

  /// Changes the time from e-folds to proper time, and weights the histories by their volume.
  void use_proper_time();

  /// Builds an expression from a text of the library's own, in which `#0`, `#1` and so on are the
  /// operands. With a potential, the text may also use `#V`, `#H`, `#epsilon` and `#epsilon_V`.
  Node build(std::string text, const std::vector<Node>& operands = {});
  Node number(double value);
  Node variable(int component);
  Node derivative(Node node, int component);
  /// The distance from the origin, in the space of the first `count` components.
  Node radius(int count);
  [[nodiscard]] bool depends_only_on_first(Node node);

  expression::Tape record(const std::vector<Node>& roots);
  Function function(Node node);

 private:
  /// Parses the user's text, and names the option in any error.
  template <class Parse>
  auto parsed(const char* option, const Parse& parse);
  void set_potential(const EquationSource& source);
  void set_drift_and_noise(const EquationSource& source);
  void name(const std::string& name, Node node);

  std::vector<std::string> names_;
  int fields_;
  int noises_;
  bool has_potential_;
  expression::Graph graph_;
  std::vector<Node> drift_;
  std::vector<Node> noise_;
  Node weight_rate_;
  std::optional<Node> condition_;
};

/// Returns the start of all components. Throws an `InputError` unless there is a value for each
/// field. The momenta are left at zero.
detail::Point start_of(const Equations& equations, const FieldValues& phi0);

/// Sets the momenta at the start, by default to their values in slow roll, and stores them in
/// `momenta`. Throws an `InputError` if they are too few, too many or too large.
void resolve_momenta(Equations& equations, FieldValues& momenta, detail::Point& start);

}  // namespace lockstep::inflation
