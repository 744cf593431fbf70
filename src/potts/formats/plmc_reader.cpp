/// Reads plmc's binary model.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <utility>

#include "io/files/input_file.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "potts/alignment/records.hpp"
#include "potts/formats/plmc_layout.hpp"
#include "potts/model/blocks.hpp"

namespace lockstep::potts {
namespace {

/// Reads the parts of a file in their order, and skips those that a model does not need.
class PlmcFile {
 public:
  /// Reads up to the alphabet, and checks the file's size.
  explicit PlmcFile(const std::string& path) : path_(path), file_(path) {
    file_.refuse_pipe();
    counts_ = take<PlmcCounts>(1)[0];
    if (counts_.length > Alignment::kMaxColumns || counts_.states > Alphabet::kMaxStates) {
      refuse(fmt::format("has {} columns and {} states, and the limits are {} and {}",
                         counts_.length, counts_.states, Alignment::kMaxColumns,
                         Alphabet::kMaxStates));
    }
    find_precision();
    scalars_ = take_reals(kScalars);
    const std::vector<char> names = take<char>(counts_.states);
    letters_.assign(names.begin(), names.end());
  }

  /// Returns the alphabet, with the amino acids in Lockstep's order if they are in plmc's.
  [[nodiscard]] Alphabet alphabet() const {
    const std::optional<Alphabet> parsed = Alphabet::parse(letters_ + (has_gap() ? "" : "-"));
    if (!parsed) {
      refuse(
          fmt::format("its alphabet {} is not supported: it may have one gap and up to {} distinct "
                      "letters, digits and signs other than >#;,:\"",
                      io::in_quotes(letters_), Alphabet::kMaxStates - 1));
    }
    return parsed == Alphabet::parse(kPlmcAminoAcids) ? Alphabet::protein : *parsed;
  }

  /// Leaves out the settings that no fit can have, such as those of a mean-field model.
  [[nodiscard]] StoredSettings settings() const {
    StoredSettings stored{{"alphabet", to_string(alphabet())},
                          {"ignore-gaps", has_gap() ? "false" : "true"}};
    const auto store = [&](const char* name, double value, io::Range<double> range) {
      if (value >= range.min && value <= range.max) {
        stored[name] = fmt::format("{:.6g}", value);
      }
    };
    store("identity", scalars_[0] < 0 ? 1 : 1.0 - scalars_[0], {0, 1});
    store("field-penalty", scalars_[1], {1e-9, 10});
    store("pair-factor", double{scalars_[2]} / (counts_.length - 1), {0, 1e9});
    store("group-penalty", scalars_[3], {0, 1e9});
    return stored;
  }

  [[nodiscard]] int length() const { return counts_.length; }

  /// Reads the rest into a zero model of this file's length and letters.
  void read_into(SavedModel& saved) {
    Model& model = saved.model;
    const std::vector<std::uint8_t> states = states_of(letters_, model.alphabet);
    const std::size_t own_q = states.size();
    const std::size_t q = state_count(model.alphabet);
    skip_reals(sequences());
    read_focus(saved);
    skip_reals(length() * own_q);
    const std::vector<float> fields = take_parameters(length() * own_q);
    saved.gap_fields.resize(length());
    for (std::size_t k = 0; k < fields.size(); ++k) {
      const auto i = static_cast<int>(k / own_q);
      if (const std::size_t a = states[k % own_q]; a + 1 == q) {
        saved.gap_fields[i] = fields[k];
      } else if (model.contains(i)) {
        model.fields[(i - model.begin) * (q - 1) + a] = fields[k];
      }
    }
    skip_reals((model.pairs_before(length()) + model.pairs_before(model.begin)) * own_q * own_q);
    for (int i = model.begin; i < model.end; ++i) {
      const std::vector<float> blocks = take_parameters((length() - i - 1) * own_q * own_q);
      float* to = model.couplings.data() + model.pair_offset(i, i + 1);
      for (std::size_t row = 0; row < blocks.size() / own_q; ++row) {
        const std::size_t first = (row / own_q * q + states[row % own_q]) * q;
        for (std::size_t b = 0; b < own_q; ++b) {
          to[first + states[b]] = blocks[row * own_q + b];
        }
      }
    }
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(fmt::format("{}: read as plmc's model: {}", path_, reason));
  }

 private:
  static constexpr int kScalars = 5;

  [[nodiscard]] bool has_gap() const { return letters_.find_first_of("-.") != std::string::npos; }
  [[nodiscard]] std::int64_t sequences() const {
    return std::int64_t{counts_.kept} + counts_.rejected;
  }

