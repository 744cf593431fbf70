/// Parses a model's formulas, and derives its drift and noise from a potential.
#include "inflation/typed/equations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numbers>
#include <set>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {
namespace {

using expression::Operation;

/// The graph's own names begin with a byte that no valid UTF-8 has, so they hide none of a user's.
std::string hidden(std::string_view name) { return fmt::format("\xff{}", name); }

bool is_in_name(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
}

bool mentions(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos;
       at = text.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_in_name(text[at - 1])) && (end == text.size() || !is_in_name(text[end]))) {
      return true;
    }
  }
  return false;
}

bool has_potential_in(const EquationSource& source) {
  return !source.potential.empty() || !source.knots.empty();
}

std::vector<std::string> component_names(const EquationSource& source) {
  const Formulas& formulas = *source.formulas;
  std::vector<std::string> names = formulas.fields;
  if (names.empty()) {
    names.emplace_back(
        has_potential_in(source) || mentions(formulas.drift + ' ' + formulas.noise, "phi") ? "phi"
                                                                                           : "x");
  }
  if (!source.knots.empty() && names.size() > 1) {
    throw InputError("a table holds the potential of one field; type that of several --fields");
  }
  for (std::size_t field = 0, count = names.size(); source.has_momenta && field < count; ++field) {
    names.push_back("p_" + names[field]);
  }
  if (names.size() > kMaxComponents) {
    throw InputError(fmt::format("the model has {} variables ({}), past the limit of {}",
                                 names.size(), fmt::join(names, ", "), kMaxComponents));
  }
  return names;
}

void check_names(const EquationSource& source, std::vector<std::string> names) {
  const Formulas& formulas = *source.formulas;
  const std::string texts = fmt::format("{} {} {} {} {}", source.potential, formulas.drift,
                                        formulas.noise, formulas.end_when, source.weight_rate);
  for (const auto& [name, value] : formulas.constants) {
    names.push_back(name);
  }
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
        !std::ranges::all_of(name, is_in_name)) {
      throw InputError(fmt::format(
          "{} can't name a field or a constant: a name has letters, digits and underscores",
          io::in_quotes(name)));
    }
    if (!seen.insert(name).second) {
      throw InputError(fmt::format("the name {} is given twice among the fields and the constants",
                                   io::in_quotes(name)));
    }
    if (formulas.constants.contains(name) && !mentions(texts, name)) {
      throw InputError(
          fmt::format("the constant {} has no effect: no formula uses it", io::in_quotes(name)));
    }
  }
}

expression::Scope scope_of(const EquationSource& source, const std::vector<std::string>& names) {
  check_names(source, names);
  expression::Scope scope{.constants = source.formulas->constants};
  for (const std::string& name : names) {
    scope.variables.push_back(hidden("x" + name));
  }
  if (!source.knots.empty()) {
    expression::Table& table = scope.tables[hidden("table")];
    for (const Knot& knot : source.knots) {
      table.knots.push_back(knot.phi);
      table.values.push_back(knot.cubic[0]);
      table.slopes.push_back(knot.cubic[1]);
    }
  }
  return scope;
}

/// Says what to type instead, for the habits of other languages and for any unknown name.
std::string hint_for(std::string_view error, std::span<const std::string> fields) {
  constexpr const char* kBareFunctions = "; write exp(x), pi and so on without a module's name";
  for (const auto& [ending, hint] :
       {std::pair{"'np' has no value", kBareFunctions},
        {"'numpy' has no value", kBareFunctions},
        {"'math' has no value", kBareFunctions},
        {"'e' has no value", "; write exp(x) for e^x"},
        {"'V' has no value", "; type only the right-hand side of V = ..."},
        {"no function 'ln'", "; the natural logarithm is log"}}) {
    if (error.ends_with(ending)) {
      return hint;
    }
  }
  return error.ends_with("has no value")
             ? fmt::format("; give it one with --constants, or add it to --fields {}",
                           fmt::join(fields, ","))
             : "";
}

}  // namespace

