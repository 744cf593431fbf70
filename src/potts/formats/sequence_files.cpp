/// Alignment files. This parses PSICOV, FASTA, A2M, A3M and Stockholm into sequence records, hands
/// CSV and TSV to `SequenceTable`, and writes PSICOV.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "exec/device/machine.hpp"
#include "io/parallel/raw_file.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "potts/alignment/records.hpp"
#include "potts/alignment/validation.hpp"
#include "potts/formats/sequence_table.hpp"

namespace lockstep::potts {
namespace {

/// The limit on one sequence in a file, with its insertions and the columns that a focus will drop.
constexpr std::size_t kMaxRecordLength = 1 << 20;

/// How the unsupported formats begin, in lower case, and their names.
constexpr std::array kOtherFormats{
    std::pair{"clustal w", "Clustal"},      std::pair{"clustal o", "Clustal"},
    std::pair{"clustal format", "Clustal"}, std::pair{"muscle (", "Clustal"},
    std::pair{"#nexus", "NEXUS"},           std::pair{"!!aa_multiple", "MSF"},
    std::pair{"!!na_multiple", "MSF"},      std::pair{">p1;", "PIR"},
    std::pair{"hmmer3/", "HMMER profile"},  std::pair{"hhsearch ", "HH-suite profile"}};

/// Returns whether a record is one of HH-suite's annotations, such as predicted secondary
/// structure.
bool is_annotation(std::string_view name) {
  constexpr std::array kNames{"ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_pred", "aa_dssp"};
  return std::ranges::count(kNames, io::lower_case(name)) > 0;
}

/// Parses an alignment's file, one line at a time.
class RecordReader {
 public:
  RecordReader(const std::string& path, const ReadOptions& options, double budget_bytes)
      : records_{path, options.format, options.verbatim},
        sequence_column_(options.sequence_column),
        may_drop_columns_(!options.focus.empty() || options.column_gaps < 1),
        budget_bytes_(budget_bytes) {
    if (options.alphabet && options.alphabet->is_custom()) {
      records_.own_letters = letters(*options.alphabet);
      records_.own_letters.pop_back();
    }
  }

  void take(std::uint64_t number, std::string_view line) {
    line_number_ = number;
    if (!started_ && !start(line)) {
      return;
    }
    if (records_.format == Format::stockholm) {
      take_stockholm(line);
    } else if (line[0] == '#' || line[0] == ';') {
      return;
    } else if (records_.format == Format::table) {
      take_table(line);
    } else if (records_.format == Format::psicov) {
      take_psicov(line);
    } else {
      take_fasta(line);
    }
  }

  SequenceRecords finish() {
    if (!table_head_.empty()) {
      find_table_layout();
    }
    if (records_.rows.empty()) {
      throw InputError(records_.path + ": holds no sequences");
    }
    if (records_.format == Format::stockholm && !ended_) {
      refuse("the file ends without Stockholm's closing '//', so it may be cut short");
    }
    if (!sequence_column_.empty() && records_.format != Format::table) {
      throw InputError("--sequence-column has no effect, since " + records_.path + " is no table");
    }
    if (const std::string& name = records_.rows[0].name;
        io::lower_case(name).ends_with("consensus")) {
      records_.warn(io::in_quotes(name) + " counts as a sequence like the others");
    }
    if (annotations_ > 0) {
      records_.notify(fmt::format("skipped {} secondary-structure records", annotations_));
    }
    return std::move(records_);
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    records_.refuse(line_number_, reason);
  }

  /// Detects the format from a line. Returns false for a comment, which does not begin the
  /// sequences.
  bool start(std::string_view line) {
    const std::string head = io::lower_case(line.substr(0, 20));
    for (const auto& [sign, name] : kOtherFormats) {
      if (head.starts_with(sign)) {
        refuse(fmt::format("the {} format is not supported; convert the file to FASTA", name));
      }
    }
    Format& format = records_.format;
    const bool is_comment = line[0] == '#' || line[0] == ';';
    if (format == Format::automatic && is_comment && head.find("stockholm") <= 2) {
      format = Format::stockholm;
    } else if (format == Format::automatic && !is_comment && line[0] != '>') {
      const bool is_table = !records_.is_verbatim &&
                            (!sequence_column_.empty() || is_sequence_table(records_.path, line));
      format = is_table ? Format::table : Format::psicov;
    }
    return started_ = !is_comment;
  }

