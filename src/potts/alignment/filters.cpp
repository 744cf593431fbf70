/// Encodes the selected columns' letters as states, and drops gappy sequences and columns.
#include <algorithm>
#include <array>
#include <utility>

#include "potts/alignment/records.hpp"

namespace lockstep::potts {
namespace {

/// Returns the state of each byte. A byte outside the alphabet is a gap, and T and U are one
/// nucleotide.
std::array<std::uint8_t, kByteValues> state_table(Alphabet alphabet) {
  const std::string_view names = letters(alphabet);
  std::array<std::uint8_t, kByteValues> table{};
  table.fill(static_cast<std::uint8_t>(names.size() - 1));
  for (std::size_t a = 0; a + 1 < names.size(); ++a) {
    table[names[a]] = table[names[a] | ' '] = static_cast<std::uint8_t>(a);
  }
  if (alphabet != Alphabet::protein) {
    table['T'] = table['t'] = table['U'] = table['u'] = table[names[3]];
  }
  return table;
}

}  // namespace

void keep_columns(SequenceRecords& records, const std::vector<std::int64_t>& columns) {
  for (SequenceRecord& row : records.rows) {
    if (records.has_insertions) {
      std::erase_if(row.text, [](char letter) { return !is_match(letter); });
    }
    if (row.text.size() > columns.size()) {
      std::ranges::transform(columns, row.text.begin(),
                             [&](std::int64_t column) { return row.text[column - 1]; });
      row.text.resize(columns.size());
    }
  }
}

void encode_sequences(SequenceRecords& records, double max_gaps, Alignment& alignment) {
  const std::array<std::uint8_t, kByteValues> table = state_table(alignment.alphabet);
  const std::size_t focus = alignment.focus;
  std::vector<std::uint8_t> row(alignment.columns.size());
  alignment.states.reserve(row.size() * records.rows.size());
  for (std::size_t n = 0; n < records.rows.size(); ++n) {
    const std::string text = std::move(records.rows[n].text);
    std::ranges::transform(text, row.begin(),
                           [&](char letter) { return table[static_cast<unsigned char>(letter)]; });
    const auto gaps = static_cast<double>(std::ranges::count(row, table['-']));
    alignment.focus = n == focus ? alignment.depth() : alignment.focus;
    if (n == focus || gaps / alignment.length() <= max_gaps) {
      alignment.states.insert(alignment.states.end(), row.begin(), row.end());
    }
  }
}

void drop_gappy_columns(double max_gaps, Alignment& alignment) {
  const int depth = alignment.depth();
  std::vector<double> gaps(alignment.length());
  for (int n = 0; n < depth; ++n) {
    std::ranges::transform(gaps, alignment.sequence(n), gaps.begin(), [&](double sum, int state) {
      return sum + (state + 1 == state_count(alignment.alphabet) ? 1 : 0);
    });
  }
  const auto keep = [&](auto& values) {
    auto kept = values.begin();
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (gaps[k % gaps.size()] / depth <= max_gaps) {
        *kept++ = values[k];
      }
    }
    values.erase(kept, values.end());
  };
  keep(alignment.states);
  keep(alignment.columns);
  keep(alignment.residues);
}

}  // namespace lockstep::potts
