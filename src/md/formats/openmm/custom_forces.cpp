/// The patterns of the custom forces that Lockstep recognises.
#include "md/formats/openmm/custom_forces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/text/strings.hpp"
#include "md/formats/openmm/expression.hpp"
#include "md/system/constants.hpp"

namespace lockstep::md {
namespace {

/// The global and per-particle parameters that a force's expressions can name.
class ExpressionScope {
 public:
  ExpressionScope(const XmlElement& force, const System& system) {
    for (const XmlElement& parameter : force.items("GlobalParameters", "Parameter")) {
      const std::string name(parameter.text("name"));
      globals_[name] = fmt::format("{}", system.parameters.at(name));
    }
    for (const XmlElement& parameter : force.items("PerParticleParameters", "Parameter")) {
      own_.emplace_back(parameter.text("name"));
    }
  }

  [[nodiscard]] Expression expression(const XmlElement& element, std::string_view attribute) const {
    return Expression(element.text(attribute), globals_);
  }

  /// Returns the value of a token that is a number or one of a particle's own parameters.
  [[nodiscard]] double value(const std::string& token, const XmlElement& at) const {
    if (const auto found = std::ranges::find(own_, token);
        found != own_.end() && at.is("Particle")) {
      return at.real(fmt::format("param{}", found - own_.begin() + 1));
    }
    const std::optional<double> number = io::parse_real(token);
    if (!number) {
      at.refuse(fmt::format("the force's expression names {}, which has no fixed value here",
                            io::in_quotes(token)));
    }
    return *number;
  }