  /// Counts bytes that are about to be held against the memory budget.
  void charge_memory(std::size_t bytes) {
    constexpr double kCopies = 3;  // The text is held with room to grow, and then as states.
    charged_bytes_ += kCopies * static_cast<double>(bytes);
    if (charged_bytes_ > budget_bytes_) {
      refuse(fmt::format(
          "the alignment is too big for memory: up to here it needs all of a rank's {}, and every "
          "rank holds the whole of it",
          exec::in_units(budget_bytes_)));
    }
  }

  /// Refuses the last row at once if no interpretation of the insertions can make it as wide as the
  /// first.
  void check_last_row() {
    const SequenceRecord& first = records_.rows.front();
    const SequenceRecord& last = records_.rows.back();
    if (records_.rows.size() == 1) {
      first_matches_ = matches_;
    }
    const auto differ = [](std::size_t a, std::size_t b) {
      return std::max(a, b) - std::min(a, b) > 1;  // One character may be a stop.
    };
    if (differ(first.text.size(), last.text.size()) && differ(first_matches_, matches_)) {
      resolve_insertions(records_);
    }
  }

  SequenceRecord& add(std::string_view name) {
    if (!records_.rows.empty() && records_.format != Format::stockholm) {
      check_last_row();
    }
    matches_ = 0;
    charge_memory(sizeof(SequenceRecord) + name.size());
    if (records_.rows.size() == Alignment::kMaxSequences) {
      refuse(fmt::format("more sequences than the limit of {}", Alignment::kMaxSequences));
    }
    return records_.rows.emplace_back(SequenceRecord{std::string(name), line_number_});
  }

  void append(SequenceRecord& row, std::string_view word) {
    const auto is_usual = [](char letter) { return is_letter(letter) || letter == '-'; };
    for (const char letter : std::ranges::all_of(word, is_usual) ? "" : word) {
      if (records_.is_residue(letter) || is_gap_sign(letter)) {
        continue;
      }
      if (records_.format != Format::psicov || letter <= ' ' || letter > '~' || letter == '>') {
        refuse(fmt::format("expected letters and gaps, and found byte {:#04x} in {}{}",
                           static_cast<unsigned char>(letter), io::in_quotes(word),
                           letter > ' ' && letter <= '~'
                               ? "; digits and signs are states only if --alphabet lists them"
                               : ""));
      }
    }
    if (row.text.size() + word.size() > kMaxRecordLength) {
      refuse(
          fmt::format("a sequence has more than {} letters and gaps, which is the limit with "
                      "insertions; the limit on columns is {}",
                      kMaxRecordLength, Alignment::kMaxColumns));
    }
    if (records_.format != Format::stockholm) {
      matches_ += std::ranges::count_if(word, is_match);
      if (!may_drop_columns_ &&
          matches_ > Alignment::kMaxColumns + (word.ends_with('*') ? 1U : 0U)) {
        refuse(fmt::format("a sequence has too many columns: the limit is {}",
                           Alignment::kMaxColumns));
      }
    }
    charge_memory(word.size());
    row.text += word;
  }

  /// Takes a table's line. The first lines are held back until there are enough to identify the
  /// table's columns.
  void take_table(std::string_view line) {
    constexpr std::size_t kHeadLines = 32;
    if (table_) {
      take_row(*table_, line);
    } else if (!line.starts_with("sep=") &&
               line.find_first_not_of(",;\t\"") != std::string_view::npos) {
      table_head_.push_back({line_number_, std::string(line)});
      if (table_head_.size() == kHeadLines) {
        find_table_layout();
      }
    }
  }

  void find_table_layout() {
    const std::vector<TableLine> head = std::exchange(table_head_, {});
    const SequenceTable& table = table_.emplace(records_, head, sequence_column_);
    for (const TableLine& line : std::span(head).subspan(table.title_lines())) {
      line_number_ = line.number;
      take_row(table, line.text);
    }
  }

