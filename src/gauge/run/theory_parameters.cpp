/// Declares the parameters of a run's theory, and those that tell what a file doesn't state.
#include "gauge/run/theory_parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "gauge/boundary/background.hpp"
#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/boundary/twist.hpp"
#include "gauge/group/groups.hpp"
#include "io/text/strings.hpp"

namespace lockstep::gauge {
namespace {

constexpr const char* kTwistHelp =
    "The 't Hooft twist n of any planes, such as xy=1,zt=1, whose corner plaquettes get the factor "
    "exp(2 pi i n / N)";
constexpr const char* kBackgroundHelp =
    "The field on the Schrodinger functional's ends: standard, which defines the SF coupling; "
    "zero, which the flow coupling needs; or the first N - 1 angles phi of each fixed end";
constexpr const char* kEtaHelp =
    "The standard background's parameter eta; auto is 0 for SU(3), and pi / 4 for SU(2)";
constexpr const char* kNuHelp = "The parameter nu of SU(3)'s standard background";
constexpr const char* kUnstated = "; auto takes what the file states or shows";

constexpr io::Range<double> kAngleRange{-100, 100};
constexpr io::Range<double> kC0Range{-1e3, 1e3};

/// Each group's name, such as "su2", and then each written as in "su(2)".
io::Words<Group> group_words() {
  io::Words<Group> words;
  for (const Group group : kGroups) {
    words.emplace_back(to_string(group), group);
  }
  for (const Group group : kGroups) {
    words.emplace_back((group == Group::u1 ? "u(" : "su(") + std::to_string(colours(group)) + ")",
                       group);
  }
  return words;
}

io::Words<Boundary> boundary_words() {
  io::Words<Boundary> words;
  for (const BoundaryCondition* boundary : boundary_conditions()) {
    words.emplace_back(boundary->name(), boundary->kind());
  }
  return words;
}

io::Words<double> action_words() {
  return {{"wilson", kWilson},
          {"symanzik", kSymanzik},
          {"luscher-weisz", kSymanzik},
          {"iwasaki", kIwasaki},
          {"dbw2", kDbw2}};
}

io::Binding bind_twist(Twist& twist) {
  const auto read = [&twist](std::string_view text) {
    const std::optional<Twist> found = parse_twist(text);
    twist = found.value_or(twist);
    return found.has_value();
  };
  return {
      .expected =
          "none, or planes of the axes x, y, z and t with their twists, each once, as in xy=1,zt=1",
      .read = read,
      .value = [&twist] { return to_string(twist); },
      .type = "PLANE=N,..."};
}

io::Binding bind_background(Background& background) {
  using enum Background::Kind;
  const auto read = [&background](std::string_view text) {
    Background found;
    if (!io::choice(found.kind, {{"standard", standard}, {"zero", zero}}).read(text)) {
      std::vector<double> angles;
      if (!io::reals(angles, kAngleRange).read(text) || angles.empty() ||
          angles.size() > found.angles.size()) {
        return false;
      }
      found.kind = given;
      found.count = static_cast<int>(angles.size());
      std::ranges::copy(angles, found.angles.begin());
    }
    background = found;
    return true;
  };
  return {
      .expected = "standard, zero, or up to 14 angles from -100 to 100 with commas between them",
      .read = read,
      .value = [&background] { return to_string(background); },
      .type = "standard|zero|ANGLE,..."};
}

io::Binding bind_cg(std::array<double, 2>& cg) {
  const auto read = [&cg](std::string_view text) {
    std::vector<double> values;
    const bool is_valid =
        io::reals(values, {1e-3, 1e3}).read(text) && !values.empty() && values.size() <= cg.size();
    if (is_valid) {
      cg = {values.front(), values.back()};
    }
    return is_valid;
  };
  const auto value = [&cg] {
    return cg[0] == cg[1] ? io::Value(cg[0]) : io::Value(fmt::format("{},{}", cg[0], cg[1]));
  };
  return {.expected = "one or two numbers from 0.001 to 1000",
          .read = read,
          .value = value,
          .type = "NUMBER,..."};
}

/// Binds an optional value as `bind_value` binds a plain one. The text "auto" leaves it empty.
template <class T, class Bind>
io::Binding or_auto(std::optional<T>& variable, const Bind& bind_value) {
  T usual{};
  const io::Binding plain = bind_value(usual);
  const auto read = [&variable, bind_value = std::function(bind_value)](std::string_view text) {
    T found{};
    const bool is_auto = io::lower_case(io::trimmed(text)) == "auto";
    const bool is_valid = is_auto || bind_value(found).read(text);
    if (is_valid) {
      variable = is_auto ? std::nullopt : std::optional(found);
    }
    return is_valid;
  };
  const auto value = [&variable, bind_value = std::function(bind_value)] {
    T held = variable.value_or(T{});
    return variable ? bind_value(held).value() : io::Value("auto");
  };
  return {.expected = plain.expected + ", or auto",
          .read = read,
          .value = value,
          .is_given = [&variable] { return variable.has_value(); },
          .type = plain.type};
}

}  // namespace

// A parameter at its `implied` value stays out of the key of the random numbers. So each must keep
// its own, or every chain would change.
io::Parameters theory_parameters(TheorySettings& theory) {
  using enum io::Role;
  TheorySettings::GeometrySettings& geometry = theory.geometry;
  return io::in_group(
      "Lattice and action",
      {{"group", "The gauge group; a start file sets it", io::choice(theory.group, group_words()),
        physics},
       {"size",
        "The lattice's extents in sites, with time last, for four, three or two dimensions; a "
        "start file sets them",
        io::tracked(theory.size, io::extents(theory.size.storage(), theory.geometry.dimensions)),
        physics},
       {.name = "boundary",
        .help = "The boundary condition in time, of which sf is the Schrodinger functional; a "
                "start file sets it",
        .binding = io::choice(theory.geometry.boundary, boundary_words()),
        .role = physics,
        .implied = "periodic"},
       {"twist", kTwistHelp, io::tracked(geometry.twist, bind_twist(geometry.twist.storage())),
        physics, 0, "none"},
       {"background", kBackgroundHelp,
        io::tracked(geometry.background, bind_background(geometry.background.storage())), physics,
        0, "standard"},
       {"eta", kEtaHelp, io::real(geometry.eta, kAngleRange), physics, 0, "auto"},
       {"nu", kNuHelp, io::real(geometry.nu, kAngleRange), physics, 0, "0"},
       {"cg", "The boundary improvement coefficient cG of both ends in time, or of each in turn",
        io::tracked(theory.cg, bind_cg(theory.cg.storage())), physics, 0, "1"},
       {"beta",
        "The inverse coupling: 2 N / g0^2 for SU(N), or 1 / e^2 for U(1); a start file may state "
        "it",
        io::real(theory.beta, {0, kMaxBeta}), physics},
       {"c0",
        "The plaquettes' weight in the action, or an action's name; rectangles get c1 = (1 - c0) / "
        "8",
        io::real(theory.c0, kC0Range, action_words()), physics}});
}

io::Binding bind_c0(std::optional<double>& c0) {
  return or_auto(c0, [](double& value) { return io::real(value, kC0Range, action_words()); });
}

io::Parameters parameters_of(FileHints& hints) {
  const auto read_size = [&hints](std::string_view text) {
    comm::Coords size{};
    const bool is_valid = io::extents_or_auto(size).read(text);
    if (is_valid) {
      hints.size = size != comm::Coords{} ? std::optional(size) : std::nullopt;
    }
    return is_valid;
  };
  const auto size_text = [&hints] {
    comm::Coords size = hints.size.value_or(comm::Coords{});
    return io::extents_or_auto(size).value();
  };
  return io::in_group(
      "Input", {{"size",
                 "The lattice's extents in sites, which only a bare LIME file doesn't state",
                 {.expected = "positive whole numbers X,Y,Z,T, or auto",
                  .read = read_size,
                  .value = size_text,
                  .type = "X,Y,Z,T"}},
                {"group", "The gauge group that the file must hold; auto takes the file's own",
                 io::choice_or_auto(hints.group, group_words())},
                {"boundary",
                 "The boundary condition in time, for other codes' files of the Schrodinger "
                 "functional; auto takes what the file states or shows",
                 io::choice_or_auto(hints.boundary, boundary_words())},
                {"twist", std::string(kTwistHelp) + kUnstated, or_auto(hints.twist, bind_twist)},
                {"background", std::string(kBackgroundHelp) + kUnstated,
                 or_auto(hints.background, bind_background)},
                {"eta", std::string(kEtaHelp) + ", unless the file states or shows another",
                 io::real(hints.eta, kAngleRange)},
                {"nu", std::string(kNuHelp) + kUnstated, io::real(hints.nu, kAngleRange)}});
}

}  // namespace lockstep::gauge
