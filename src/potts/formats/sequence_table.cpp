/// Finds the sequences and their names among the columns of a CSV or TSV file, by the titles or
/// else by the cells.
#include "potts/formats/sequence_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "io/text/cells.hpp"
#include "io/text/strings.hpp"
#include "potts/formats/csv.hpp"

namespace lockstep::potts {
namespace {

using ColumnIndices = std::vector<std::size_t>;

/// A row may hold a letter for each column of an alignment, and as many cells again of other data.
constexpr std::size_t kMaxCells = 2 * std::size_t{Alignment::kMaxColumns};

/// Rates a title: 2 if it names aligned or mutated sequences, 1 if it names sequences, and
/// otherwise 0.
int sequence_title_rank(std::string_view title) {
  constexpr std::array kAligned{"alignment",
                                "aligned",
                                "alignedsequence",
                                "alignedseq",
                                "aln",
                                "alnseq",
                                "sequencealignment",
                                "msa",
                                "seqaligned",
                                "sequencealigned",
                                "alignedsequences",
                                "mutatedsequence",
                                "mutantsequence",
                                "variantsequence"};
  constexpr std::array kPlain{"sequence", "sequences", "seq", "seqs"};
  const bool has_gaps = std::ranges::any_of(title, is_gap_sign);
  if ((title.size() <= 3 || (has_gaps && title.find('_') == std::string_view::npos)) &&
      std::ranges::none_of(title, is_lower)) {
    return 0;  // The supposed title may be a peptide.
  }
  const std::string key = title_key(title);
  return static_cast<int>(2 * std::ranges::count(kAligned, key) + std::ranges::count(kPlain, key));
}

bool is_name_title(std::string_view title) {
  constexpr std::array kNames{"name",    "names",     "id",         "ids",          "seqid",
                              "seqname", "seqnames",  "sequenceid", "sequencename", "identifier",
                              "header",  "accession", "key",        "taxon"};
  return std::ranges::count(kNames, title_key(title)) > 0;
}

bool is_sequence_text(const std::string& cell) {
  return !cell.empty() && std::ranges::all_of(cell, [](char letter) {
    return is_letter(letter) || (is_gap_sign(letter) && letter != '_');
  });
}

/// Returns whether a cell is an ordinary word, such as "human" or "True".
bool is_word(const std::string& cell) {
  constexpr std::size_t kMaxWordLength = 20;
  return !cell.empty() && cell.size() <= kMaxWordLength && is_lower(cell.back()) &&
         std::all_of(cell.begin() + 1, cell.end(), is_lower);
}

std::string without_digits(std::string title) {
  std::erase_if(title, [](char letter) { return letter >= '0' && letter <= '9'; });
  return title;
}

/// The kind of text that most of a column's cells below the first row hold.
struct ColumnProfile {
  std::string top;  ///< The first row's cell, which may be a title.
  std::size_t length = 0;
  bool is_sequence_text = false;
  bool is_words = false;
  bool is_numbers = false;
  bool has_equal_lengths = true;
  bool has_lower = false;

  ColumnProfile(std::string top_cell, io::Cells cells) : top(std::move(top_cell)) {
    const auto mostly = [&](const auto& test) {
      return 2 * std::ranges::count_if(cells, test) > std::ssize(cells);
    };
    std::ranges::sort(cells, {}, &std::string::size);
    length = cells[cells.size() / 2].size();
    is_sequence_text = mostly(potts::is_sequence_text);
    is_words = mostly(is_word);
    is_numbers = mostly([](const std::string& cell) { return io::parse_real(cell).has_value(); });
    has_equal_lengths = cells.front().size() == cells.back().size();
    has_lower = std::ranges::any_of(
        cells, [](const std::string& cell) { return std::ranges::any_of(cell, is_lower); });
  }

  /// Returns whether the first row's cell cannot be one of this column's sequences, and so is a
  /// title.
  [[nodiscard]] bool is_titled() const {
    return !potts::is_sequence_text(top) || (is_word(top) && (!has_lower || top.size() != length));
  }
};

/// The first rows of a table, profiled by column.
class TableHead {
 public:
  TableHead(const SequenceRecords& records, std::uint64_t line, std::vector<io::Cells> rows,
            const std::string& wanted)
      : records_(&records), line_(line) {
    io::Cells top = rows.front();
    has_known_titles_ = !wanted.empty() || std::ranges::any_of(top, [](const std::string& cell) {
      const bool may_be_peptide = cell.size() > 2 && std::ranges::all_of(cell, is_upper);
      return sequence_title_rank(cell) > 0 || (is_name_title(cell) && !may_be_peptide);
    });
    if (rows.size() > 1) {
      rows.erase(rows.begin());
    }
    std::ranges::sort(rows, {}, &io::Cells::size);
    const std::size_t median_width = rows[rows.size() / 2].size();
    // R leaves out the title of its row names, and in a TSV file an empty one can't be seen.
    if (median_width == top.size() + 1 &&
        (has_known_titles_ || !has_same_kinds(top, rows.back()))) {
      top.emplace(top.begin());
    }
    top.resize(std::max(top.size(), median_width));
    for (std::size_t k = 0; k < top.size(); ++k) {
      io::Cells cells;
      for (const io::Cells& row : rows) {
        cells.push_back(k < row.size() ? row[k] : "");
      }
      columns_.emplace_back(top[k], std::move(cells));
    }
  }

