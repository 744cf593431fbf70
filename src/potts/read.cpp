/// From a file's sequences to states: the alphabet, the focus and the filters.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "exec/device/machine.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "potts/records.hpp"

namespace lockstep::potts {
namespace {

std::array<std::uint8_t, kBytes> state_table(Alphabet alphabet) {
  const std::string_view names = letters(alphabet);
  std::array<std::uint8_t, kBytes> table{};
  table.fill(static_cast<std::uint8_t>(names.size() - 1));
  for (std::size_t a = 0; a + 1 < names.size(); ++a) {
    table[names[a]] = table[names[a] | ' '] = static_cast<std::uint8_t>(a);
  }
  if (alphabet != Alphabet::protein) {
    table['T'] = table['t'] = table['U'] = table['u'] = table[names[3]];
  }
  return table;
}

/// Leaves each row its letters in the chosen columns.
void keep_columns(Records& records, const std::vector<std::int64_t>& columns) {
  for (Record& row : records.rows) {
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

/// Sets the states, and gives up the text.
void encode(Records& records, double most_gaps, Alignment& alignment) {
  const std::array<std::uint8_t, kBytes> table = state_table(alignment.alphabet);
  const std::size_t focus = alignment.focus;
  std::vector<std::uint8_t> row(alignment.columns.size());
  alignment.states.reserve(row.size() * records.rows.size());
  for (std::size_t n = 0; n < records.rows.size(); ++n) {
    const std::string text = std::move(records.rows[n].text);
    std::ranges::transform(text, row.begin(),
                           [&](char letter) { return table[static_cast<unsigned char>(letter)]; });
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

void require_column_limit(const Alignment& alignment) {
  if (alignment.length() > Alignment::kMaxColumns) {
    throw InputError(fmt::format("{}: has {} columns, and the limit is {}", alignment.path,
                                 alignment.length(), Alignment::kMaxColumns));
  }
}

LoadedAlignment load_alignment(const std::string& path, const ReadOptions& options, double room) {
  Records records = read_records(path, options, room);
  const std::size_t width = settle_columns(records);
  Alignment alignment{.path = path, .reading = options, .source = describe_source(path, options)};
  const std::optional<Pair> residue_range = choose_columns(records, options, alignment);
  if (options.column_gaps == 1) {
    require_column_limit(alignment);
  }
  keep_columns(records, alignment.columns);
  alignment.alphabet = choose_alphabet(records, alignment.columns, options.alphabet);
  encode(records, options.sequence_gaps, alignment);
  if (options.column_gaps < 1) {
    drop_gappy_columns(options.column_gaps, alignment);
  }
  if (alignment.columns.empty()) {
    throw InputError(
        fmt::format("{}: every column has a share of gaps over {}", path, *options.column_gaps));
  }
  require_column_limit(alignment);
  if (alignment.states.size() < width * records.rows.size()) {
    records.notify(fmt::format("kept {} of {} sequences, and {} of {} columns", alignment.depth(),
                               records.rows.size(), alignment.length(), width));
  }
  return {std::move(alignment), std::move(records.notices), std::move(records.warnings),
          static_cast<std::int64_t>(width), residue_range};
}

/// This rank's share of its node's free memory, in bytes.
double host_room(const comm::Context& context) {
  const auto neighbours = static_cast<std::uint64_t>(
      std::ranges::count(context.ranks().gather(context.host()), context.host()));
  const std::uint64_t share = exec::free_host_bytes() / neighbours;
  return static_cast<double>(std::min(share, exec::address_space_limit().value_or(share)));
}

}  // namespace

io::Parameters parameters_of(ReadOptions& options) {
  using enum Format;
  constexpr io::Role kStored = io::Role::control;  // The states' digest guards a resumed fit.
  return {
      {"format", "Of the alignment; auto goes by its content, and its name if in doubt",
       io::choice(options.format, {{"auto", automatic},
                                   {"psicov", psicov},
                                   {"fasta", fasta},
                                   {"a2m", a2m},
                                   {"a3m", a3m},
                                   {"stockholm", stockholm},
                                   {"table", table},
                                   {"csv", table},
                                   {"tsv", table}}),
       kStored},
      {"alphabet", "auto is DNA or RNA if nearly all letters are nucleotides",
       io::choice_or_auto(options.alphabet, alphabet_words()), kStored},
      {"focus", "Keep this sequence's columns, and number them as its residues",
       io::text(options.focus, "a sequence's name, or its number from 1"), kStored},
      {"max-sequence-gaps", "Drop sequences with a larger share of gaps",
       io::real(options.sequence_gaps, {0, 1}), kStored},
      {"max-column-gaps", "Then drop columns with a larger share of gaps",
       io::real(options.column_gaps, {0, 1}), kStored},
      {"numbering", "What the results' numbers count; auto is residues, if the file gives them",
       io::choice_or_auto(options.numbering, numbering_words()), kStored},
      {"first-residue", "The number of the focus's first residue; auto is as its name says, or 1",
       io::whole(options.first_residue, {0, kLargestResidue}), kStored},
      {"sequence-column", "Which column of a CSV or TSV file holds the sequences",
       io::text(options.sequence_column, "a column's title"), kStored},
      {"verbatim", "Keep a closing stop and Stockholm's insertions as columns",
       io::on_off(options.verbatim), kStored}};
}

LoadedAlignment read_alignment(const comm::Context& context, const std::string& path,
                               const ReadOptions& options) {
  const exec::TraceRange range("potts.read");
  ReadOptions checked = options;
  const io::Parameters parameters = parameters_of(checked);
  io::validate(parameters);
  if (options.numbering == Numbering::column) {
    io::refuse_idle(parameters, {"first-residue"}, "with --numbering column");
  }
  const double room = host_room(context);
  LoadedAlignment loaded;
  context.ranks().together([&] { loaded = load_alignment(path, options, room); });
  return loaded;
}

}  // namespace lockstep::potts
