/// Detects whether an alignment is protein, DNA or RNA, and checks its letters against an alphabet.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "potts/alignment/records.hpp"

namespace lockstep::potts {
namespace {

/// The symbols that are counted. '#' stands for all digits, and all signs that are not gaps.
constexpr std::string_view kSymbols = "ABCDEFGHIJKLMNOPQRSTUVWXYZ#";
constexpr std::string_view kLetters = kSymbols.substr(0, kSymbols.size() - 1);
constexpr std::string_view kNucleotides = "ACGTU";
/// IUPAC's ambiguity codes for nucleotides.
constexpr std::string_view kNucleotideCodes = "RYSWKMBDHV";

/// How often each symbol occurs, in either case.
struct SymbolCounts {
  /// The last element counts the gaps.
  std::array<std::uint32_t, kSymbols.size() + 1> counts{};

  [[nodiscard]] double of(std::string_view symbols) const {
    return std::accumulate(symbols.begin(), symbols.end(), 0.0, [&](double sum, char symbol) {
      return sum + counts[kSymbols.find(symbol)];
    });
  }
};

/// The counts of the symbols in each column of an alignment.
class Composition {
 public:
  explicit Composition(const SequenceRecords& records) : columns_(records.rows[0].text.size()) {
    std::array<std::uint8_t, kByteValues> symbol_of_byte{};
    for (int byte = 0; byte < kByteValues; ++byte) {
      const auto letter = static_cast<char>(byte);
      const char symbol = is_letter(letter) ? static_cast<char>(byte & ~' ') : '#';
      symbol_of_byte[byte] =
          static_cast<std::uint8_t>(is_gap_sign(letter) ? kSymbols.size() : kSymbols.find(symbol));
    }
    for (const SequenceRecord& row : records.rows) {
      for (std::size_t k = 0; k < columns_.size(); ++k) {
        ++columns_[k].counts[symbol_of_byte[static_cast<unsigned char>(row.text[k])]];
      }
    }
  }

  [[nodiscard]] const std::vector<SymbolCounts>& columns() const { return columns_; }

  [[nodiscard]] double of(std::string_view symbols) const {
    return of(symbols, 0, columns_.size());
  }
  [[nodiscard]] double of(std::string_view symbols, std::size_t begin, std::size_t end) const {
    double sum = 0;
    for (std::size_t k = begin; k < end; ++k) {
      sum += columns_[k].of(symbols);
    }
    return sum;
  }

  /// Lists which of `symbols` occur, such as "U, O".
  [[nodiscard]] std::string present(std::string_view symbols) const {
    std::string list;
    for (const char symbol : symbols) {
      if (of({&symbol, 1}) > 0) {
        list += list.empty() ? "" : ", ";
        list += symbol == '#' ? "digits or signs" : std::string(1, symbol);
      }
    }
    return list;
  }

