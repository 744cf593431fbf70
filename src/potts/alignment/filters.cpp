/// Encodes the selected columns' letters as states, and drops gappy sequences and columns.
#include <algorithm>
#include <utility>

#include "potts/alignment/records.hpp"

namespace lockstep::potts {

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
  const StateTable table = state_table(alignment.alphabet);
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
    } else {
      alignment.dropped.push_back(static_cast<int>(n));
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
