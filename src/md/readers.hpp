/// The reader of each format. They work on a text that every rank holds, and so fail together.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/md/files.hpp"

namespace lockstep::md {

struct Text {
  std::string path;
  std::string content;  ///< UTF-8, with Unix line ends.

  /// These throw an `InputError` that starts with the path, and with the line if they know one.
  [[noreturn]] void refuse(std::string_view reason) const;
  [[noreturn]] void refuse_at(std::ptrdiff_t offset, std::string_view reason) const;
  /// `part` lies within the content.
  [[noreturn]] void refuse(std::string_view part, std::string_view reason) const;

  /// Appends a line's numbers. They stand in Fortran's fields of this width, and so may touch.
  void read_fields(std::string_view line, std::size_t width, bool are_whole,
                   std::vector<double>& values) const;
};

/// A system's file, which may be as long as the atoms that it names can need, and no longer. Only
/// the root opens it, once, so it may be a pipe. `atoms` gets their number.
Text fetch_system(const comm::Context& context, const std::string& path, std::size_t& atoms);
/// The same for the coordinates of so many atoms. Of a run file, only the first bytes are fetched.
Text fetch_coordinates(const comm::Context& context, const std::string& path, std::size_t atoms);

/// OpenMM's global parameters, by name.
using Globals = std::map<std::string, double>;

/// Whether an expression can use it, and a State XML can have it as an attribute.
bool is_global_name(std::string_view name);
/// From a text such as "k=100,x0=2", or "none". Throws an `InputError` for any other.
Globals parse_globals(std::string_view text);
std::string text_of(const Globals& globals);

/// What a file calls an atom, in upper case.
struct AtomLabel {
  std::string name;
  std::string residue;  ///< Tells it from the residues next to it.
  std::string element;  ///< Empty if the file states none.
  char chain = ' ';
  double residue_number = 0;
};

struct SystemFile {
  System system;
  std::vector<AtomLabel> labels;  ///< Empty if the file has none.
  Globals defaults;
  /// The restraints that OpenMM measures to the nearest image in a box, and that box's heights.
  std::vector<Restraint> periodic_restraints;
  std::array<double, 3> box{};
};

struct CoordinateFile {
  State state;
  std::vector<AtomLabel> labels;  ///< Empty if the file has none.
};

/// `globals` replace the defaults of those parameters that the system has.
SystemFile read_system_xml(const Text& file, const Globals& globals);
/// Explicit water and a box are refused unless the solvent is chosen, and not just the default.
SystemFile read_prmtop(const Text& file, const AmberOptions& options, bool is_solvent_chosen,
                       const io::Log& log);

State read_state_xml(const Text& file);
State read_inpcrd(const Text& file, const io::Log& log);
CoordinateFile read_pdb(const Text& file, const io::Log& log);
bool looks_like_pdb(const Text& file);

}  // namespace lockstep::md
