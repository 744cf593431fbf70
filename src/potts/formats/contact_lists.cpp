/// Reads and writes lists of known contacts, which are bare pairs of numbers or tables with titles.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/parallel/raw_file.hpp"
#include "io/text/cells.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/potts/contacts.hpp"
#include "potts/formats/csv.hpp"

namespace lockstep::potts {
namespace {

constexpr double kContactAngstroms = 8;

/// A smaller number is not a distance, but a label, a probability or a bound.
constexpr double kMinAngstroms = 2;

constexpr std::string_view kColumnsHeading = "# Columns i and j, from 1";

/// What a table's column holds, judging by its title. Of the three kinds of position, the earlier
/// are preferred.
enum class ColumnMeaning : std::uint8_t {
  residue,
  position,
  column,
  distance,
  label,
  score,
  untitled,
  other
};

bool is_among(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::count(keys, key) > 0;
}

ColumnMeaning meaning_of(std::string_view title) {
  const std::string key = title_key(title);
  const bool is_paired =
      !key.empty() && std::string_view("ij12ab").find(key.back()) != std::string_view::npos;
  const std::string stem = is_paired ? key.substr(0, key.size() - 1) : "";
  if (is_among(stem, {"res", "resi", "resid", "residue", "resnum", "resseq"})) {
    return ColumnMeaning::residue;
  }
  if (is_among(stem, {"col", "column"})) {
    return ColumnMeaning::column;
  }
  if (is_among(stem, {"pos", "position", "site"}) ||
      is_among(key, {"i", "j", "from", "to", "source", "target"})) {
    return ColumnMeaning::position;
  }
  if (key.find("dist") != std::string::npos || key.find("angstrom") != std::string::npos ||
      is_among(key, {"d", "dij", "r", "dca", "dcb"})) {
    return ColumnMeaning::distance;
  }
  if (is_among(key, {"contact", "iscontact", "incontact", "label"})) {
    return ColumnMeaning::label;
  }
  if (is_among(key, {"score", "prob", "probability", "cn"})) {
    return ColumnMeaning::score;
  }
  // pandas numbers untitled columns, and R calls them V1 or X1.
  const std::size_t prefix = key.starts_with('v') || key.starts_with('x') ? 1 : 0;
  return io::parse_whole(std::string_view(key).substr(prefix)) ? ColumnMeaning::untitled
                                                               : ColumnMeaning::other;
}

/// Parses a label that says whether a pair is a contact. Returns nothing for any other text.
std::optional<bool> parse_label(const std::string& cell) {
  const std::string word = io::lower_case(cell);
  if (is_among(word, {"1", "1.0", "true", "yes"})) {
    return true;
  }
  return is_among(word, {"0", "0.0", "false", "no"}) ? std::optional(false) : std::nullopt;
}

/// The indices of the columns that matter in a table with titles.
struct ContactColumns {
  char separator;
  std::array<std::size_t, 2> pair{};
  std::optional<std::size_t> distance;
  std::optional<std::size_t> label;
};

/// Parses a list of contacts, one line at a time.
class ContactReader {
 public:
  explicit ContactReader(std::string path) : path_(std::move(path)) {}

  void take(std::uint64_t number, std::string_view line) {
    line_number_ = number;
    if (line[0] == '#' || line.starts_with("sep=")) {
      if (line == kColumnsHeading ||
          io::lower_case(line).find("alignment column") != std::string::npos) {
        contacts_.numbering = Numbering::column;
      }
      return;
    }
    const std::string_view data = line.substr(0, line.find('#'));
    if (std::exchange(is_first_, false) && !begins_with_number(line)) {
      titles_ = line;
      return;
    }
    if (data.find_first_not_of(" \t,;\"") == std::string_view::npos) {
      return;
    }
    if (!titles_.empty()) {
      columns_ = find_columns(std::exchange(titles_, ""), data);
    }
    if (!(columns_ ? add_row(*columns_, data) : add_line(data))) {
      refuse(fmt::format(
          "expected two numbers from 1 that differ, and perhaps a distance of 2 angstroms or more, "
          "and found {}; untitled labels, matrices and CASP's RR are not supported",
          io::in_quotes(line)));
    }
  }

  Contacts finish() {
    if (contacts_.pairs.empty()) {
      throw InputError(path_ + ": lists no contacts");
    }
    return std::move(contacts_);
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(fmt::format("{}: line {}: {}", path_, line_number_, reason));
  }

  static bool begins_with_number(std::string_view line) {
    return line[0] != ',' && line[0] != ';' && !line.starts_with("\"\"") &&
           io::parse_real(io::next_word(line, " \t,;\""));
  }