 private:
  Definitions globals_;
  std::vector<std::string> own_;
};

[[noreturn]] void refuse_born(const XmlElement& at, std::string_view found) {
  at.refuse(
      fmt::format("CustomGBForce with {} is not supported, only with OpenMM's expressions for HCT, "
                  "OBC1 and OBC2",
                  found));
}

[[noreturn]] void refuse_expression(const XmlElement& at) {
  refuse_born(at, fmt::format("the expression {}", io::in_quotes(at.text("expression"))));
}

/// Tells whether an expression applies to pairs. OpenMM's pair types with and without exclusions
/// are alike here, because exclusions are refused.
bool is_for_pairs(const XmlElement& element) { return element.whole("type") != 0; }

SolventModel read_radii(const XmlElement& force, const ExpressionScope& scope) {
  constexpr std::string_view kIntegral =
      "0.5*(1/L-1/U+0.25*(r-sr2^2/r)*(1/(U^2)-1/(L^2))+0.5*log(L/U)/r)";
  constexpr std::string_view kBounds = "U=r+sr2; L=max(or1,D); D=abs(r-sr2)";
  const std::vector<XmlElement> values = force.items("ComputedValues", "Value");
  if (values.size() != 2 || values[0].text("name") != "I" || values[1].text("name") != "B") {
    refuse_born(force, "computed values other than I and B");
  }
  Captures none;
  const Expression sum = scope.expression(values[0], "expression");
  if (!is_for_pairs(values[0]) ||
      (!sum.matches(fmt::format("select(step(r+sr2-or1),{},0);{}", kIntegral, kBounds), none) &&
       !sum.matches(fmt::format("step(r+sr2-or1)*{};{}", kIntegral, kBounds), none))) {
    refuse_expression(values[0]);
  }
  for (const auto& [model, pattern] :
       {std::pair{SolventModel::hct, "I"},
        {SolventModel::obc1, "tanh(0.8*psi+2.909125*psi^3)/radius"},
        {SolventModel::obc2, "tanh(psi-0.8*psi^2+4.85*psi^3)/radius"}}) {
    if (!is_for_pairs(values[1]) &&
        scope.expression(values[1], "expression")
            .matches(fmt::format("1/(1/or-{}); psi=I*or; radius=or+0.009", pattern), none)) {
      return model;
    }
  }
  refuse_expression(values[1]);
}

/// Finds the self, pair and surface terms, each at most once, and returns their constants.
Captures read_energies(const XmlElement& force, const ExpressionScope& scope) {
  struct Pattern {
    std::string_view term;
    bool is_salted;
    std::string text;
  };
  std::vector<Pattern> patterns{
      {"surface", false, "$surface*(radius+0.14)^2*(radius/B)^6; radius=or+0.009"}};
  for (const bool salted : {false, true}) {
    const auto screening = [&](std::string_view distance) {
      return fmt::format("138.935485*(1/$solute-{}/$solvent)",
                         salted ? fmt::format("exp(-$kappa*{})", distance) : "1");
    };
    patterns.push_back({"self", salted, fmt::format("-0.5*{}*charge^2/B", screening("B"))});
    for (const char* decay : {"/f", "*(1/f-$shift)"}) {
      patterns.push_back(
          {"pair", salted,
           fmt::format("-{}*charge1*charge2{}; f=sqrt(r^2+B1*B2*exp(-r^2/(4*B1*B2)))",
                       screening("f"), decay)});
    }
  }
  Captures constants{};
  std::map<std::string_view, bool> found;
  for (const XmlElement& term : force.items("EnergyTerms", "Term")) {
    const Expression expression = scope.expression(term, "expression");
    const auto match = std::ranges::find_if(patterns, [&](const Pattern& pattern) {
      return is_for_pairs(term) == (pattern.term == "pair") &&
             expression.matches(pattern.text, constants);
    });
    if (match == patterns.end() || !found.emplace(match->term, match->is_salted).second) {
      refuse_expression(term);
    }
  }
  if (!found.contains("self") || !found.contains("pair") || found["self"] != found["pair"]) {
    refuse_born(force, "a self or pair term that is missing, or screened unlike the other,");
  }
  return constants;
}

}  // namespace

void read_custom_born(const XmlElement& force, System& system) {
  force.expect({"PerParticleParameters", "GlobalParameters", "EnergyParameterDerivatives",
                "ComputedValues", "EnergyTerms", "Particles", "Exclusions", "Functions"},
               2);
  if (!force.items("Functions", "Function").empty()) {
    refuse_born(force, "tabulated functions, as in GBn and GBn2,");
  }
  if (!force.items("Exclusions", "Exclusion").empty()) {
    refuse_born(force, "exclusions");
  }
  const ExpressionScope scope(force, system);
  Solvent& solvent = system.solvent;
  solvent.model = read_radii(force, scope);
  solvent.is_custom = true;
  const Captures constants = read_energies(force, scope);
  const auto constant = [&](const char* name) {
    return constants.contains(name) ? scope.value(constants.at(name), force) : 0;
  };
  solvent.solute_dielectric = constant("solute");
  solvent.solvent_dielectric = constant("solvent");
  solvent.kappa = constant("kappa");
  solvent.shift = constant("shift");
  solvent.surface_tension = constant("surface") / (4 * std::numbers::pi);
  for (const XmlElement& particle : force.items("Particles", "Particle")) {
    const double offset_radius = scope.value("or", particle);
    solvent.atoms.push_back({scope.value("charge", particle), offset_radius + kRadiusOffset,
                             scope.value("sr", particle) / offset_radius});
  }
}

bool is_periodic_restraint(const XmlElement& force) {
  return force.has("energy") &&
         force.text("energy").find("periodicdistance") != std::string_view::npos;
}

void read_custom_external(const XmlElement& force, System& system) {
  const std::string_view square = is_periodic_restraint(force)
                                      ? "periodicdistance(x,y,z,$x,$y,$z)^2"
                                      : "((x-$x)^2+(y-$y)^2+(z-$z)^2)";
  force.expect({"PerParticleParameters", "GlobalParameters", "Particles"}, 1);
  const ExpressionScope scope(force, system);
  const Expression energy = scope.expression(force, "energy");
  Captures captures;
  if (std::ranges::none_of(std::array{"$k*{}", "$times*$k*{}", "$k/$over*{}", "($k/$over)*{}",
                                      "$k*{}/$over", "$times/$over*$k*{}", "($times/$over)*$k*{}"},
                           [&](const char* form) {
                             return energy.matches(fmt::format(fmt::runtime(form), square),
                                                   captures);
                           })) {
    force.refuse(
        fmt::format("CustomExternalForce with the expression {} is not supported, only with "
                    "a multiple of (x-x0)^2+(y-y0)^2+(z-z0)^2 or of "
                    "periodicdistance(x,y,z,x0,y0,z0)^2",
                    io::in_quotes(force.text("energy"))));
  }
  for (const XmlElement& particle : force.items("Particles", "Particle")) {
    const auto value = [&](const char* name) {
      return captures.contains(name) ? scope.value(captures.at(name), particle) : 1;
    };
    system.restraints.push_back({{particle.whole("index")},
                                 {value("x"), value("y"), value("z")},
                                 value("k") * value("times") / value("over")});
  }
}

}  // namespace lockstep::md