template <class Parse>
auto Equations::parsed(const char* option, const Parse& parse) {
  try {
    return parse();
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    const std::size_t line_end = std::min(message.find('\n'), message.size());
    const std::string_view line = message.substr(0, line_end);
    throw InputError(fmt::format("--{}: {}{}{}", option, line,
                                 hint_for(line, std::span(names_).first(fields_)),
                                 message.substr(line_end)));
  }
}

Equations::Equations(const EquationSource& source)
    : names_(component_names(source)),
      fields_(components() / (source.has_momenta ? 2 : 1)),
      noises_(fields_),
      has_potential_(has_potential_in(source)),
      graph_(scope_of(source, names_)),
      weight_rate_(number(0)) {
  graph_.define("pi", number(std::numbers::pi));
  graph_.define("π", number(std::numbers::pi));
  graph_.define(hidden("pi"), number(std::numbers::pi));
  for (int c = 0; c < fields_; ++c) {
    graph_.define(names_[c], variable(c));
  }
  const Node first = source.is_mirrored ? build("-#0", {variable(0)}) : variable(0);
  graph_.define(names_[0], first);
  if (source.formulas->fields.empty()) {
    for (const char* synonym : {"phi", "φ", "ϕ"}) {
      graph_.define(synonym, first);
    }
  }
  if (has_potential_) {
    set_potential(source);
  } else {
    set_drift_and_noise(source);
  }
  if (const std::string& text = source.formulas->end_when; !text.empty()) {
    condition_ = parsed("end-when", [&] { return graph_.parse_inequality(text); });
  }
}

/// A user's own name goes before this one.
void Equations::name(const std::string& name, Node node) {
  graph_.define(hidden(name), node);
  if (!graph_.defined().contains(name)) {
    graph_.define(name, node);
  }
}

void Equations::set_potential(const EquationSource& source) {
  const Node potential = source.knots.empty()
                             ? parsed("potential", [&] { return graph_.parse(source.potential); })
                             : build("#table(#0)", {graph_.defined().at(names_[0])});
  name("V", potential);
  std::vector<Node> log_slopes;
  Node slope_squares = number(0);
  Node momentum_squares = number(0);
  for (int k = 0; k < fields_; ++k) {
    log_slopes.push_back(build("#0/#V", {derivative(potential, k)}));
    slope_squares = build("#0 + #1^2", {slope_squares, log_slopes[k]});
    if (source.has_momenta) {
      graph_.define(names_[fields_ + k], variable(fields_ + k));
      momentum_squares = build("#0 + #1^2", {momentum_squares, variable(fields_ + k)});
    }
  }
  name("epsilon_V", build("#0/2", {slope_squares}));
  name("epsilon", build("#0/2", {source.has_momenta ? momentum_squares : slope_squares}));
  name("H", build(source.has_momenta ? "sqrt(#V/(3 - #epsilon))" : "sqrt(#V*(1/3))"));
  for (int k = 0; k < fields_; ++k) {
    drift_.push_back(source.has_momenta ? variable(fields_ + k) : build("-#0", {log_slopes[k]}));
    noise_.push_back(build("#H*(1/(2*#pi))"));
  }
  for (int k = 0; source.has_momenta && k < fields_; ++k) {
    drift_.push_back(build("(#epsilon - 3)*(#0 + #1)", {variable(fields_ + k), log_slopes[k]}));
    noise_.push_back(number(0));
  }
}

