/// From a file's sequences to states: the alphabet, the focus and the filters.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "io/text.hpp"
#include "io/text_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "potts/records.hpp"

namespace lockstep::potts {
namespace {

constexpr int kBytes = 256;

/// Settles the alphabet, and says what it can't express.
Alphabet choose_alphabet(Records& records, std::optional<Alphabet> asked) {
  std::array<std::uint64_t, kBytes> counts{};
  for (const Record& row : records.rows) {
    for (const char letter : row.text) {
      ++counts[static_cast<unsigned char>(letter)];
    }
  }
  const auto count = [&](std::string_view capitals) {
    return std::accumulate(capitals.begin(), capitals.end(), 0.0, [&](double sum, char letter) {
      return sum + static_cast<double>(counts[letter] + counts[letter | ' ']);
    });
  };
  constexpr double kNearlyAll = 0.9;
  const double all = count("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  const bool is_nucleic = count("ACGUTN") > kNearlyAll * all;
  const Alphabet alphabet =
      asked.value_or(is_nucleic && count("U") > 0 ? Alphabet::rna : Alphabet::protein);
  const bool is_rna = alphabet == Alphabet::rna;
  const double known =
      count(is_rna ? "ACGUT" : letters(alphabet).substr(0, state_count(alphabet) - 1));
  if (all == 0) {
    throw InputError(records.path + ": holds only gaps");
  }
  if (known <= all / 2) {
    throw InputError(fmt::format("{}: only {} of its {} letters are {}", records.path, known, all,
                                 is_rna ? "nucleotides" : "amino acids"));
  }
  if (!asked && is_nucleic) {
    records.notify(is_rna ? "read as RNA"
                          : "read as protein; if these are nucleotides, give --alphabet rna");
  }
  if (known < all) {
    records.notify(fmt::format("letters outside the alphabet are read as gaps: {}", all - known));
  }
  return alphabet;
}

std::array<std::uint8_t, kBytes> state_table(Alphabet alphabet) {
  const std::string_view names = letters(alphabet);
  std::array<std::uint8_t, kBytes> table{};
  table.fill(static_cast<std::uint8_t>(names.size() - 1));
  for (std::size_t a = 0; a + 1 < names.size(); ++a) {
    table[names[a]] = table[names[a] | ' '] = static_cast<std::uint8_t>(a);
  }
  if (alphabet == Alphabet::rna) {
    table['T'] = table['t'] = table['U'];
  }
  return table;
}

/// By the whole name, by the name without its "/first-last", or by number.
std::size_t find_focus(const Records& records, const std::string& wanted) {
  const std::vector<Record>& rows = records.rows;
  const auto whole = [&](const Record& row) { return row.name == wanted; };
  const auto loose = [lower = io::lower_case(wanted)](const Record& row) {
    const std::string name = io::lower_case(row.name);
    return name == lower || name.substr(0, name.rfind('/')) == lower;
  };
  const bool is_exact = std::ranges::any_of(rows, whole);
  const auto matches = [&](const Record& row) { return is_exact ? whole(row) : loose(row); };
  if (const auto found = std::ranges::find_if(rows, matches); found != rows.end()) {
    const auto other = std::find_if(found, rows.end(), [&](const Record& row) {
      return matches(row) && row.text != found->text;
    });
    if (other != rows.end()) {
      records.refuse(
          other->line,
          fmt::format("the focus could be sequence {} ({}, on line {}) or {} ({}); give its number",
                      found - rows.begin() + 1, io::in_quotes(found->name), found->line,
                      other - rows.begin() + 1, io::in_quotes(other->name)));
    }
    return found - rows.begin();
  }
  if (const auto number = io::parse_whole(wanted); number && *number - 1 < rows.size()) {
    return *number - 1;
  }
  throw InputError(fmt::format("{}: no sequence is named {}, and their numbers are 1 to {}",
                               records.path, io::in_quotes(wanted), rows.size()));
}

/// The number of the focus's first residue, from a name such as "DYR_ECOLI/8-166".
std::int64_t first_residue(Records& records, const Record& focus) {
  constexpr std::uint64_t kLargestNumber = std::uint64_t{1} << 40;
  const std::size_t slash = focus.name.rfind('/');
  std::string_view range =
      slash == std::string::npos ? "" : std::string_view(focus.name).substr(slash + 1);
  const auto first = io::parse_whole(io::next_word(range, "-"));
  const auto last = io::parse_whole(io::next_word(range, "-"));
  if (!first || !last || *first > kLargestNumber) {
    return 1;
  }
  if (const std::size_t count = std::ranges::count_if(focus.text, is_letter);
      *first + count != *last + 1) {
    records.notify(fmt::format("{} has {} residues, which are numbered upward from {}",
                               io::in_quotes(focus.name), count, *first));
  }
  return static_cast<std::int64_t>(*first);
}

/// Sets the focus and the columns, with their numbers.
void choose_columns(Records& records, const std::string& wanted, Alignment& alignment) {
  const bool has_focus = !wanted.empty();
  alignment.focus = has_focus ? static_cast<int>(find_focus(records, wanted)) : 0;
  const Record& focus = records.rows[alignment.focus];
  std::int64_t residue = has_focus ? first_residue(records, focus) - 1 : 0;
  std::int64_t column = 0;
  for (const char letter : focus.text) {
    residue += is_letter(letter) ? 1 : 0;
    column += records.is_column(letter) ? 1 : 0;
    if (records.is_column(letter) && (!has_focus || is_letter(letter))) {
      alignment.columns.push_back(column);
      alignment.residues.push_back(has_focus ? residue : column);
    }
  }
  if (alignment.columns.empty()) {
    records.refuse(focus.line, "this sequence has no residue in any column");
  }
}

/// Sets the states, and gives up the text.
void encode(Records& records, double most_gaps, Alignment& alignment) {
  const std::array<std::uint8_t, kBytes> table = state_table(alignment.alphabet);
  const std::size_t focus = alignment.focus;
  std::vector<std::uint8_t> row(alignment.columns.size());
  alignment.states.reserve(row.size() * records.rows.size());
  for (std::size_t n = 0; n < records.rows.size(); ++n) {
    std::string text = std::move(records.rows[n].text);
    if (records.has_insertions) {
      std::erase_if(text, [&](char letter) { return !records.is_column(letter); });
    }
    std::ranges::transform(alignment.columns, row.begin(), [&](std::int64_t column) {
      return table[static_cast<unsigned char>(text[column - 1])];
    });
    const auto gaps = static_cast<double>(std::ranges::count(row, table['-']));
    alignment.focus = n == focus ? alignment.depth() : alignment.focus;
    if (n == focus || gaps / alignment.length() <= most_gaps) {
      alignment.states.insert(alignment.states.end(), row.begin(), row.end());
    }
  }
}

void drop_gappy_columns(double most_gaps, Alignment& alignment) {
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
      if (gaps[k % gaps.size()] / depth <= most_gaps) {
        *kept++ = values[k];
      }
    }
    values.erase(kept, values.end());
  };
  keep(alignment.states);
  keep(alignment.columns);
  keep(alignment.residues);
}

std::string describe_source(std::string path, ReadOptions options) {
  ReadOptions usual;
  const io::Parameters defaults = parameters_of(usual);
  auto other = defaults.begin();
  for (const io::Parameter& parameter : parameters_of(options)) {
    if (const io::Value value = parameter.binding.value(); value != other++->binding.value()) {
      path += fmt::format(" --{} {}", parameter.name, io::to_text(value));
    }
  }
  return path;
}

LoadedAlignment load_alignment(const std::string& path, const ReadOptions& options) {
  Records records = read_records(path, options.format);
  const std::size_t width = settle_insertions(records);
  Alignment alignment{.source = describe_source(path, options)};
  choose_columns(records, options.focus, alignment);
  alignment.alphabet = choose_alphabet(records, options.alphabet);
  encode(records, options.sequence_gaps, alignment);
  if (options.column_gaps < 1) {
    drop_gappy_columns(options.column_gaps, alignment);
  }
  if (alignment.columns.empty()) {
    throw InputError(
        fmt::format("{}: every column has a share of gaps over {}", path, options.column_gaps));
  }
  if (alignment.length() > Alignment::kMostColumns) {
    throw InputError(fmt::format("{}: has {} columns, and the limit is {}", path,
                                 alignment.length(), Alignment::kMostColumns));
  }
  if (alignment.states.size() < width * records.rows.size()) {
    records.notify(fmt::format("kept {} of {} sequences, and {} of {} columns", alignment.depth(),
                               records.rows.size(), alignment.length(), width));
  }
  return {std::move(alignment), std::move(records.notices), static_cast<std::int64_t>(width)};
}

}  // namespace

