/// The reader of coordinates and atom names in PDB files.
#pragma once

#include <map>
#include <string>

#include "lockstep/io/observer.hpp"
#include "md/formats/contents.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// Chooses the first alternate location of each residue that has several.
class AlternateLocations {
 public:
  /// Tells whether an atom is used. Its location is empty if it has no alternatives.
  bool takes(const std::string& residue, const std::string& location);

  void warn_of_others(const InputText& file, const io::Log& log) const;

 private:
  std::map<std::string, std::string> chosen_;
  int others_ = 0;
};

/// Tells whether the text has an ATOM or HETATM record, and is no inpcrd.
bool looks_like_pdb(const InputText& file);

/// Reads the first model, with the first alternate location of each residue.
CoordinateFile read_pdb(const InputText& file, const io::Log& log);

}  // namespace lockstep::md