  /// Finds the columns from the titles and the first row. Returns nothing if the supposed titles
  /// are only a heading.
  std::optional<ContactColumns> find_columns(const std::string& line, std::string_view first_row) {
    const char separator = find_separator(std::array<std::string_view, 2>{line, first_row});
    io::Cells titles = io::split_cells(line, separator);
    const io::Cells row = io::split_cells(first_row, separator);
    // R leaves out the title of its row names, and in a TSV file an empty one can't be seen.
    const bool has_row_names = row.size() == titles.size() + 1 && titles.size() > 1 &&
                               (separator == '\t' || first_row.starts_with('"'));
    if (has_row_names) {
      titles.emplace(titles.begin());
    }
    if (titles.size() != row.size()) {
      return std::nullopt;
    }
    std::array<std::vector<std::size_t>, static_cast<std::size_t>(ColumnMeaning::other) + 1>
        indices;
    const auto of = [&](ColumnMeaning kind) -> std::vector<std::size_t>& {
      return indices[static_cast<std::size_t>(kind)];
    };
    for (std::size_t k = 0; k < titles.size(); ++k) {
      const ColumnMeaning kind = meaning_of(titles[k]);
      if (!is_index_title(titles[k]) && (kind == ColumnMeaning::distance ||
                                         kind == ColumnMeaning::label || io::parse_real(row[k]))) {
        of(kind).push_back(k);
      }
    }
    if (!of(ColumnMeaning::score).empty() && of(ColumnMeaning::distance).empty() &&
        of(ColumnMeaning::label).empty()) {
      refuse(fmt::format("with a column {}, these are predictions, and not known contacts",
                         io::in_quotes(titles[of(ColumnMeaning::score)[0]])));
    }
    const ContactColumns columns{separator, take_pair(of),
                                 unique_column(of(ColumnMeaning::distance), titles),
                                 unique_column(of(ColumnMeaning::label), titles)};
    if (columns.distance || columns.label) {
      return columns;
    }
    if (!of(ColumnMeaning::other).empty()) {
      refuse(
          fmt::format("column {} could hold distances or something else; title it 'distance', or "
                      "take it out",
                      io::in_quotes(titles[of(ColumnMeaning::other)[0]])));
    }
    return ContactColumns{separator, columns.pair,
                          unique_column(of(ColumnMeaning::untitled), titles)};
  }

  /// Takes the two columns that are titled as positions, or else the first two whose titles have no
  /// known meaning.
  template <class Indices>
  std::array<std::size_t, 2> take_pair(const Indices& of) {
    for (const ColumnMeaning kind :
         {ColumnMeaning::residue, ColumnMeaning::position, ColumnMeaning::column,
          ColumnMeaning::untitled, ColumnMeaning::other}) {
      std::vector<std::size_t>& indices = of(kind);
      if (indices.size() < 2 || (indices.size() > 2 && kind < ColumnMeaning::untitled)) {
        continue;
      }
      if (kind == ColumnMeaning::residue || kind == ColumnMeaning::column) {
        contacts_.numbering =
            kind == ColumnMeaning::residue ? Numbering::residue : Numbering::column;
      }
      const std::array pair{indices[0], indices[1]};
      indices.erase(indices.begin(), indices.begin() + 2);
      return pair;
    }
    refuse("expected two numbers in the columns that are titled as a pair, such as i and j");
  }

  [[nodiscard]] std::optional<std::size_t> unique_column(const std::vector<std::size_t>& indices,
                                                         const io::Cells& titles) const {
    if (indices.size() > 1) {
      refuse(fmt::format("columns {} and {} could both tell which pairs are contacts; take one out",
                         io::in_quotes(titles[indices[0]]), io::in_quotes(titles[indices[1]])));
    }
    return indices.empty() ? std::nullopt : std::optional(indices[0]);
  }

  /// `add_row`, `add_line` and `add` return false if the line is not a pair.
  bool add_row(const ContactColumns& columns, std::string_view line) {
    io::Cells cells = io::split_cells(line, columns.separator);
    if (columns.distance && *columns.distance < cells.size() && columns.separator == ';') {
      // R's write.csv2 uses decimal commas.
      std::ranges::replace(cells[*columns.distance], ',', '.');
    }
    const auto cell = [&](std::size_t k) { return k < cells.size() ? cells[k] : ""; };
    if (columns.label) {
      const std::optional<bool> is_contact = parse_label(cell(*columns.label));
      return is_contact &&
             (!*is_contact || add(cell(columns.pair[0]), cell(columns.pair[1]), kContactAngstroms));
    }
    return add(cell(columns.pair[0]), cell(columns.pair[1]),
               columns.distance ? io::parse_real(cell(*columns.distance)) : kContactAngstroms);
  }

  bool add_line(std::string_view line) {
    std::array<std::string_view, 4> words;
    for (std::string_view& word : words) {
      word = io::next_word(line, " \t,;\"");
    }
    return words[3].empty() &&
           add(words[0], words[1], words[2].empty() ? kContactAngstroms : io::parse_real(words[2]));
  }

  bool add(std::string_view first, std::string_view second, std::optional<double> distance) {
    const auto i = io::parse_whole_real(first);
    const auto j = io::parse_whole_real(second);
    if (!i || !j || *i < 1 || *j < 1 || *i == *j || !distance || !(*distance >= kMinAngstroms)) {
      return false;
    }
    if (*distance > kContactAngstroms) {
      ++contacts_.distant;
    } else {
      contacts_.pairs.emplace(std::min(*i, *j), std::max(*i, *j));
    }
    if (contacts_.pairs.size() > Contacts::kMaxPairs) {
      refuse(fmt::format("more contacts than the limit of {}", Contacts::kMaxPairs));
    }
    return true;
  }

  std::string path_;
  std::uint64_t line_number_ = 0;
  bool is_first_ = true;
  std::string titles_;  ///< The titles wait here for the first row.
  std::optional<ContactColumns> columns_;
  Contacts contacts_;
};

}  // namespace

Contacts read_contacts(const comm::Communicator& ranks, const std::string& path) {
  Contacts contacts;
  ranks.together([&] {
    ContactReader reader(path);
    io::each_line(ranks, path,
                  [&](std::uint64_t number, std::string_view line) { reader.take(number, line); });
    contacts = reader.finish();
  });
  return contacts;
}

void write_contacts(const comm::Communicator& ranks, std::span<const Pair> pairs,
                    const std::string& path) {
  const bool has_commas = separator_for(path) == ',';
  io::write_text(ranks, path, [&] {
    std::string text = fmt::format("{}\n", has_commas ? "column_i,column_j" : kColumnsHeading);
    for (const auto& [i, j] : pairs) {
      text += fmt::format("{}{}{}\n", i, has_commas ? ',' : ' ', j);
    }
    return text;
  });
}

}  // namespace lockstep::potts
