/// An alignment file's sequences, as text.
#pragma once

#include <string>
#include <vector>

#include "lockstep/potts/alignment.hpp"

namespace lockstep::potts {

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
    return !has_insertions || !(letter == '.' || (letter >= 'a' && letter <= 'z'));
  }
  /// Throws an `InputError`.
  [[noreturn]] void refuse(std::uint64_t line, const std::string& reason) const;
  void notify(const std::string& notice) { notices.push_back(path + ": " + notice); }
};

inline bool is_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }

/// There is at least one row. An automatic format stays so for FASTA, A2M and A3M.
Records read_records(const std::string& path, Format format);

/// Sets `has_insertions`, and returns the count of columns, which every row has.
std::size_t settle_insertions(Records& records);

}  // namespace lockstep::potts
