/// The bindings of names, constants and formulas.
#include "inflation/run/formula_parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "io/text/strings.hpp"

namespace lockstep::inflation {
namespace {

/// What stands for a formula or a list that isn't given.
constexpr const char* kNone = "none";

/// A physics parameter that run files of the built-in models may lack.
io::Parameter optional_physics(std::string name, std::string help, io::Binding binding) {
  std::string implied = binding.type == "TEXT" && binding.choices.empty() ? kNone : "auto";
  return {std::move(name),   std::move(help), std::move(binding), io::Role::physics, 0,
          std::move(implied)};
}

io::Binding formula(std::string& text) {
  return {.expected = "a formula",
          .read =
              [&text](std::string_view given) {
                if (!io::text(text, {}).read(io::trimmed(given))) {
                  return false;
                }
                text = text == kNone ? "" : text;
                return true;
              },
          .value = [&text] { return text.empty() ? kNone : text; },
          .is_given = [&text] { return !text.empty(); }};
}

io::Binding field_names(std::vector<std::string>& names) {
  const auto read = [&names](std::string_view text) {
    std::vector<std::string> found;
    for (auto name = io::next_word(text, ", \t"); !name.empty();
         name = io::next_word(text, ", \t")) {
      found.emplace_back(name);
    }
    if (found.empty()) {
      return false;
    }
    names = found == std::vector<std::string>{kNone} ? std::vector<std::string>() : found;
    return true;
  };
  return {.expected = "names with commas between them",
          .read = read,
          .value =
              [&names] { return names.empty() ? kNone : fmt::format("{}", fmt::join(names, ",")); },
          .is_given = [&names] { return !names.empty(); }};
}

io::Binding named_constants(std::map<std::string, double>& constants) {
  const auto read = [&constants](std::string_view text) {
    constexpr double kLargest = std::numeric_limits<double>::max();
    std::map<std::string, double> found;
    while (text != kNone && !io::trimmed(text).empty()) {
      const std::string_view item = io::next_word(text, ",;");
      const std::size_t sign = item.find('=');
      double value = 0;
      if (sign == std::string_view::npos ||
          !io::real(value, {-kLargest, kLargest}).read(io::trimmed(item.substr(sign + 1))) ||
          !found.emplace(io::trimmed(item.substr(0, sign)), value).second) {
        return false;
      }
    }
    constants = std::move(found);
    return true;
  };
  const auto value = [&constants] {
    std::string text;
    for (const auto& [name, number] : constants) {
      text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, number);
    }
    return text.empty() ? kNone : text;
  };
  return {.expected =
              "NAME=NUMBER for each constant, with commas between them; a formula defines any "
              "other after a semicolon, as in exp(-b*phi); b=sqrt(2/3)",
          .read = read,
          .value = value,
          .is_given = [&constants] { return !constants.empty(); }};
}

}  // namespace

io::Binding field_values(io::Setting<FieldValues>& setting, io::Range<double> range) {
  io::Binding binding = io::reals(setting.storage(), range);
  binding.value = [&setting, as_list = binding.value] {
    return setting->size() == 1 ? io::Value(setting->front()) : as_list();
  };
  return io::tracked(setting, binding);
}

io::Parameter potential_parameter(std::string& potential) {
  io::Binding binding = io::text(potential, "a formula or a file's name");
  binding.type = "FORMULA|FILE";
  return {
      "potential",
      "The potential V, as a formula such as \"0.1*(1 - phi^2/16)^2\", or as the name of a file "
      "with a table of phi and V",
      io::holding("table", binding), io::Role::control};
}

io::Parameters parameters_of(Formulas& formulas) {
  return io::in_group(
      "Formulas",
      {optional_physics("fields",
                        "The names of the fields, such as phi,chi; without them the one field is "
                        "phi, or x in a drift and a noise",
                        field_names(formulas.fields)),
       optional_physics("constants", "Numbers that the formulas use by name, such as m=6e-6,f=4",
                        named_constants(formulas.constants)),
       optional_physics(
           "end-when", R"(An inequality that ends inflation, such as "epsilon > 0.5" or "phi < 1")",
           formula(formulas.end_when)),
       optional_physics(
           "drift",
           "Instead of a potential, the drift in dx = drift dt + noise dW, with commas "
           "between those of several fields",
           formula(formulas.drift)),
       optional_physics("noise", "The noise in that equation, in Ito's sense",
                        formula(formulas.noise))});
}

io::Parameters parameters_of(TypedHistories& typed) {
  using PassageModel::slow_roll;
  using PassageModel::ultra_slow_roll;
  constexpr io::Range<double> kField{-1e6, 1e6};
  return io::joined(
      io::in_group(
          "Fields in a potential, in proper time and reduced Planck units",
          {optional_physics("model",
                            "Whether the fields roll slowly, which is the default, or have momenta",
                            io::choice_or_auto<PassageModel>(
                                typed.model, {{"slow-roll", slow_roll},
                                              {"ultra-slow-roll", ultra_slow_roll},
                                              {"typed", PassageModel::typed},
                                              {"usr", ultra_slow_roll},
                                              {"slow_roll", slow_roll},
                                              {"ultra_slow_roll", ultra_slow_roll}})),
           potential_parameter(typed.potential),
           optional_physics("phi0", "The fields at the start", field_values(typed.phi0, kField)),
           optional_physics("phi-end", kPhiEndHelp, io::real(typed.phi_end, kField)),
           optional_physics("momentum",
                            "The values of dphi/dN at the start of ultra-slow roll; auto is -V'/V",
                            field_values(typed.momentum, {-2.4, 2.4})),
           optional_physics("v-max",
                            "The absorbing cut-off on V, above which a history has no weight; auto "
                            "is the Planck density, 1",
                            io::real(typed.v_max, {1e-100, 1e100}))}),
      parameters_of(typed.formulas),
      io::in_group("Formulas", {optional_physics(
                                   "weight-rate",
                                   "With --drift, the growth rate of the logarithm of a history's "
                                   "weight; without it, all weights are equal",
                                   formula(typed.weight_rate))}));
}

}  // namespace lockstep::inflation
