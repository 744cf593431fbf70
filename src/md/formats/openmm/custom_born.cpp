/// Recognises OpenMM's expressions for the generalised Born models. Any other is refused and
/// quoted.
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
#include "md/formats/openmm/forces.hpp"
#include "md/formats/openmm/pattern.hpp"
#include "md/system/constants.hpp"

namespace lockstep::md {
namespace {

[[noreturn]] void refuse_born(const XmlElement& at, std::string_view found) {
  at.refuse(
      fmt::format("CustomGBForce with {} is not supported, only with OpenMM's expressions for HCT, "
                  "OBC1, OBC2, GBn and GBn2",
                  found));
}

[[noreturn]] void refuse_expression(const XmlElement& at) {
  refuse_born(at, fmt::format("the expression {}", io::in_quotes(at.text("expression"))));
}

/// Tells whether an expression applies to pairs. OpenMM's pair types with and without exclusions
/// are alike here, because exclusions are refused.
bool is_for_pairs(const XmlElement& element) { return element.whole("type") != 0; }

/// A CustomGBForce, and what its patterns have captured so far.
class BornForce {
 public:
  BornForce(const XmlElement& force, const System& system)
      : force_(force),
        parameters_(names_in(force, "PerParticleParameters")),
        scope_{{"r", "I", "B", "B1", "B2"}, system.parameters, tables_of(force)} {
    for (const std::string& name : parameters_) {
      scope_.variables.insert(scope_.variables.end(), {name, name + "1", name + "2"});
    }
  }

  Solvent read() {
    Solvent solvent{.model = read_radii(), .is_custom = true};
    read_energies(solvent.model);
    solvent.solute_dielectric = value("solute", force_);
    solvent.solvent_dielectric = value("solvent", force_);
    solvent.kappa = value("kappa", force_);
    solvent.shift = value("shift", force_);
    solvent.surface_tension = value("surface", force_) / (4 * std::numbers::pi);
    for (const XmlElement& particle : force_.items("Particles", "Particle")) {
      const double offset_radius = parameter("or", particle);
      solvent.atoms.push_back({parameter("charge", particle),
                               offset_radius + radius_offset(solvent.model),
                               parameter("sr", particle) / offset_radius});
    }
    if (solvent.model >= SolventModel::gbn) {
      solvent.neck = read_neck();
    }
    return solvent;
  }

 private:
  bool matches(const XmlElement& element, const std::string& pattern) {
    bool is_match = false;
    element.within([&] {
      is_match = ParsedExpression(scope_, element.text("expression")).matches(pattern, captures_);
    });
    return is_match;
  }

  [[nodiscard]] double parameter(const std::string& name, const XmlElement& at) const {
    const auto found = std::ranges::find(parameters_, name);
    if (found == parameters_.end() || !at.is("Particle")) {
      at.refuse(fmt::format("the force's expression names {}, which has no fixed value here",
                            io::in_quotes(name)));
    }
    return at.real(fmt::format("param{}", found - parameters_.begin() + 1));
  }

  /// Returns a wildcard's value, or 0 if no pattern had the wildcard.
  [[nodiscard]] double value(const std::string& wildcard, const XmlElement& at) const {
    const auto found = captures_.find(wildcard);
    if (found == captures_.end()) {
      return 0;
    }
    return found->second.name.empty() ? found->second.value : parameter(found->second.name, at);
  }

  /// Matches the Born sum, with or without the necks of a model.
  bool has_sum(const XmlElement& sum, SolventModel model) {
    constexpr std::string_view kIntegral =
        "0.5*(1/L-1/U+0.25*(r-sr2^2/r)*(1/(U^2)-1/(L^2))+0.5*log(L/U)/r)";
    const std::string neck =
        model < SolventModel::gbn
            ? ""
            : fmt::format(
                  "+{0}*(step((or1+{1})+(or2+{1})+0.68-r)*_peak(radindex1,radindex2)/"
                  "(1+100*u^2+0.3*1000000*u^6)); u=r-_distance(radindex1,radindex2)",
                  neck_scale(model), radius_offset(model));
    return std::ranges::any_of(
        std::array{"select(step(r+sr2-or1),{},0)", "step(r+sr2-or1)*{}"}, [&](const char* form) {
          return matches(sum, fmt::format("{}{}; U=r+sr2; L=max(or1,D); D=abs(r-sr2)",
                                          fmt::format(fmt::runtime(form), kIntegral), neck));
        });
  }

