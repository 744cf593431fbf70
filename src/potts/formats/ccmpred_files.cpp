/// CCMpred's text formats: the .mat of contact scores, and the .raw of fields and couplings.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "io/parallel/raw_file.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/potts/model.hpp"
#include "potts/formats/ccmpred_metadata.hpp"
#include "potts/formats/csv.hpp"
#include "potts/formats/model_files.hpp"
#include "potts/model/blocks.hpp"

namespace lockstep::potts {
namespace {

/// Appends each value as printf's "%.20e\t" would, and then a line end.
template <class T>
void append_row(std::string& text, std::span<const T> values) {
  constexpr int kDigits = 20;
  std::array<char, 32> digits{};
  for (const double value : values) {
    char* end =
        std::to_chars(digits.begin(), digits.end(), value, std::chars_format::scientific, kDigits)
            .ptr;
    *end++ = '\t';
    text.append(digits.begin(), end);
  }
  text += '\n';
}

/// Formats the items from `begin` to `end` on all threads, and writes them in order.
void put_items(const exec::Device& device, int begin, int end, const io::Put& put,
               const std::function<void(std::string&, int)>& append) {
  constexpr int kPiece = 256;
  std::vector<std::string> texts(kPiece);
  for (int first = begin; first < end; first += kPiece) {
    const int count = std::min(kPiece, end - first);
    exec::parallel_for(device, count, [&](std::int64_t k, std::int64_t last) {
      for (; k < last; ++k) {
        texts[k].clear();
        append(texts[k], first + static_cast<int>(k));
      }
    });
    std::for_each_n(texts.begin(), count, put);
  }
}

/// Parses a .raw, one line at a time. Every rank checks all the lines, and keeps its own columns'
/// numbers.
class RawReader {
 public:
  RawReader(std::string path, Model& model)
      : path_(std::move(path)), model_(&model), q_(state_count(model.alphabet)) {}

  void take(std::uint64_t number, std::string_view line) {
    line_number_ = number;
    constexpr std::size_t kFullWidth = 26;
    const std::size_t first = line.find_first_of(" \t");
    ends_short_ = line[0] != '#' && first != std::string_view::npos && first >= kFullWidth &&
                  line.size() - line.find_last_of(" \t") <= kFullWidth;
    if (line.starts_with("#>")) {  // This line is CCMpred's metadata.
      return;
    }
    if (column_ < model_->length) {
      take_row(line, q_ - 1,
               model_->contains(column_)
                   ? &model_->fields[std::size_t(column_ - model_->begin) * (q_ - 1)]
                   : nullptr);
      ++column_;
    } else if (j_ >= model_->length) {
      refuse("the end of the file", "more");
    } else if (row_ < 0) {
      take_heading(line);
    } else {
      take_row(line, q_,
               model_->contains(i_)
                   ? &model_->couplings[model_->pair_offset(i_, j_) + std::int64_t{row_} * q_]
                   : nullptr);
      if (++row_ == q_) {
        row_ = -1;
        j_ = j_ + 1 < model_->length ? j_ + 1 : ++i_ + 1;
      }
    }
  }