  /// Returns the column of sequences, or a column for each site. `wanted` is a title, or empty.
  [[nodiscard]] ColumnIndices find_sequences(const std::string& wanted) const {
    if (!wanted.empty()) {
      const ColumnIndices titled = columns_where(
          [&](const ColumnProfile& c) { return io::lower_case(c.top) == io::lower_case(wanted); });
      if (titled.size() != 1) {
        records_->refuse(
            line_, fmt::format("{} columns are titled {}", titled.size(), io::in_quotes(wanted)));
      }
      return titled;
    }
    for (const int rank : {2, 1}) {
      const ColumnIndices titled = columns_where([&](const ColumnProfile& c) {
        return sequence_title_rank(c.top) == rank && (c.is_sequence_text || columns_.size() == 1);
      });
      if (!titled.empty()) {
        return require_unique(titled);
      }
    }
    return find_by_content();
  }

  [[nodiscard]] bool has_titles(const ColumnIndices& letters) const {
    return has_known_titles_ || 2 * std::ranges::count_if(letters, [&](std::size_t k) {
                                  return columns_[k].is_titled();
                                }) > std::ssize(letters);
  }

  /// Returns the column that is titled as names, or else the first other column that holds text.
  [[nodiscard]] std::optional<std::size_t> find_name(const ColumnIndices& letters) const {
    ColumnIndices indices = columns_where(
        [&](const ColumnProfile& c) { return has_known_titles_ && is_name_title(c.top); });
    std::ranges::copy(
        columns_where([](const ColumnProfile& c) { return !c.is_numbers && c.length > 0; }),
        std::back_inserter(indices));
    const auto found = std::ranges::find_if(
        indices, [&](std::size_t k) { return !std::ranges::binary_search(letters, k); });
    return found != indices.end() ? std::optional(*found) : std::nullopt;
  }

  [[nodiscard]] const std::string& top(std::size_t index) const { return columns_[index].top; }

  [[nodiscard]] std::string column_label(std::size_t index) const {
    return has_titles(ColumnIndices{index}) ? io::in_quotes(columns_[index].top)
                                            : std::to_string(index + 1);
  }

 private:
  /// Returns whether a short first row is data that only lacks its last cell.
  static bool has_same_kinds(const io::Cells& top, const io::Cells& row) {
    const std::size_t longest = std::ranges::max_element(row, {}, &std::string::size) - row.begin();
    return longest < top.size() && top[longest].size() == row[longest].size() &&
           is_sequence_text(top[longest]) && !is_word(top[longest]);
  }

  template <class Test>
  [[nodiscard]] ColumnIndices columns_where(const Test& test) const {
    ColumnIndices indices;
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      if (test(columns_[k])) {
        indices.push_back(k);
      }
    }
    return indices;
  }

  [[nodiscard]] ColumnIndices require_unique(const ColumnIndices& indices) const {
    if (indices.empty()) {
      records_->refuse(line_, "no column of this table holds sequences of letters and gaps");
    }
    if (indices.size() > 1) {
      records_->refuse(line_,
                       fmt::format("columns {} and {} could both hold the sequences; title the "
                                   "right one 'sequence', or give --sequence-column TITLE",
                                   column_label(indices[0]), column_label(indices[1])));
    }
    return indices;
  }

  /// Returns the columns of letters, apart from those that hold names or labels.
  [[nodiscard]] ColumnIndices candidates() const {
    ColumnIndices indices = columns_where([&](const ColumnProfile& c) {
      const bool is_index = &c == columns_.data() && c.is_titled() && is_index_title(c.top);
      return c.is_sequence_text && !is_index && !(has_known_titles_ && is_name_title(c.top));
    });
    std::size_t longest = 0;
    std::size_t singles = 0;
    for (const std::size_t k : indices) {
      longest = std::max(longest, columns_[k].is_words ? 0 : columns_[k].length);
      singles += !columns_[k].is_words && columns_[k].length == 1 ? 1 : 0;
    }
    longest = std::max(longest, singles);
    std::erase_if(indices, [&](std::size_t k) {
      const ColumnProfile& column = columns_[k];
      return longest > 0 && column.is_words &&
             (!column.has_equal_lengths || column.length <= 2 * longest);
    });
    return indices;
  }

