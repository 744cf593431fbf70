/// Reads a file into memory, and refuses it as soon as it is longer than its atoms can need. A
/// small gzip file can unpack to any size.
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "io/files/input_file.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "md/readers.hpp"

namespace lockstep::md {
namespace {

/// A limit that grows with the atoms.
struct Allowance {
  std::size_t for_any_system;
  std::size_t for_each_atom;
  std::size_t most;

  [[nodiscard]] std::size_t of(std::size_t atoms) const {
    return std::min(for_any_system + for_each_atom * atoms, most);
  }
};

/// A protein's System XML has about 1,000 bytes and 90 elements and attributes for each atom.
constexpr Allowance kBytesAllowed{64'000'000, 4000, 2'000'000'000};
constexpr Allowance kNodesAllowed{4'000'000, 300, 200'000'000};
constexpr std::size_t kLongestTextLine = 1'000'000;

/// Counts what a file holds as its bytes go by, without parsing it. The readers check the rest.
class Census {
 public:
  /// `atoms` is 0 for a file that must say how many it has.
  Census(std::string path, std::size_t atoms) : path_(std::move(path)), atoms_(atoms) {}

  /// Throws an `InputError` past a limit. False if the rest of the file is not needed.
  bool add(std::string_view piece) {
    for (const char letter : piece) {
      // That leaves out byte order marks, and the upper halves of UTF-16.
      if (const auto code = static_cast<unsigned char>(letter); code > 0 && code < 0x80) {
        add_letter(letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter);
      }
    }
    bytes_ += piece.size();
    if (nodes_ > kNodesAllowed.of(atoms_)) {
      refuse(kNodesAllowed, "XML elements and attributes");
    }
    if (bytes_ > kBytesAllowed.of(atoms_) && !has_ended_model_) {
      refuse(kBytesAllowed, "bytes");
    }
    return bytes_ <= kBytesAllowed.of(atoms_);
  }

  [[nodiscard]] std::size_t atoms() const { return atoms_; }

 private:
  [[noreturn]] void refuse(const Allowance& allowance, std::string_view unit) const {
    throw InputError(fmt::format("{}: has more than {} {}, the limit for {} atoms", path_,
                                 allowance.of(atoms_), unit, atoms_));
  }

  void add_letter(char letter) {
    if (first_letter_ == 0 && letter > ' ') {
      first_letter_ = letter;
    }
    if (first_letter_ == '<') {
      add_to_xml(letter);
    } else if (letter == '\n' || letter == '\r') {
      end_line(io::trimmed(word_));
      word_.clear();
    } else if (word_ += letter; word_.size() > kLongestTextLine) {
      throw InputError(
          fmt::format("{}: has a line longer than the limit of {} bytes", path_, kLongestTextLine));
    }
  }

  void add_to_xml(char letter) {
    constexpr std::size_t kLongestName = 16;
    if (is_in_name_ && letter >= 'A' && letter <= 'Z' && word_.size() < kLongestName) {
      word_ += letter;
      return;
    }
    if (is_in_name_ && (letter != '/' || !word_.empty())) {
      start_element(word_);
    }
    word_.clear();
    is_in_name_ = letter == '<';
    nodes_ += letter == '=' ? 1 : 0;
  }

  void start_element(std::string_view name) {
    ++nodes_;
    if (name == "PARTICLES" || name == "POSITIONS") {
      listed_ = 0;
    } else if (name == "PARTICLE" || name == "POSITION") {
      if (++listed_ > kMaxAtoms) {
        throw InputError(fmt::format("{}: has more atoms than the limit of {}", path_, kMaxAtoms));
      }
      atoms_ = std::max(atoms_, listed_);
    }
  }

  /// A prmtop's first pointer is its atom count, and a PDB file's first model ends in END or
  /// ENDMDL.
  void end_line(std::string_view line) {
    if (line.starts_with("%FLAG")) {
      is_at_pointers_ = io::trimmed(line.substr(5)) == "POINTERS";
    } else if (is_at_pointers_ && !line.empty() && !line.starts_with('%')) {
      atoms_ = std::min<std::size_t>(io::parse_whole(io::next_word(line)).value_or(0), kMaxAtoms);
      is_at_pointers_ = false;
    } else if (first_letter_ != '%') {
      has_ended_model_ = has_ended_model_ || (has_atom_record_ && line.starts_with("END"));
      has_atom_record_ = has_atom_record_ || line.starts_with("ATOM") || line.starts_with("HETATM");
    }
  }

  std::string path_;
  std::size_t atoms_;
  std::size_t bytes_ = 0;
  std::size_t nodes_ = 0;
  std::size_t listed_ = 0;  ///< Atoms in the XML list that is being read.
  char first_letter_ = 0;
  std::string word_;  ///< The element's name or the line so far, in upper case.
  bool is_in_name_ = false;
  bool is_at_pointers_ = false;
  bool has_atom_record_ = false;
  bool has_ended_model_ = false;
};

Text fetch_text(const comm::Context& context, const std::string& path, Census& census) {
  Text file{path, context.ranks().ask_root([&] {
              return io::read_text(path, [&](std::string_view piece) {
                return !io::looks_like_hdf5(piece) && census.add(piece);
              });
            })};
  if (io::trimmed(file.content).empty()) {
    file.refuse("is empty");
  }
  // About what an XML tree takes, which is more than the other formats do.
  constexpr double kParsedBytesPerByte = 6;
  context.require_memory({.host = kParsedBytesPerByte * static_cast<double>(file.content.size())},
                         "reading " + path);
  return file;
}

}  // namespace

Text fetch_system(const comm::Context& context, const std::string& path, std::size_t& atoms) {
  Census census(path, 0);
  Text file = fetch_text(context, path, census);
  atoms = context.ranks().max_whole(census.atoms());
  return file;
}

Text fetch_coordinates(const comm::Context& context, const std::string& path, std::size_t atoms) {
  Census census(path, atoms);
  return fetch_text(context, path, census);
}

}  // namespace lockstep::md