  void finish(bool has_line_end) const {
    if (column_ < model_->length || j_ < model_->length) {
      throw InputError(fmt::format("{}: ends after line {}, too early for a model of {} columns",
                                   path_, line_number_, model_->length));
    }
    // A number that is cut before its exponent is still a number.
    if (!has_line_end && ends_short_) {
      throw InputError(
          fmt::format("{}: line {}: the last number is cut short", path_, line_number_));
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& expected, std::string_view found) const {
    throw InputError(
        fmt::format("{}: line {}: for {} columns of {} states, expected {}, and found {}", path_,
                    line_number_, model_->length, q_, expected, found));
  }

  void take_heading(std::string_view line) {
    std::string_view rest = line.substr(1);
    if (line[0] != '#' || io::parse_whole(io::next_word(rest)) != std::uint64_t(i_) ||
        io::parse_whole(io::next_word(rest)) != std::uint64_t(j_) || !rest.empty()) {
      refuse(fmt::format("'# {} {}'", i_, j_), io::in_quotes(line));
    }
    row_ = 0;
  }

  void take_row(std::string_view line, int count, float* values) const {
    std::string_view rest = line;
    int found = 0;
    while (line[0] != '#' && !io::next_word(rest).empty()) {
      ++found;
    }
    if (found != count) {
      refuse(fmt::format("{} numbers", count),
             found > 0 ? std::to_string(found) : io::in_quotes(line));
    }
    for (int k = 0; k < count; ++k) {
      const std::string_view word = io::next_word(line);
      const std::optional<double> value = io::parse_real(word);
      if (!value || !(std::abs(*value) <= std::numeric_limits<float>::max())) {
        refuse("a finite number", io::in_quotes(word));
      }
      if (values != nullptr) {
        values[k] = static_cast<float>(*value);
      }
    }
  }

  std::string path_;
  Model* model_;
  int q_;
  std::uint64_t line_number_ = 0;
  bool ends_short_ = false;  ///< Whether a row of CCMpred's long numbers ends in a shorter one.
  int column_ = 0;
  int i_ = 0;
  int j_ = 1;
  int row_ = -1;  ///< The row within J_ij, or -1 before the pair's heading.
};

/// The numbers of rows and of values in each, among the fields with which a .raw begins.
struct RawShape {
  int length = 0;
  std::uint64_t fields = 0;
};

RawShape find_raw_shape(const std::string& path) {
  constexpr std::size_t kPieceBytes = 1 << 16;
  RawShape shape;
  io::TextFile file(path);
  for (std::string_view text; !(text = file.next(kPieceBytes).text).empty();) {
    for (std::string_view line; !(line = io::trimmed(io::next_line(text))).empty();) {
      if (line[0] == '#' && shape.length > 0) {
        return shape;
      }
      for (std::string_view word; shape.length == 0 && !(word = io::next_word(line)).empty();) {
        if (!io::parse_real(word) || ++shape.fields >= Alphabet::kMaxStates) {
          throw InputError(
              path +
              ": is no model: expected plmc's binary model, Lockstep's HDF5 or CCMpred's .raw");
        }
      }
      if (++shape.length > Alignment::kMaxColumns) {
        throw InputError(fmt::format("{}: has more rows of fields than the limit of {}", path,
                                     Alignment::kMaxColumns));
      }
    }
  }
  if (shape.length != 1) {
    throw InputError(path + ": is no model, or is cut short: it holds no couplings");
  }
  return shape;
}

}  // namespace

void write_scores(const comm::Context& context, const Scores& scores, const std::string& path) {
  const std::size_t length = scores.length;
  const bool has_commas = separator_for(path) == ',';
  io::write_in_turns(context.ranks(), path, [&](const io::Put& put) {
    put_items(context.device(), 0, context.ranks().is_root() ? scores.length : 0, put,
              [&](std::string& text, int i) {
                append_row(text, std::span(scores.values).subspan(i * length, length));
                if (has_commas) {
                  text.erase(text.size() - 2, 1);
                  std::ranges::replace(text, '\t', ',');
                }
              });
  });
}

void write_raw(const comm::Context& context, const Model& model, const std::string& path) {
  const std::size_t q = state_count(model.alphabet);
  // CCMpred writes the fields with six digits, but a float needs nine to be read back exactly.
  std::string own;
  for (std::size_t k = 0; k < model.fields.size(); ++k) {
    own += fmt::format("{:.9g}\t{}", model.fields[k], (k + 1) % (q - 1) == 0 ? "\n" : "");
  }
  const std::vector<std::string> fields = context.ranks().gather(own);
  io::write_in_turns(context.ranks(), path, [&](const io::Put& put) {
    if (context.ranks().is_root()) {
      std::ranges::for_each(fields, put);
    }
    for (int i = model.begin; i < model.end; ++i) {
      put_items(context.device(), i + 1, model.length, put, [&](std::string& text, int j) {
        text += fmt::format("# {} {}\n", i, j);
        for (std::size_t a = 0; a < q; ++a) {
          append_row(text, std::span(model.couplings).subspan(model.pair_offset(i, j) + a * q, q));
        }
      });
    }
    if (context.ranks().rank() + 1 == context.ranks().size()) {
      put(metadata_line(model.settings));
    }
  });
}

Model read_raw(const comm::Context& context, const std::string& path, Alphabet alphabet,
               int length) {
  Model model = model_to_read(context, alphabet, length, path);
  context.ranks().together([&] {
    RawReader reader(path, model);
    reader.finish(io::each_line(
        path, [&](std::uint64_t number, std::string_view line) { reader.take(number, line); }));
  });
  return model;
}

Model read_raw(const comm::Context& context, const std::string& path,
               const std::optional<Alphabet>& asked) {
  RawShape shape;
  context.ranks().together([&] { shape = find_raw_shape(path); });
  const StoredSettings settings = read_metadata(context.ranks(), path);
  const Alphabet alphabet = alphabet_of_model(path, shape.fields + 1, settings, asked);
  Model model = read_raw(context, path, alphabet, shape.length);
  model.settings = settings;
  return model;
}

}  // namespace lockstep::potts