 private:
  std::vector<SymbolCounts> columns_;
};

Alphabet detect_alphabet(const Composition& composition) {
  constexpr double kNearlyAll = 0.9;
  // This fraction is enough if all other letters are ambiguity codes.
  constexpr double kMajority = 0.75;
  constexpr double kEnoughLetters = 100;
  const double all = composition.of(kLetters);
  const double plain = composition.of(kNucleotides) + composition.of("N");
  const bool has_ambiguity_codes =
      all >= kEnoughLetters &&
      plain + composition.of(kNucleotideCodes) + composition.of("X") == all;
  if (plain <= (has_ambiguity_codes ? kMajority : kNearlyAll) * all) {
    return Alphabet::protein;
  }
  return composition.of("U") > composition.of("T") ? Alphabet::rna : Alphabet::dna;
}

/// The symbols outside an alphabet: those with no meaning in it, its ambiguity codes, and its
/// letters for an unknown residue.
struct OutsideSymbols {
  std::string_view foreign;
  std::string_view ambiguous;
  std::string_view unknown;
};

OutsideSymbols symbols_outside(Alphabet alphabet) {
  return alphabet == Alphabet::protein ? OutsideSymbols{"UO#", "BJZ", "X"}
                                       : OutsideSymbols{"EFIJLOPQZ#", kNucleotideCodes, "NX"};
}

/// Returns whether the symbols are states of the alignment rather than a few strays, which is so if
/// several columns, or the whole alignment, are rich in them.
bool are_states(const Composition& composition, std::string_view symbols) {
  constexpr double kColumnShare = 0.1;
  constexpr double kWholeShare = 0.02;
  constexpr double kStrays = 3;
  const auto rich = std::ranges::count_if(composition.columns(), [&](const SymbolCounts& column) {
    return column.of(symbols) > std::max(1.0, kColumnShare * column.of(kSymbols));
  });
  return rich > 1 ||
         composition.of(symbols) > std::max(kStrays, kWholeShare * composition.of(kSymbols));
}

/// Returns whether a stretch of columns that holds only the letters of nucleotides is too long and
/// too varied to be a protein's.
bool is_nucleic_stretch(const Composition& composition, std::size_t begin, std::size_t end) {
  constexpr int kMinColumns = 12;
  constexpr double kMinShare = 0.08;
  const auto occupied =
      std::ranges::count_if(std::span(composition.columns()).subspan(begin, end - begin),
                            [](const SymbolCounts& column) { return column.of(kNucleotides) > 0; });
  if (occupied < kMinColumns) {
    return false;
  }
  const double all = composition.of(kLetters, begin, end);
  return std::ranges::all_of(std::array{"A", "C", "G", "TU"}, [&](const char* base) {
    return composition.of(base, begin, end) > kMinShare * all;
  });
}

/// Describes where a protein alignment has a stretch of nucleotides, or returns nothing if it has
/// none.
std::string find_nucleotides(const Composition& composition,
                             const std::vector<std::int64_t>& columns) {
  constexpr double kNearlyAll = 0.95;
  std::size_t begin = 0;
  for (std::size_t end = 0; end <= columns.size(); ++end) {
    if (end < columns.size() && composition.of("ACGTUNX", end, end + 1) >=
                                    kNearlyAll * composition.of(kLetters, end, end + 1)) {
      continue;
    }
    if (is_nucleic_stretch(composition, begin, end)) {
      return fmt::format("columns {} to {} hold nucleotides, and others amino acids",
                         columns[begin], columns[end - 1]);
    }
    begin = end + 1;
  }
  return "";
}

/// Describes why the alignment mixes alphabets, or returns nothing if `alphabet` holds all its
/// states.
std::string find_mixture(const Composition& composition, const std::vector<std::int64_t>& columns,
                         Alphabet alphabet) {
  constexpr double kMaxAmbiguous = 0.05;
  constexpr double kStrays = 10;
  const bool is_protein = alphabet == Alphabet::protein;
  const OutsideSymbols outside = symbols_outside(alphabet);
  if (std::string found = is_protein ? find_nucleotides(composition, columns) : "";
      !found.empty()) {
    return found;
  }
  const bool has_ambiguity_codes =
      is_protein && composition.of(outside.ambiguous) >
                        std::max(kStrays, kMaxAmbiguous * composition.of(kLetters));
  if (!has_ambiguity_codes && !are_states(composition, outside.foreign)) {
    return "";
  }
  const std::string_view symbols = has_ambiguity_codes ? outside.ambiguous : outside.foreign;
  return fmt::format("{} of its letters ({}) are no {}", composition.of(symbols),
                     composition.present(symbols), is_protein ? "amino acids" : "nucleotides");
}

/// Reports the letters that are read as gaps. Every program reads unknown residues so, but other
/// letters lose information, and therefore get a warning.
void report_gaps(SequenceRecords& records, const Composition& composition, Alphabet alphabet) {
  constexpr double kFew = 0.01;
  const OutsideSymbols outside = symbols_outside(alphabet);
  const std::string symbols =
      fmt::format("{}{}{}", outside.unknown, outside.ambiguous, outside.foreign);
  const double count = composition.of(symbols);
  if (count == 0) {
    return;
  }
  const std::string text = fmt::format("{} letters outside the alphabet are read as gaps: {}",
                                       count, composition.present(symbols));
  if (composition.of(outside.foreign) > 0 ||
      composition.of(outside.ambiguous) > kFew * composition.of(kLetters)) {
    records.warn(text);
  } else {
    records.notify(text);
  }
}

/// Checks the characters that a custom alphabet lacks, which are read as gaps. Unknown residues and
/// a few strays may be, but common letters show that the alphabet is wrong.
void check_custom(SequenceRecords& records, const Alphabet& alphabet) {
  constexpr double kMaxStrayShare = 0.005;
  const StateTable table = state_table(alphabet);
  std::array<double, kByteValues> counts{};
  for (const SequenceRecord& row : records.rows) {
    for (const char letter : row.text) {
      ++counts[static_cast<unsigned char>(letter)];
    }
  }
  double known = 0;
  double unknown = 0;
  double strays = 0;
  std::string outside;
  for (int byte = 0; byte < kByteValues; ++byte) {
    const auto letter = static_cast<char>(byte);
    if (table[byte] != table['-']) {
      known += counts[byte];
    } else if (counts[byte] > 0 && !is_gap_sign(letter)) {
      (std::string_view("XxNn").find(letter) != std::string_view::npos ? unknown : strays) +=
          counts[byte];
      outside += letter;
    }
  }
  const std::string text =
      fmt::format("{} of its {} letters are outside the alphabet {}", unknown + strays,
                  known + unknown + strays, letters(alphabet));
  if (known <= unknown || strays > std::max(1.0, kMaxStrayShare * known)) {
    throw InputError(outside.empty()
                         ? records.path + ": holds only gaps"
                         : fmt::format("{}: {}: {}; list them in --alphabet, or write them as gaps",
                                       records.path, text, outside));
  }
  if (strays > 0) {
    records.warn(fmt::format("{}, and are read as gaps: {}", text, outside));
  } else if (unknown > 0) {
    records.notify(fmt::format("{}, and are read as gaps: {}", text, outside));
  }
}

}  // namespace

Alphabet choose_alphabet(SequenceRecords& records, const std::vector<std::int64_t>& columns,
                         std::optional<Alphabet> asked) {
  if (asked && asked->is_custom()) {
    check_custom(records, *asked);
    return *asked;
  }
  const Composition composition(records);
  const double all = composition.of(kLetters);
  if (all == 0) {
    throw InputError(records.path +
                     (composition.of("#") > 0
                          ? ": holds no letters; list an alphabet of digits or signs in --alphabet"
                          : ": holds only gaps"));
  }
  const Alphabet alphabet = asked.value_or(detect_alphabet(composition));
  const bool is_protein = alphabet == Alphabet::protein;
  const std::string_view states = letters(alphabet).substr(0, state_count(alphabet) - 1);
  if (const double known = composition.of(is_protein ? states : kNucleotides); known <= all / 2) {
    throw InputError(fmt::format("{}: only {} of its {} letters are {}", records.path, known, all,
                                 is_protein ? "amino acids" : "nucleotides"));
  }
  if (!asked) {
    const std::string word = to_string(alphabet);
    if (const std::string mixture = find_mixture(composition, columns, alphabet);
        !mixture.empty()) {
      throw InputError(fmt::format(
          "{}: {}. Mixed alphabets need --alphabet: give protein+rna for protein joined to RNA or "
          "DNA, or list your own letters, or give {} to read the other letters as gaps",
          records.path, mixture, word));
    }
    if (!is_protein) {
      records.notify("read as " + io::upper_case(word));
    }
  }
  report_gaps(records, composition, alphabet);
  return alphabet;
}

}  // namespace lockstep::potts
