/// Writes and reads the attributes and arrays of a fit's HDF5 files.
#include "potts/formats/hdf5_files.hpp"

#include <fmt/format.h>

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "io/files/input_file.hpp"
#include "lockstep/error.hpp"
#include "potts/alignment/records.hpp"
#include "potts/formats/arrays.hpp"

namespace lockstep::potts {
namespace {

/// Returns a block that is the whole array on the root, and empty on the other ranks.
reduce::Block on_root(const comm::Communicator& ranks, const std::vector<std::uint64_t>& shape) {
  const std::vector<std::uint64_t> zeros(shape.size());
  return {shape, zeros, ranks.is_root() ? shape : zeros};
}

/// Describes everything about an alignment that the objective depends on.
std::string fingerprint(const Alignment& alignment) {
  return fmt::format("{} sequences of {} columns with {} states, and digest {}", alignment.depth(),
                     alignment.length(), state_count(alignment.alphabet), alignment.digest().hex());
}

std::vector<std::uint64_t> field_shape(const io::RunFileReader& file) {
  if (!file.has_array("couplings")) {
    throw InputError(file.path() + ": holds a fit that is under way, and no model yet; resume it");
  }
  std::vector<std::uint64_t> shape = file.shape("fields");
  if (shape.size() != 2) {
    throw DamagedFile(file.path() + ": damaged: fields has the wrong shape");
  }
  return shape;
}

}  // namespace

bool is_hdf5(const comm::Communicator& ranks, const std::string& path) {
  return io::looks_like_hdf5(
      ranks.ask_root([&] { return io::InputFile(path).head(io::kHdf5Signature.size()); }));
}

void write_progress(io::RunFileWriter& file, const Alignment& alignment, const FitResult& result) {
  FitSettings settings = result.settings;
  ReadOptions reading = alignment.reading;
  file.set(io::joined(parameters_of(settings), parameters_of(reading)));
  file.set("alignment", fingerprint(alignment));
  file.set("source", alignment.source);
  file.set("neff", result.neff);
  file.write("objective", result.objectives);
}

void write_results(const comm::Communicator& ranks, io::RunFileWriter& file,
                   const Alignment& alignment, const FitResult& result) {
  const std::uint64_t length = alignment.length();
  const reduce::Block line = on_root(ranks, {length});
  const reduce::Block square = on_root(ranks, {length, length});
  result.model.write(file);
  file.write("scores", square, std::span(result.scores.values).first(square.size()));
  file.write_integers("columns", line, std::span(alignment.columns).first(line.size()));
  file.write_integers("residues", line, std::span(alignment.residues).first(line.size()));
  file.set("file_columns", static_cast<std::uint64_t>(alignment.file_columns));
  file.set("focus", alignment.text(alignment.focus));
  file.set("numbering", to_string(alignment.numbering));
  file.set("digest", result.digest.hex());
}

void write_status(io::RunFileWriter& file, const optimize::Status& status) {
  file.set("status/stop", to_string(status.stop));
  file.set("status/gradient_norm", status.gradient_norm);
  file.set("status/evaluations", status.evaluations);
  file.set("status/restarts", status.restarts);
}

bool has_status(const io::RunFileReader& file) { return file.has("status/stop"); }

optimize::Status read_status(const io::RunFileReader& file, const std::vector<double>& objectives) {
  using enum optimize::Stop;
  const std::string name = io::to_text(file.get("status/stop"));
  for (const optimize::Stop stop : {gradient, decrease, iterations, line_search, stalled}) {
    if (to_string(stop) == name && !objectives.empty()) {
      return {.stop = stop,
              .value = objectives.back(),
              .gradient_norm = read_real(file, "status/gradient_norm"),
              .iterations = objectives.size() - 1,
              .evaluations = file.whole("status/evaluations"),
              .restarts = file.whole("status/restarts")};
    }
  }
  throw DamagedFile(file.path() + ": damaged: it doesn't say how the fit ended");
}

Model read_model(const comm::Context& context, const io::RunFileReader& file, Alphabet alphabet,
                 int length) {
  const std::vector<std::uint64_t> shape = field_shape(file);
  if (std::cmp_not_equal(shape[0], length) ||
      std::cmp_not_equal(shape[1] + 1, state_count(alphabet))) {
    throw InputError(
        fmt::format("{}: holds a model of {} columns of {} states, and the alignment has {} of {}",
                    file.path(), shape[0], shape[1] + 1, length, state_count(alphabet)));
  }
  return Model::read(context, file, alphabet, length);
}

SavedModel read_saved_model(const comm::Context& context, const io::RunFileReader& file) {
  const std::vector<std::uint64_t> shape = field_shape(file);
  const std::optional<Alphabet> alphabet = Alphabet::parse(io::to_text(file.get("states")));
  const std::string focus = io::to_text(file.get("focus"));
  if (!alphabet || shape[0] == 0 || shape[0] > Alignment::kMaxColumns || focus.size() != shape[0]) {
    throw DamagedFile(file.path() + ": damaged: its states and its focus do not fit its fields");
  }
  SavedModel saved{read_model(context, file, *alphabet, static_cast<int>(shape[0]))};
  saved.focus = states_of(focus, *alphabet);
  // Only the root reads these arrays, so a sum gives them to all ranks.
  const auto read_numbers = [&](const std::string& name) {
    const std::vector<std::int64_t> own =
        file.read_integers(name, on_root(context.ranks(), {shape[0]}));
    std::vector<std::uint64_t> words(own.begin(), own.end());
    words.resize(shape[0]);
    context.ranks().sum(words);
    return std::vector<std::int64_t>(words.begin(), words.end());
  };
  saved.residues = read_numbers("residues");
  saved.columns = read_numbers("columns");
  saved.file_columns =
      file.has("file_columns") ? static_cast<std::int64_t>(file.whole("file_columns")) : 0;
  for (const std::string name : {"ignore-gaps", "focus"}) {
    if (file.has("parameters/" + name)) {
      saved.model.settings[name] = io::to_text(file.get("parameters/" + name));
    }
  }
  return saved;
}

void write_model(const comm::Context& context, const Alignment& alignment, const FitResult& result,
                 const std::string& path, const io::WriteState& more) {
  io::RunFileWriter file(context, path, kPottsApplication);
  write_progress(file, alignment, result);
  write_results(context.ranks(), file, alignment, result);
  if (more) {
    more(file);
  }
  file.commit();
}

void write_contact_map(const comm::Communicator& ranks, io::RunFileWriter& file,
                       const ContactMap& map) {
  for (const auto& [name, pairs] : {std::pair{"known_contacts", &map.known},
                                    {"true_contacts", &map.true_predictions},
                                    {"false_contacts", &map.false_predictions}}) {
    const std::vector<std::int64_t> numbers = flattened(*pairs);
    const reduce::Block block = on_root(ranks, {pairs->size(), 2});
    file.write_integers(name, block, std::span(numbers).first(block.size()));
  }
}

void require_same_alignment(const io::RunFileReader& file, const Alignment& alignment) {
  const std::string stored = io::to_text(file.get("alignment"));
  if (const std::string given = fingerprint(alignment); stored != given) {
    throw InputError(fmt::format(
        "{}: cannot resume with a changed alignment: it had {}, from '{}', and now has {}",
        file.path(), stored, io::to_text(file.get("source")), given));
  }
}

double read_real(const io::RunFileReader& file, const std::string& name) {
  const io::Value value = file.get(name);
  if (const double* number = std::get_if<double>(&value)) {
    return *number;
  }
  throw DamagedFile(fmt::format("{}: damaged: attribute {} is not a number", file.path(), name));
}

}  // namespace lockstep::potts
