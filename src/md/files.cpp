/// Tells a file's format, and puts a system, its state and its restraints together.
#include "lockstep/md/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/raw_file.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "md/checks.hpp"
#include "md/job.hpp"
#include "md/readers.hpp"

namespace lockstep::md {
namespace {

constexpr std::size_t kMostTextBytes = 2'000'000'000;

/// Only the root opens the file, once, so it may be a pipe.
Text fetch(const comm::Communicator& ranks, const std::string& path) {
  Text file{path, ranks.ask_root([&] { return io::read_text(path, kMostTextBytes); })};
  if (io::trimmed(file.content).empty()) {
    file.refuse("is empty");
  }
  return file;
}

bool is_xml(const Text& file) { return io::trimmed(file.content).starts_with('<'); }

bool is_prmtop(const Text& file) {
  const std::string head = io::upper_case(io::trimmed(file.content).substr(0, 8));
  return head == "%VERSION" || head.starts_with("%FLAG") || head == "%COMMENT";
}

/// Puts the file's name before what `check` throws.
template <class Check>
void check_within(const Text& file, const Check& check) {
  try {
    check();
  } catch (const InputError& error) {
    file.refuse(error.what());
  }
}

/// Throws if an option was asked for that has nothing to act on.
void refuse_idle(const Inputs& inputs, std::initializer_list<std::string_view> names,
                 std::string_view reason) {
  Inputs asked = inputs;
  Inputs usual;
  const io::Parameters options = parameters_of(asked);
  const io::Parameters defaults = parameters_of(usual);
  for (std::size_t i = 0; i < options.size(); ++i) {
    const std::string& name = options[i].name;
    if (std::ranges::count(names, name) > 0 &&
        (inputs.given.contains(name) ||
         options[i].binding.value() != defaults[i].binding.value())) {
      throw InputError(fmt::format("--{} {}", name, reason));
    }
  }
}

System read_system(const comm::Communicator& ranks, const Inputs& inputs) {
  const Text file = fetch(ranks, inputs.system);
  if (!is_xml(file) && !is_prmtop(file)) {
    file.refuse(
        "is not an OpenMM System XML, or an Amber prmtop with %FLAG sections; give the system "
        "first and then the coordinates");
  }
  System system = is_xml(file) ? read_system_xml(file) : read_prmtop(file, inputs.amber);
  if (is_xml(file)) {
    refuse_idle(
        inputs,
        {"solvent", "solute-dielectric", "solvent-dielectric", "salt", "surface", "cutoff",
         "constraints", "hydrogen-mass"},
        fmt::format("is for a prmtop; {} is a System XML, which sets that itself", file.path));
  } else if (inputs.amber.solvent == SolventModel::none) {
    refuse_idle(inputs, {"solute-dielectric", "solvent-dielectric", "salt"},
                "has no effect with --solvent none");
  }
  check_within(file, [&] { validate(system); });
  return system;
}

State read_run_file(const comm::Context& context, const std::string& path, const System& system,
                    const io::Notify& notify) {
  const io::RunFileReader file(context, path, kApplication);
  std::map<std::string, reduce::Digest> digests = digests_of(system);
  // Options set these later, and often differ between the legs of a study.
  digests.erase("restraints");
  digests.erase("motion removal");
  if (const std::vector<std::string> changed = changed_parts(file, digests); !changed.empty()) {
    notify(fmt::format("{} is from a system with other {}; a prmtop's options must be given again",
                       path, fmt::join(changed, ", ")));
  }
  return stored_state(context.ranks(), file);
}

/// Atoms in another order, or positions in other units, show as bonds far from their lengths.
void note_torn_bond(const Text& file, const System& system, std::span<const double> x,
                    const io::Notify& notify) {
  const auto distance = [&](const auto& bond) {
    const auto gap = [&](int c) { return x[3 * bond.atoms[0] + c] - x[3 * bond.atoms[1] + c]; };
    return std::hypot(gap(0), gap(1), gap(2));
  };
  std::vector<Constraint> bonds = system.constraints;
  for (const Bond& bond : system.bonds) {
    bonds.push_back({bond.atoms, bond.length});
  }
  constexpr double kMostStrain = 0.4;
  const auto torn = std::ranges::find_if(bonds, [&](const Constraint& bond) {
    return std::abs(distance(bond) - bond.length) > kMostStrain * bond.length;
  });
  if (torn != bonds.end()) {
    notify(
        fmt::format("{}: atoms {} and {} (counted from 0) are {:.3g} nm apart, and bonded at "
                    "{:.3g}; are the atoms in the system's order?",
                    file.path, torn->atoms[0], torn->atoms[1], distance(*torn), torn->length));
  }
}

State parse_state(const comm::Context& context, const Text& file, const System& system,
                  const io::Notify& notify) {
  if (file.content.starts_with("\x89HDF")) {
    return read_run_file(context, file.path, system, notify);
  }
  if (file.content.starts_with("CDF\x01") || file.content.starts_with("CDF\x02")) {
    file.refuse("is NetCDF, which is not supported; have Amber write an ASCII restart (ntxo=1)");
  }
  if (is_prmtop(file)) {
    file.refuse(
        "is a prmtop, expected coordinates; give the system first and then the coordinates");
  }
  if (file.content.find("_atom_site.") != std::string::npos) {
    file.refuse("is mmCIF, which is not supported; give a PDB file");
  }
  if (is_xml(file)) {
    return read_state_xml(file, system);
  }
  return looks_like_pdb(file) ? read_pdb(file, notify) : read_inpcrd(file);
}

State read_state(const comm::Context& context, const std::string& path, const System& system,
                 const io::Notify& notify) {
  const Text file = fetch(context.ranks(), path);
  State state = parse_state(context, file, system, notify);
  check_within(file, [&] { check_state(system, state); });
  note_torn_bond(file, system, state.positions, notify);
  return state;
}

std::vector<bool> selected(const std::string& selection, const System& system) {
  const std::string word = io::lower_case(selection);
  std::vector<bool> chosen(system.atoms.size(), word == "all");
  if (word == "heavy") {
    chosen = hydrogens(system);
    chosen.flip();
  }
  std::string_view rest = word == "all" || word == "heavy" ? std::string_view() : word;
  for (std::string_view range = io::next_word(rest, ", "); !range.empty();
       range = io::next_word(rest, ", ")) {
    const std::size_t dash = range.find('-');
    const auto first = io::parse_whole(range.substr(0, dash));
    const auto last =
        dash == std::string_view::npos ? first : io::parse_whole(range.substr(dash + 1));
    if (!first || !last || *first > *last || *last >= chosen.size()) {
      throw InputError(fmt::format(
          "--restrain has {}, expected none, all, heavy, or atoms and ranges within 0-{}",
          io::in_quotes(range), chosen.size() - 1));
    }
    std::fill_n(chosen.begin() + static_cast<std::ptrdiff_t>(*first), *last - *first + 1, true);
  }
  return chosen;
}

}  // namespace

Molecule load(const comm::Context& context, const Inputs& inputs, const io::Notify& notify) {
  Inputs checked = inputs;
  io::validate(parameters_of(checked));
  Molecule molecule{.system = read_system(context.ranks(), inputs)};
  System& system = molecule.system;
  molecule.state = read_state(context, inputs.coordinates, system, notify);
  if (io::lower_case(inputs.restrain) == "none") {
    refuse_idle(inputs, {"restraint-k", "reference"}, "has no effect without --restrain");
    return molecule;
  }
  const std::vector<bool> chosen = selected(inputs.restrain, system);
  const std::vector<double> x =
      inputs.reference.empty() ? molecule.state.positions
                               : read_state(context, inputs.reference, system, notify).positions;
  for (std::size_t atom = 0; atom < chosen.size(); ++atom) {
    if (chosen[atom]) {
      system.restraints.push_back({{static_cast<int>(atom)},
                                   {x[3 * atom], x[3 * atom + 1], x[3 * atom + 2]},
                                   inputs.restraint_k});
    }
  }
  return molecule;
}

void write_vectors(const comm::Communicator& ranks, const std::string& path,
                   std::span<const double> values) {
  io::write_text(ranks, path, [&] {
    std::string text;
    for (std::size_t i = 0; i + 2 < values.size(); i += 3) {
      text += fmt::format("{:.16e} {:.16e} {:.16e}\n", values[i], values[i + 1], values[i + 2]);
    }
    return text;
  });
}

}  // namespace lockstep::md
