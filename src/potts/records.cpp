#include "potts/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "io/text.hpp"
#include "io/text_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::potts {
namespace {

constexpr std::string_view kGapSigns = "-.*~_?";

/// How other formats begin, in lower case.
constexpr std::array kOtherFormats{
    std::pair{"clustal w", "Clustal"},      std::pair{"clustal o", "Clustal"},
    std::pair{"clustal format", "Clustal"}, std::pair{"muscle (", "Clustal"},
    std::pair{"#nexus", "NEXUS"},           std::pair{"!!aa_multiple", "MSF"},
    std::pair{"!!na_multiple", "MSF"},      std::pair{">p1;", "PIR"},
    std::pair{"hmmer3/", "HMMER profile"},  std::pair{"hhsearch ", "HH-suite profile"}};

/// HH-suite keeps predictions and structure in records like those of sequences.
bool is_annotation(std::string_view name) {
  constexpr std::array kNames{"ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_pred", "aa_dssp"};
  return std::ranges::count(kNames, io::lower_case(name)) > 0;
}

class RecordReader {
 public:
  RecordReader(const std::string& path, Format format) : records_{path, format} {}

  void take(std::uint64_t number, std::string_view line) {
    number_ = number;
    if (!started_ && !start(line)) {
      return;
    }
    if (records_.format == Format::stockholm) {
      take_stockholm(line);
    } else if (line[0] == '#' || line[0] == ';') {
      return;
    } else if (records_.format == Format::psicov) {
      take_psicov(line);
    } else {
      take_fasta(line);
    }
  }

  Records finish() {
    if (records_.rows.empty()) {
      throw InputError(records_.path + ": holds no sequences");
    }
    if (records_.format == Format::stockholm && !ended_) {
      refuse("the file ends without Stockholm's closing '//', so it may be cut short");
    }
    if (const std::string& name = records_.rows[0].name;
        io::lower_case(name).ends_with("consensus")) {
      records_.notify(io::in_quotes(name) + " counts as a sequence like the others");
    }
    if (annotations_ > 0) {
      records_.notify(fmt::format("skipped {} secondary-structure records", annotations_));
    }
    if (odd_signs_ > 0) {
      records_.notify(
          fmt::format("{} digits or signs are read as gaps, as CCMpred does", odd_signs_));
    }
    return std::move(records_);
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const { records_.refuse(number_, reason); }

  /// Finds the format. False for a comment, which doesn't tell.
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
      format = Format::psicov;
    }
    return started_ = !is_comment;
  }

  Record& add(std::string_view name) {
    if (records_.rows.size() == Alignment::kMostSequences) {
      refuse(fmt::format("more sequences than the limit of {}", Alignment::kMostSequences));
    }
    return records_.rows.emplace_back(Record{std::string(name), number_});
  }

  void append(Record& row, std::string_view word) {
    const auto is_usual = [](char letter) { return is_letter(letter) || letter == '-'; };
    for (const char letter : std::ranges::all_of(word, is_usual) ? "" : word) {
      if (is_letter(letter) || kGapSigns.find(letter) != std::string_view::npos) {
        continue;
      }
      if (records_.format != Format::psicov || letter <= ' ' || letter > '~' || letter == '>') {
        refuse(fmt::format("expected letters and gaps, and found byte {:#04x} in {}",
                           static_cast<unsigned char>(letter), io::in_quotes(word)));
      }
      ++odd_signs_;
    }
    row.text += word;
  }

  void take_psicov(std::string_view line) {
    if (line[0] == '>') {
      refuse("a FASTA header, in a file that began as bare sequences (PSICOV)");
    }
    std::string_view rest = line;
    if (io::next_word(rest) != line) {
      refuse(fmt::format(
          "expected one bare sequence (PSICOV), a FASTA header or '# STOCKHOLM 1.0', and found {}; "
          "PHYLIP, SELEX and Clustal are not supported",
          io::in_quotes(line)));
    }
    append(add(""), line);
  }

  void take_fasta(std::string_view line) {
    if (line[0] == '>') {
      line.remove_prefix(1);
      const std::string_view name = io::next_word(line);
      skips_ = is_annotation(name);
      annotations_ += skips_ ? 1 : 0;
      if (!skips_) {
        add(name);
      }
      return;
    }
    if (!skips_ && records_.rows.empty()) {
      refuse("expected a header that starts with '>'");
    }
    while (!skips_ && !line.empty()) {
      append(records_.rows.back(), io::next_word(line));
    }
  }

  /// A long alignment comes in blocks, each with every name.
  void take_stockholm(std::string_view line) {
    if (ended_ && line[0] != '#') {
      refuse("a second alignment begins after '//'; give one in a file");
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
    const auto [known, is_new] = places_.try_emplace(std::string(name), records_.rows.size());
    Record& row = is_new ? add(name) : records_.rows[known->second];
    append(row, piece);
    if (known->second == 0) {
      return;
    }
    if (const Record& first = records_.rows[0]; row.text.size() != first.text.size()) {
      refuse(fmt::format("ragged, or a repeated name: {} has {} columns up to here, and {} has {}",
                         io::in_quotes(name), row.text.size(), io::in_quotes(first.name),
                         first.text.size()));
    }
  }

  Records records_;
  std::uint64_t number_ = 0;
  bool started_ = false;
  bool ended_ = false;
  bool skips_ = false;
  std::uint64_t annotations_ = 0;
  std::uint64_t odd_signs_ = 0;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace

void Records::refuse(std::uint64_t line, const std::string& reason) const {
  throw InputError(fmt::format("{}: line {}: {}", path, line, reason));
}

Records read_records(const std::string& path, Format format) {
  RecordReader reader(path, format);
  io::each_line(path,
                [&](std::uint64_t number, std::string_view line) { reader.take(number, line); });
  return reader.finish();
}

}  // namespace lockstep::potts
