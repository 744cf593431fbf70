/// Counts a file's bytes, XML nodes and atoms while the file is read, to enforce the limits on
/// size.
#include "md/formats/size_limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "io/files/input_file.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/data.hpp"
#include "lockstep/md/system.hpp"
#include "md/formats/arrays.hpp"
#include "md/formats/detect.hpp"

namespace lockstep::md {
namespace {

/// A limit that grows linearly with the atom count.
struct SizeLimit {
  std::size_t for_any_system;
  std::size_t for_each_atom;
  std::size_t cap;

  [[nodiscard]] std::size_t of(std::size_t atoms) const {
    return std::min(for_any_system + for_each_atom * atoms, cap);
  }
};

/// A protein's System XML has about 1,000 bytes and 90 elements and attributes for each atom.
constexpr SizeLimit kByteLimit{64'000'000, 4000, 2'000'000'000};
constexpr SizeLimit kNodeLimit{4'000'000, 300, 200'000'000};
constexpr std::size_t kMaxLineBytes = 1'000'000;

/// Counts what a file holds as its text goes by, without parsing the text. The readers check the
/// rest.
class SizeGuard {
 public:
  /// `atoms` is 0 for a file that must state its own atom count.
  SizeGuard(std::string path, std::size_t atoms) : path_(std::move(path)), atoms_(atoms) {}

  /// Counts one more piece of text. Throws an `InputError` past a limit, and returns false if the
  /// rest of the file is not needed.
  bool add(std::string_view piece) {
    for (const char letter : piece) {
      add_letter(letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter);
    }
    bytes_ += piece.size();
    if (nodes_ > kNodeLimit.of(atoms_)) {
      refuse(kNodeLimit, "XML elements and attributes");
    }
    if (bytes_ > kByteLimit.of(atoms_) && !has_ended_model_) {
      refuse(kByteLimit, "bytes");
    }
    return bytes_ <= kByteLimit.of(atoms_);
  }

  [[nodiscard]] std::size_t atoms() const { return atoms_; }

 private:
  [[noreturn]] void refuse(const SizeLimit& limit, std::string_view unit) const {
    throw InputError(fmt::format("{}: has more than {} {}, the limit for {} atoms", path_,
                                 limit.of(atoms_), unit, atoms_));
  }

  void add_letter(char letter) {
    if (first_letter_ == 0 && letter > ' ') {
      first_letter_ = letter;
    }
    if (first_letter_ == '<') {
      add_to_xml(letter);
    } else if (io::is_line_end(letter)) {
      end_line(io::trimmed(word_));
      word_.clear();
    } else if (word_ += letter; word_.size() > kMaxLineBytes) {
      throw InputError(
          fmt::format("{}: has a line longer than the limit of {} bytes", path_, kMaxLineBytes));
    }
  }

  void add_to_xml(char letter) {
    constexpr std::size_t kMaxNameLetters = 16;
    if (is_in_name_ && letter >= 'A' && letter <= 'Z' && word_.size() < kMaxNameLetters) {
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

  /// Looks for a prmtop's atom count, which is its first pointer, and for the END or ENDMDL that
  /// ends a PDB file's first model.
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
  std::size_t listed_ = 0;  ///< The atoms so far in the XML list that is being read.
  char first_letter_ = 0;
  std::string word_;  ///< The element's name or the line so far, in upper case.
  bool is_in_name_ = false;
  bool is_at_pointers_ = false;
  bool has_atom_record_ = false;
  bool has_ended_model_ = false;
};

InputText read_guarded(const comm::Context& context, const std::string& path, SizeGuard& guard) {
  InputText file{path};
  if (const std::string* text = io::text_in_memory(context.ranks(), path)) {
    guard.add(*text);
    file.content = *text;
  } else {
    file.content = context.ranks().ask_root([&] {
      std::string text = io::read_text(path, [&](std::string_view piece) {
        return !io::looks_like_hdf5(piece) && !looks_like_netcdf(piece) && guard.add(piece);
      });
      if (!looks_like_netcdf(text)) {
        return text;
      }
      // Its bytes must stay as they are, which takes a second reading.
      io::InputFile binary(path);
      binary.refuse_pipe();
      return binary.head(
          std::min(binary.size(kByteLimit.of(guard.atoms())), kByteLimit.of(guard.atoms())));
    });
  }
  if (io::trimmed(file.content).empty()) {
    file.refuse("is empty");
  }
  // An XML tree takes about this much memory, and the other formats take less.
  constexpr double kParsedBytesPerByte = 6;
  context.require_memory({.host = kParsedBytesPerByte * static_cast<double>(file.content.size())},
                         "reading " + path);
  return file;
}

}  // namespace

InputText read_system_text(const comm::Context& context, const std::string& path,
                           std::size_t& atoms) {
  SizeGuard guard(path, 0);
  InputText file = read_guarded(context, path, guard);
  atoms = context.ranks().max_whole(guard.atoms());
  return file;
}

InputText read_coordinate_text(const comm::Context& context, const std::string& path,
                               std::size_t atoms) {
  if (coordinate_arrays(context.ranks(), path) != nullptr) {
    return {path};  // Arrays have no text.
  }
  SizeGuard guard(path, atoms);
  return read_guarded(context, path, guard);
}

}  // namespace lockstep::md
