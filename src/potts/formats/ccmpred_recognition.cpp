/// Recognises CCMpred's .mat and .raw files, which a fit replaces without asking, as CCMpred does.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/potts/model.hpp"

namespace lockstep::potts {
namespace {

/// A file's lines exactly as stored, with their closing tabs. `io::TextFile` would decode a gzipped
/// or UTF-16 copy, which CCMpred did not write and a fit must not replace.
class PlainLines {
 public:
  explicit PlainLines(const std::string& path) : file_(path) {}

  /// Moves to the next line. Returns false at the end of the file, and at a line too long to be
  /// CCMpred's.
  bool next() { return static_cast<bool>(file_.getline(buffer_.data(), std::ssize(buffer_))); }
  [[nodiscard]] bool has_ended() const { return file_.eof(); }
  [[nodiscard]] std::string_view line() const { return buffer_.data(); }

  /// Returns the line's numbers if each is followed by a tab, and otherwise none.
  [[nodiscard]] std::vector<double> numbers() const {
    std::vector<double> found;
    for (std::string_view rest = line(); !rest.empty();) {
      const std::size_t tab = rest.find('\t');
      const std::optional<double> number = io::parse_real(rest.substr(0, tab));
      if (!number || tab == std::string_view::npos) {
        return {};
      }
      found.push_back(*number);
      rest.remove_prefix(tab + 1);
    }
    return found;
  }

 private:
  std::ifstream file_;
  std::vector<char> buffer_ = std::vector<char>(io::TextFile::kMaxLineLength);
};

/// Returns whether nothing but the line of metadata is left. `has_line` says whether there is a
/// current line.
bool is_at_close(PlainLines& lines, bool has_line) {
  return (!has_line || (lines.line().starts_with("#>META>") && !lines.next())) && lines.has_ended();
}

/// Returns whether the lines hold a square matrix with a zero diagonal.
bool is_score_matrix(PlainLines& lines) {
  const std::size_t length = lines.numbers().size();
  bool has_line = true;
  for (std::size_t i = 0; i < length; ++i, has_line = lines.next()) {
    const std::vector<double> row = has_line ? lines.numbers() : std::vector<double>();
    if (row.size() != length || row[i] != 0) {
      return false;
    }
  }
  return length > 0 && is_at_close(lines, has_line);
}

/// Returns whether the lines hold rows of fields and then the first pair's couplings. The rest of
/// the file may be gigabytes long, and is not read.
bool is_raw_model(PlainLines& lines) {
  const auto fields = static_cast<int>(lines.numbers().size());
  const bool is_usual =
      fields + 1 == state_count(Alphabet::protein) || fields + 1 == state_count(Alphabet::rna);
  if (fields == 0) {
    return false;
  }
  int columns = 0;
  bool has_line = true;
  for (; has_line && std::ssize(lines.numbers()) == fields; has_line = lines.next()) {
    ++columns;
  }
  if (columns == 1) {
    return is_usual && is_at_close(lines, has_line);
  }
  return has_line && lines.line() == "# 0 1" && lines.next() &&
         std::ssize(lines.numbers()) == fields + 1;
}

/// Returns whether a file is empty or passes `test`, which starts at the first line.
bool is_empty_or(const comm::Communicator& ranks, const std::string& path,
                 const std::function<bool(PlainLines&)>& test) {
  bool passes = false;
  if (std::error_code missing; ranks.is_root() && std::filesystem::is_regular_file(path, missing)) {
    PlainLines lines(path);
    passes = std::filesystem::file_size(path, missing) == 0 || (lines.next() && test(lines));
  }
  return ranks.any(passes);
}

}  // namespace

bool holds_scores(const comm::Communicator& ranks, const std::string& path) {
  return is_empty_or(ranks, path, is_score_matrix);
}

bool holds_raw(const comm::Communicator& ranks, const std::string& path) {
  return is_empty_or(ranks, path, is_raw_model);
}

}  // namespace lockstep::potts
