/// Tells a file's format, and puts a system, its state and its restraints together.
#include "lockstep/md/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/files/raw_file.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "md/atom_order.hpp"
#include "md/checks.hpp"
#include "md/job.hpp"
#include "md/provenance.hpp"
#include "md/readers.hpp"

namespace lockstep::md {
namespace {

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

CoordinateFile parse_coordinates(const comm::Context& context, const Text& file,
                                 const io::Log& log) {
  if (file.content.starts_with("\x89HDF")) {
    return {stored_state(context.ranks(), io::RunFileReader(context, file.path, kApplication))};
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
    return {read_state_xml(file)};
  }
  return looks_like_pdb(file) ? read_pdb(file, log) : CoordinateFile{read_inpcrd(file, log)};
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

/// The coordinates come first, since they may state the options that the system is built with.
class Assembler {
 public:
  Assembler(const comm::Context& context, Inputs& inputs, const io::RunFileReader* resumed,
            io::Log log)
      : context_(&context),
        inputs_(&inputs),
        parameters_(parameters_of(inputs)),
        resumed_(resumed),
        log_(std::move(log)) {}

  Molecule assemble() {
    const Text system_text = fetch_system(*context_, inputs_->system, atoms_);
    if (!is_xml(system_text) && !is_prmtop(system_text)) {
      system_text.refuse(
          "is not an OpenMM System XML, or an Amber prmtop with %FLAG sections; give the system "
          "first and then the coordinates");
    }
    const Text text = fetch_coordinates(*context_, inputs_->coordinates, atoms_);
    CoordinateFile coordinates = parse_coordinates(*context_, text, log_);
    provenance_ = resumed_ != nullptr ? stored_provenance(context_->ranks(), *resumed_)
                                      : coordinates.state.provenance;
    Inheritance inheritance(provenance_, parameters_, source());
    inheritance.take({"restrain"});
    if (is_restrained()) {
      inheritance.take({"restraint-k"});
    } else {
      io::refuse_idle(parameters_, {"restraint-k", "reference"}, "without --restrain");
    }
    system_ = is_xml(system_text) ? from_xml(system_text) : from_prmtop(system_text, inheritance);
    check_within(system_text, [&] { validate(system_.system); });
    State state = ordered(text, std::move(coordinates));
    inheritance.tell(log_);
    check_nearest_images(system_text, state.positions);
    add_restraints(state.positions);
    note_changed_parts();
    state.provenance = std::move(provenance_);
    return {std::move(system_.system), std::move(state)};
  }

 private:
  [[nodiscard]] const std::string& source() const {
    return resumed_ != nullptr ? resumed_->path() : inputs_->coordinates;
  }
  [[nodiscard]] bool is_restrained() const { return io::lower_case(*inputs_->restrain) != "none"; }

  SystemFile from_prmtop(const Text& file, Inheritance& inheritance) {
    const AmberOptions& amber = inputs_->amber;
    const io::Names of_solvent{"solute-dielectric", "solvent-dielectric", "salt", "surface"};
    io::refuse_idle(parameters_, {"global-parameters"}, "with a prmtop, which has none");
    const bool is_chosen = amber.solvent.is_given() || provenance_.settings.contains("solvent");
    inheritance.take({"solvent", "cutoff", "constraints", "hydrogen-mass", "rigid-water"});
    if (amber.constrain_hydrogens && !amber.rigid_water) {
      io::refuse_idle(parameters_, {"rigid-water"},
                      "with --constraints hbonds, which covers water");
    }
    const bool has_solvent = amber.solvent != SolventModel::none;
    if (has_solvent) {
      inheritance.take(of_solvent);
    } else {
      io::refuse_idle(parameters_, of_solvent, "with --solvent none");
    }
    record_settings(provenance_, parameters_, amber_names());
    forget_settings(provenance_, has_solvent ? io::Names() : of_solvent);
    forget_settings(provenance_, {"global-parameters"});
    return read_prmtop(file, amber, is_chosen, log_);
  }

  SystemFile from_xml(const Text& file) {
    io::refuse_idle(
        parameters_, amber_names(),
        fmt::format("here: it is for a prmtop, and {} is a System XML, which sets that itself",
                    file.path));
    forget_settings(provenance_, amber_names());
    io::Setting<std::string>& option = inputs_->global_parameters;
    const Globals given = parse_globals(option.is_given() ? *option : "none");
    Globals globals = given;
    if (const auto stated = provenance_.settings.find("global-parameters");
        stated != provenance_.settings.end() && !(option.is_given() && given.empty())) {
      globals.merge(parse_globals(stated->second));
    }
    SystemFile system = read_system_xml(file, globals);
    for (const auto& [name, value] : given) {
      if (!system.defaults.contains(name)) {
        throw InputError(fmt::format("--global-parameters has {}, and {} has no such parameter",
                                     name, file.path));
      }
    }
    // Only departures are handed on, so that a later leg's system can have other defaults.
    std::erase_if(globals, [&](const auto& global) {
      const auto usual = system.defaults.find(global.first);
      return usual == system.defaults.end() || usual->second == global.second;
    });
    option.storage() = text_of(globals);
    record_settings(provenance_, parameters_, {"global-parameters"});
    std::erase_if(globals, [&](const auto& global) { return given.contains(global.first); });
    if (!globals.empty() && resumed_ == nullptr) {
      log_.note(fmt::format("taken from {}: --global-parameters {}", source(), text_of(globals)));
    }
    return system;
  }

  [[nodiscard]] State ordered(const Text& file, CoordinateFile coordinates) const {
    check_within(file, [&] { check_state(system_.system, coordinates.state); });
    if (checks_atom_order(resumed_)) {
      put_in_order(file, system_, coordinates, log_);
    }
    return std::move(coordinates.state);
  }

  /// OpenMM's `periodicdistance` is the plain distance for as long as no image is nearer.
  void check_nearest_images(const Text& file, std::span<const double> x) const {
    for (const auto& [atoms, position, k] : system_.periodic_restraints) {
      for (std::size_t c = 0; c < 3; ++c) {
        if (const double gap = std::abs(x[std::size_t{3} * atoms[0] + c] - position.at(c));
            k != 0 && 2 * gap >= system_.box.at(c)) {
          file.refuse(fmt::format(
              "periodicdistance would hold atom {} (counted from 0) to an image of its reference, "
              "since it is {:.3g} nm from that along a box of {:g}; periodic systems are not "
              "supported, so write (x-x0)^2+(y-y0)^2+(z-z0)^2",
              atoms[0], gap, system_.box.at(c)));
        }
      }
    }
  }

  [[nodiscard]] std::vector<double> reference_for(const std::vector<double>& positions) const {
    if (!inputs_->reference.empty()) {
      const Text text = fetch_coordinates(*context_, inputs_->reference, atoms_);
      return ordered(text, parse_coordinates(*context_, text, log_)).positions;
    }
    if (!provenance_.reference.empty()) {
      check_vectors(system_.system, provenance_.reference, "reference positions");
      if (resumed_ == nullptr) {
        log_.note(fmt::format("taken from {}: the restraints' reference positions", source()));
      }
      return provenance_.reference;
    }
    if (resumed_ == nullptr && !inputs_->restrain.is_given()) {
      throw InputError(
          fmt::format("{}: states --restrain {}, but not the positions that the atoms were held "
                      "to; give --reference, or --restrain none",
                      source(), *inputs_->restrain));
    }
    return positions;
  }

  void add_restraints(const std::vector<double>& positions) {
    if (!is_restrained()) {
      forget_settings(provenance_, {"restrain", "restraint-k"});
      provenance_.reference.clear();
      return;
    }
    System& system = system_.system;
    const std::vector<bool> chosen = selected(inputs_->restrain, system);
    provenance_.reference = reference_for(positions);
    const std::vector<double>& x = provenance_.reference;
    for (std::size_t atom = 0; atom < chosen.size(); ++atom) {
      if (chosen[atom]) {
        system.restraints.push_back({{static_cast<int>(atom)},
                                     {x[3 * atom], x[3 * atom + 1], x[3 * atom + 2]},
                                     inputs_->restraint_k});
      }
    }
    record_settings(provenance_, parameters_, {"restrain", "restraint-k"});
  }

  void note_changed_parts() const {
    if (resumed_ != nullptr || provenance_.system.empty()) {
      return;
    }
    std::vector<std::string> changed;
    for (const auto& [part, digest] : fingerprints_of(system_.system)) {
      // A run sets the motion's removal later.
      if (const auto earlier = provenance_.system.find(part); earlier != provenance_.system.end() &&
                                                              earlier->second != digest &&
                                                              part != "motion removal") {
        changed.push_back(part);
      }
    }
    if (!changed.empty()) {
      log_.note(
          fmt::format("{} is from a system with other {}", source(), fmt::join(changed, ", ")));
    }
  }

  const comm::Context* context_;
  Inputs* inputs_;
  io::Parameters parameters_;
  const io::RunFileReader* resumed_;
  io::Log log_;
  std::size_t atoms_ = 0;  ///< For the limits on the files' sizes.
  Provenance provenance_;  ///< The start's, until each setting is replaced by the one in force.
  SystemFile system_;
};

}  // namespace

Molecule assemble(const comm::Context& context, Inputs& inputs, const io::RunFileReader* resumed,
                  const io::Log& log) {
  io::validate(parameters_of(inputs));
  return Assembler(context, inputs, resumed, log).assemble();
}

Molecule load(const comm::Context& context, const Inputs& inputs, const io::Log& log) {
  Inputs resolved = inputs;
  return assemble(context, resolved, nullptr, log);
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