io::Parameters parameters_of(ReadOptions& options) {
  using enum Format;
  return {{"format", "Of the alignment; auto goes by its content, and its name if in doubt",
           io::choice(options.format, {{"auto", automatic},
                                       {"psicov", psicov},
                                       {"fasta", fasta},
                                       {"a2m", a2m},
                                       {"a3m", a3m},
                                       {"stockholm", stockholm}})},
          {"alphabet", "auto is RNA if there is a U, and nearly all letters are nucleotides",
           io::choice_or_auto(options.alphabet, alphabet_words())},
          {"focus", "Keep this sequence's columns, and number them as its residues",
           io::text(options.focus, "a sequence's name, or its number from 1")},
          {"max-sequence-gaps", "Drop sequences with a larger share of gaps",
           io::real(options.sequence_gaps, {0, 1})},
          {"max-column-gaps", "Then drop columns with a larger share of gaps",
           io::real(options.column_gaps, {0, 1})}};
}

LoadedAlignment read_alignment(const comm::Context& context, const std::string& path,
                               const ReadOptions& options) {
  const exec::TraceRange range("potts.read");
  ReadOptions checked = options;
  io::validate(parameters_of(checked));
  std::uint64_t size = 0;
  context.ranks().together([&] { size = io::TextFile(path).size(); });
  constexpr double kCopies = 3;  // The text, with room to grow, and the states.
  context.require_memory({.host = kCopies * static_cast<double>(size)}, path);
  LoadedAlignment loaded;
  context.ranks().together([&] { loaded = load_alignment(path, options); });
  return loaded;
}

}  // namespace lockstep::potts