  void take_row(const SequenceTable& table, std::string_view line) {
    if (const std::optional<SequenceRecord> found = table.record(records_, line_number_, line)) {
      append(add(found->name), found->text);
    }
  }

  void take_psicov(std::string_view line) {
    if (line[0] == '>') {
      refuse("a FASTA header, in a file that began as bare sequences (PSICOV)");
    }
    std::string_view rest = line;
    if (io::next_word(rest) != line) {
      refuse(fmt::format(
          "expected one bare sequence (PSICOV), a FASTA header, a row of CSV or TSV, or "
          "'# STOCKHOLM 1.0', and found {}; "
          "PHYLIP, SELEX and Clustal are not supported",
          io::in_quotes(line)));
    }
    append(add(""), line);
  }

  void take_fasta(std::string_view line) {
    if (line[0] == '>') {
      line.remove_prefix(1);
      const std::string_view name = io::next_word(line);
      in_annotation_ = is_annotation(name);
      annotations_ += in_annotation_ ? 1 : 0;
      if (!in_annotation_) {
        add(name);
      }
      return;
    }
    if (!in_annotation_ && records_.rows.empty()) {
      refuse("expected a header that starts with '>'");
    }
    while (!in_annotation_ && !line.empty()) {
      append(records_.rows.back(), io::next_word(line));
    }
  }

  /// Takes a Stockholm line. A long alignment comes in blocks, each of which has a line for every
  /// sequence.
  void take_stockholm(std::string_view line) {
    if (ended_ && line[0] != '#') {
      refuse("a second alignment begins after '//'; give one in a file");
    }
    if (std::string_view rest = line;
        io::next_word(rest) == "#=GC" && io::next_word(rest) == "RF") {
      charge_memory(rest.size());
      records_.reference += io::next_word(rest);
    }
    if (line[0] == '#' || line == "//") {
      ended_ = ended_ || line == "//";
      return;
    }
    const std::string_view name = io::next_word(line);
    const std::string_view piece = io::next_word(line);
    if (piece.empty() || !line.empty()) {
      refuse("expected a name and a sequence, with nothing after them");
    }
    const auto [known, is_new] = row_of_name_.try_emplace(std::string(name), records_.rows.size());
    SequenceRecord& row = is_new ? add(name) : records_.rows[known->second];
    append(row, piece);
    if (known->second == 0) {
      return;
    }
    if (const SequenceRecord& first = records_.rows[0]; row.text.size() != first.text.size()) {
      refuse(fmt::format("ragged, or a repeated name: {} has {} columns up to here, and {} has {}",
                         io::in_quotes(name), row.text.size(), io::in_quotes(first.name),
                         first.text.size()));
    }
  }

  SequenceRecords records_;
  std::string sequence_column_;
  bool may_drop_columns_;  ///< Whether a focus or a filter may yet drop columns.
  double budget_bytes_;
  double charged_bytes_ = 0;
  /// The number of match characters, which are columns under every interpretation, in the last row
  /// and in the first.
  std::size_t matches_ = 0;
  std::size_t first_matches_ = 0;
  std::vector<TableLine> table_head_;
  std::optional<SequenceTable> table_;
  std::uint64_t line_number_ = 0;
  bool started_ = false;
  bool ended_ = false;
  bool in_annotation_ = false;
  std::uint64_t annotations_ = 0;
  std::unordered_map<std::string, std::size_t> row_of_name_;
};

}  // namespace

SequenceRecords read_records(const comm::Communicator& ranks, const std::string& path,
                             const ReadOptions& options, double budget_bytes) {
  RecordReader reader(path, options, budget_bytes);
  io::each_line(ranks, path,
                [&](std::uint64_t number, std::string_view line) { reader.take(number, line); });
  return reader.finish();
}

void write_alignment(const comm::Communicator& ranks, const Alignment& alignment,
                     const std::string& path) {
  require_valid(alignment);
  io::write_text(ranks, path, [&] {
    std::string text;
    text.reserve(alignment.states.size() + alignment.depth());
    for (int n = 0; n < alignment.depth(); ++n) {
      text += alignment.text(n);
      text += '\n';
    }
    return text;
  });
}

}  // namespace lockstep::potts