void Equations::set_drift_and_noise(const EquationSource& source) {
  const Formulas& formulas = *source.formulas;
  if (formulas.drift.empty() || formulas.noise.empty()) {
    throw InputError("a typed process needs both --drift and --noise");
  }
  drift_ = parsed("drift", [&] { return graph_.parse_list(formulas.drift); });
  noise_ = parsed("noise", [&] { return graph_.parse_list(formulas.noise); });
  for (const auto& [option, count] :
       {std::pair{"drift", drift_.size()}, {"noise", noise_.size()}}) {
    if (count != names_.size()) {
      throw InputError(fmt::format(
          "--{} needs one formula for each of --fields {}, with commas between them, and has {}",
          option, fmt::join(names_, ","), count));
    }
  }
  while (noises_ > 0 && graph_.simplified(noise_[noises_ - 1]) == number(0)) {
    --noises_;
  }
  if (noises_ == 0) {
    throw InputError("--noise is zero for every variable, so nothing is random");
  }
  if (source.is_mirrored) {
    drift_[0] = build("-#0", {drift_[0]});
  }
  if (!source.weight_rate.empty()) {
    weight_rate_ = parsed("weight-rate", [&] { return graph_.parse(source.weight_rate); });
  }
}

void Equations::use_proper_time() {
  for (int c = 0; c < components(); ++c) {
    drift_[c] = build("#0*#H", {drift_[c]});
    noise_[c] = build("#0*sqrt(#H)", {noise_[c]});
  }
  weight_rate_ = build("3*#H");
}

Equations::Node Equations::build(std::string text, const std::vector<Node>& operands) {
  for (std::size_t i = 0; i < operands.size(); ++i) {
    graph_.define(hidden(std::to_string(i)), operands[i]);
  }
  std::ranges::replace(text, '#', hidden("").front());
  return graph_.parse(text);
}

Equations::Node Equations::number(double value) {
  return graph_.add({.operation = Operation::constant, .value = value});
}

Equations::Node Equations::variable(int component) {
  return graph_.add(
      {.operation = Operation::variable, .name = graph_.scope().variables[component]});
}

Equations::Node Equations::derivative(Node node, int component) {
  return graph_.derivative(node, graph_.scope().variables[component]);
}

Equations::Node Equations::radius(int count) {
  Node squares = number(0);
  for (int k = 0; k < count; ++k) {
    squares = build("#0 + #1^2", {squares, variable(k)});
  }
  return build("sqrt(#0)", {squares});
}

bool Equations::depends_only_on_first(Node node) {
  const std::vector<Node> needed = graph_.needed_for({graph_.simplified(node)});
  for (int c = 1; c < components(); ++c) {
    if (std::ranges::binary_search(needed, variable(c))) {
      return false;
    }
  }
  return true;
}

expression::Tape Equations::record(const std::vector<Node>& roots) {
  return expression::record_tape(graph_, roots);
}

Equations::Function Equations::function(Node node) {
  return [tape = record({node})](const detail::Point& x) {
    double value = 0;
    tape.run(x.data(), &value);
    return value;
  };
}

detail::Point start_of(const Equations& equations, const FieldValues& phi0) {
  if (std::ssize(phi0) != equations.fields()) {
    throw InputError(
        fmt::format("--phi0 must give the start of {}{}",
                    fmt::join(std::span(equations.names()).first(equations.fields()), ","),
                    phi0.empty() ? "" : fmt::format(", and is {}", fmt::join(phi0, ","))));
  }
  detail::Point start{};
  std::ranges::copy(phi0, start.begin());
  return start;
}

void resolve_momenta(Equations& equations, FieldValues& momenta, detail::Point& start) {
  const int fields = equations.fields();
  if (momenta.empty()) {
    for (int k = 0; k < fields; ++k) {
      const Equations::Node slope = equations.derivative(equations.build("#V"), k);
      momenta.push_back(equations.function(equations.build("0 - #0/#V", {slope}))(start));
    }
  }
  if (std::ssize(momenta) != fields) {
    throw InputError(
        fmt::format("--momentum must have one value for each of the {} fields, and has {}", fields,
                    momenta.size()));
  }
  std::ranges::copy(momenta, start.begin() + fields);
  if (!(equations.function(equations.build("#epsilon"))(start) < 3)) {
    throw InputError(fmt::format(
        "the momentum at phi0 is {:.4g}, so epsilon is over 3; give a --momentum under sqrt(6)",
        fmt::join(momenta, ",")));
  }
}

}  // namespace lockstep::inflation