  /// The size of the file tells the precision of its reals.
  void find_precision() {
    const std::int64_t columns = counts_.length;
    const std::int64_t q = counts_.states;
    const std::int64_t parameters = 2 * columns * q + columns * (columns - 1) * q * q;
    const auto bytes = [&](std::int64_t real) {
      return static_cast<std::uint64_t>(20 + q + 5 * columns +
                                        real * (kScalars + sequences() + parameters));
    };
    // The first version of the format has two counts, and two more integers before each pair.
    const auto first_version =
        static_cast<std::uint64_t>(8 + 5 * columns + 4 * (parameters + columns * (columns - 1)));
    const std::uint64_t size = file_.size(std::max(bytes(sizeof(double)), first_version));
    if (size == first_version && size != bytes(sizeof(float))) {
      refuse("it has plmc's first format (.eij), which is not supported; fit it again");
    }
    if (counts_.kept < 0 || counts_.rejected < 0 ||
        (size != bytes(sizeof(float)) && size != bytes(sizeof(double)))) {
      refuse(fmt::format(
          "{} columns, {} states and {} sequences take {} bytes, and it is {}", columns, q,
          sequences(), bytes(sizeof(float)),
          size < bytes(sizeof(float)) ? fmt::format("cut short at {}", size) : "longer"));
    }
    real_bytes_ = size == bytes(sizeof(float)) ? sizeof(float) : sizeof(double);
  }

  /// Without a focus, plmc repeats its alphabet's first letter, which is normally the gap.
  void read_focus(SavedModel& saved) {
    const std::vector<char> focus = take<char>(length());
    const std::vector<std::int32_t> numbers = take<std::int32_t>(length());
    saved.residues.assign(numbers.begin(), numbers.end());
    saved.focus = states_of({focus.data(), focus.size()}, saved.model.alphabet);
    const int gap = state_count(saved.model.alphabet) - 1;
    if (std::ranges::count(saved.focus, gap) == length() ||
        (!is_letter(letters_[0]) && std::ranges::count(focus, letters_[0]) == length())) {
      saved.focus.clear();
    }
  }

  template <class T>
  std::vector<T> take(std::size_t count) {
    std::vector<T> values(count);
    file_.read_at(offset_, std::as_writable_bytes(std::span(values)));
    offset_ += count * sizeof(T);
    return values;
  }

  void skip_reals(std::uint64_t count) { offset_ += count * real_bytes_; }

  std::vector<float> take_reals(std::size_t count) {
    if (real_bytes_ == sizeof(float)) {
      return take<float>(count);
    }
    std::vector<float> values(count);
    std::ranges::transform(take<double>(count), values.begin(), [](double value) {
      return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : NAN;
    });
    return values;
  }

  std::vector<float> take_parameters(std::size_t count) {
    std::vector<float> values = take_reals(count);
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
      refuse("its fields or couplings hold NaN or infinity");
    }
    return values;
  }

  std::string path_;
  io::InputFile file_;
  std::uint64_t offset_ = 0;
  std::size_t real_bytes_ = sizeof(float);
  PlmcCounts counts_{};
  std::vector<float> scalars_;
  std::string letters_;
};

}  // namespace

bool is_plmc_model(const comm::Communicator& ranks, const std::string& path) {
  const std::string head =
      ranks.ask_root([&] { return io::InputFile(path).head(sizeof(PlmcCounts)); });
  // No text begins with two integers that are this small, even in UTF-16.
  constexpr std::int32_t kMaxLength = 1 << 20;
  constexpr std::int32_t kMaxStates = 255;
  PlmcCounts counts{};
  std::memcpy(&counts, head.data(), head.size());
  return head.size() == sizeof counts && counts.length > 0 && counts.length <= kMaxLength &&
         counts.states > 0 && counts.states <= kMaxStates;
}

StoredSettings read_plmc_settings(const comm::Communicator& ranks, const std::string& path) {
  StoredSettings stored;
  ranks.together([&] { stored = PlmcFile(path).settings(); });
  return stored;
}

SavedModel read_plmc_model(const comm::Context& context, const std::string& path,
                           const std::optional<Alphabet>& order) {
  std::unique_ptr<PlmcFile> file;
  Alphabet alphabet;
  context.ranks().together([&] {
    file = std::make_unique<PlmcFile>(path);
    alphabet = file->alphabet();
  });
  if (order && !std::ranges::is_permutation(letters(*order), letters(alphabet))) {
    file->refuse(fmt::format("it has the states {}, and the alignment has {}", letters(alphabet),
                             letters(*order)));
  }
  SavedModel saved{model_to_read(context, order.value_or(alphabet), file->length(), path)};
  saved.model.settings = file->settings();
  context.ranks().together([&] { file->read_into(saved); });
  return saved;
}

}  // namespace lockstep::potts