  [[nodiscard]] ColumnIndices find_by_content() const {
    ColumnIndices singles;
    ColumnIndices longer;
    for (const std::size_t k : candidates()) {
      (columns_[k].length == 1 ? singles : longer).push_back(k);
    }
    if (longer.empty() ||
        (longer.size() == 1 && longer[0] == 0 && singles.size() > columns_[0].length)) {
      return singles.size() > 1 ? sites(singles) : require_unique(singles);
    }
    if (singles.size() > 2) {
      return require_unique({longer[0], singles[0]});
    }
    // Without titles, a short first column holds the names.
    if (longer.size() == 2 && longer[0] == 0 && !columns_[0].is_titled() &&
        2 * columns_[0].length <= columns_[longer[1]].length) {
      return {longer[1]};
    }
    return require_unique(longer);
  }

  /// Returns the sites of a table with one letter in each cell. Titles such as "V1" and "V2" tell
  /// the sites from a label.
  [[nodiscard]] ColumnIndices sites(const ColumnIndices& singles) const {
    const std::string stem = without_digits(columns_[singles[singles.size() / 2]].top);
    ColumnIndices alike = columns_where(
        [&](const ColumnProfile& c) { return !c.top.empty() && without_digits(c.top) == stem; });
    if (has_titles(singles) && 2 * alike.size() > singles.size()) {
      return alike;
    }
    ColumnIndices all;
    for (std::size_t k = singles.front(); k <= singles.back(); ++k) {
      all.push_back(k);
    }
    return all;
  }

  const SequenceRecords* records_;
  std::uint64_t line_;
  bool has_known_titles_;
  std::vector<ColumnProfile> columns_;
};

}  // namespace

bool is_sequence_table(const std::string& path, std::string_view line) {
  std::string name = io::lower_case(path);
  name.resize(name.size() - (name.ends_with(".gz") ? 3 : 0));
  // pandas gives an unnamed series the title 0.
  return name.ends_with(".csv") || name.ends_with(".tsv") || line == "0" ||
         line.find_first_of(",;\t\"") != std::string_view::npos ||
         std::ranges::any_of(io::split_cells(line, ' '),
                             [](const std::string& cell) { return sequence_title_rank(cell) > 0; });
}

SequenceTable::SequenceTable(SequenceRecords& records, std::span<const TableLine> head,
                             const std::string& wanted) {
  std::vector<std::string_view> lines;
  std::ranges::transform(head, std::back_inserter(lines), &TableLine::text);
  separator_ = find_separator(lines);
  std::vector<io::Cells> rows;
  for (const TableLine& line : head) {
    rows.push_back(io::split_cells(line.text, separator_));
    if (rows.back().size() > kMaxCells) {
      records.refuse(line.number, fmt::format("more cells than the limit of {}", kMaxCells));
    }
  }
  TableHead columns(records, head[0].number, rows, wanted);
  letters_ = columns.find_sequences(wanted);
  // A title among the sequences is the real one, and what lies above it is a heading.
  const auto titles = std::ranges::find_if(rows, [&](const io::Cells& row) {
    return letters_[0] < row.size() && sequence_title_rank(row[letters_[0]]) > 0;
  });
  std::size_t above = 0;
  if (titles != rows.end() && sequence_title_rank(columns.top(letters_[0])) == 0) {
    above = titles - rows.begin();
    columns = TableHead(records, head[above].number, {titles, rows.end()}, wanted);
    letters_ = columns.find_sequences(wanted);
  }
  const bool has_titles = columns.has_titles(letters_);
  title_lines_ = above + (has_titles ? 1 : 0);
  title_ = has_titles && letters_.size() == 1 ? columns.top(letters_[0]) : "";
  name_ = columns.find_name(letters_);
  records.notify(fmt::format(
      "read as a table {}, with the sequences in {}",
      has_titles ? fmt::format("with titles on line {}", head[above].number) : "without titles",
      letters_.size() == 1
          ? "column " + columns.column_label(letters_[0])
          : fmt::format("columns {} to {}", letters_.front() + 1, letters_.back() + 1)));
}

std::optional<SequenceRecord> SequenceTable::record(const SequenceRecords& records,
                                                    std::uint64_t number,
                                                    std::string_view line) const {
  const io::Cells cells = io::split_cells(line, separator_);
  if (std::ranges::all_of(cells, &std::string::empty) ||
      (!title_.empty() && letters_[0] < cells.size() && cells[letters_[0]] == title_)) {
    return std::nullopt;
  }
  SequenceRecord record{name_ && *name_ < cells.size() ? cells[*name_] : "", number};
  for (const std::size_t k : letters_) {
    if (k >= cells.size() || cells[k].empty() || (letters_.size() > 1 && cells[k].size() > 1)) {
      records.refuse(number, fmt::format("expected {} in cell {}, and found {}",
                                         letters_.size() > 1 ? "one letter or gap" : "a sequence",
                                         k + 1, io::in_quotes(k < cells.size() ? cells[k] : "")));
    }
    record.text += cells[k];
  }
  return record;
}

}  // namespace lockstep::potts
