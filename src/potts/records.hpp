/// An alignment file's sequences, as text.
#pragma once

#include <string>
#include <vector>

#include "lockstep/potts/alignment.hpp"

namespace lockstep::potts {

inline bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
inline bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
inline bool is_letter(char letter) { return is_lower(letter) || is_upper(letter); }

struct Record {
  std::string name;    ///< Empty in a PSICOV file.
  std::uint64_t line;  ///< Where the sequence, or its header, begins.
  std::string text;    ///< Without white space.
};

struct Records {
  std::string path;
  Format format;
  std::vector<Record> rows;
  std::vector<std::string> notices;
  /// Whether lower case and dots are insertions, which belong to no column.
  bool has_insertions = false;

  [[nodiscard]] bool is_column(char letter) const {
    return !has_insertions || (letter != '.' && !is_lower(letter));
  }
  /// Throws an `InputError`.
  [[noreturn]] void refuse(std::uint64_t line, const std::string& reason) const;
  void notify(const std::string& notice) { notices.push_back(path + ": " + notice); }
};

/// There is at least one row. An automatic format stays so for FASTA, A2M and A3M.
Records read_records(const std::string& path, Format format);

/// Sets `has_insertions`, and returns the count of columns, which every row has.
std::size_t settle_insertions(Records& records);

}  // namespace lockstep::potts