  SolventModel read_radii() {
    const std::vector<XmlElement> values = force_.items("ComputedValues", "Value");
    if (values.size() != 2 || values[0].text("name") != "I" || values[1].text("name") != "B" ||
        !is_for_pairs(values[0]) || is_for_pairs(values[1])) {
      refuse_born(force_, "computed values other than I and B");
    }
    constexpr const char* kFitted = "tanh(_alpha*psi-_beta*psi^2+_gamma*psi^3)/radius";
    bool has_known_sum = false;
    for (const auto& [model, rescaled] :
         {std::pair{SolventModel::hct, "I"},
          {SolventModel::obc1, "tanh(0.8*psi+2.909125*psi^3)/radius"},
          {SolventModel::obc2, "tanh(psi-0.8*psi^2+4.85*psi^3)/radius"},
          {SolventModel::gbn, kFitted},
          {SolventModel::gbn2, kFitted}}) {
      if (has_sum(values[0], model)) {
        has_known_sum = true;
        if (matches(values[1], fmt::format("1/(1/or-{}); psi=I*or; radius=or+{}", rescaled,
                                           radius_offset(model)))) {
          return model;
        }
      }
    }
    refuse_expression(values[has_known_sum ? 1 : 0]);
  }

  /// Finds the self, pair and surface terms, each at most once.
  void read_energies(SolventModel model) {
    struct Pattern {
      std::string_view term;
      bool is_salted;
      std::string text;
    };
    std::vector<Pattern> patterns{
        {"surface", false,
         fmt::format("_surface*(radius+0.14)^2*(radius/B)^6; radius=or+{}", radius_offset(model))}};
    for (const bool salted : {false, true}) {
      const auto screening = [&](std::string_view distance) {
        return fmt::format("138.935485*(1/_solute-{}/_solvent)",
                           salted ? fmt::format("exp(-_kappa*{})", distance) : "1");
      };
      patterns.push_back({"self", salted, fmt::format("-0.5*{}*charge^2/B", screening("B"))});
      for (const char* decay : {"/f", "*(1/f-_shift)"}) {
        patterns.push_back(
            {"pair", salted,
             fmt::format("-{}*charge1*charge2{}; f=sqrt(r^2+B1*B2*exp(-r^2/(4*B1*B2)))",
                         screening("f"), decay)});
      }
    }
    std::map<std::string_view, bool> found;
    for (const XmlElement& term : force_.items("EnergyTerms", "Term")) {
      const auto match = std::ranges::find_if(patterns, [&](const Pattern& pattern) {
        return is_for_pairs(term) == (pattern.term == "pair") && matches(term, pattern.text);
      });
      if (match == patterns.end() || !found.emplace(match->term, match->is_salted).second) {
        refuse_expression(term);
      }
    }
    if (!found.contains("self") || !found.contains("pair") || found["self"] != found["pair"]) {
      refuse_born(force_, "a self or pair term that is missing, or screened unlike the other,");
    }
  }

  [[nodiscard]] Neck read_neck() const {
    const expression::Table& peaks = scope_.tables.at(captures_.at("peak").name);
    Neck neck{.kinds = peaks.extents[0],
              .peak_distances = scope_.tables.at(captures_.at("distance").name).values,
              .peaks = peaks.values};
    for (const XmlElement& particle : force_.items("Particles", "Particle")) {
      neck.atoms.push_back(
          {value("alpha", particle), value("beta", particle), value("gamma", particle),
           static_cast<int>(std::clamp(parameter("radindex", particle), -1.0, 1e6))});
    }
    return neck;
  }

  XmlElement force_;
  std::vector<std::string> parameters_;
  expression::Scope scope_;
  Captures captures_;
};

}  // namespace

void read_custom_born(const XmlElement& force, SystemFile& file) {
  force.expect({"PerParticleParameters", "GlobalParameters", "EnergyParameterDerivatives",
                "ComputedValues", "EnergyTerms", "Particles", "Exclusions", "Functions"},
               2);
  const double cutoff = cutoff_of(force, NonbondedMethod::cutoff);
  if (!force.items("Exclusions", "Exclusion").empty()) {
    refuse_born(force, "exclusions");
  }
  Solvent& solvent = file.system.solvent;
  solvent = BornForce(force, file.system).read();
  solvent.cutoff = cutoff;
  check_count(force, solvent.atoms.size(), file.system);
}

}  // namespace lockstep::md
