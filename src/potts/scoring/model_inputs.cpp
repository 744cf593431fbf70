/// Finds a model's columns in an alignment, and gives a model its wild type.
#include "potts/scoring/model_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "lockstep/error.hpp"
#include "potts/alignment/validation.hpp"
#include "potts/run/stored_settings.hpp"

namespace lockstep::potts {
namespace {

using ColumnNumbers = std::vector<std::int64_t>;

/// Returns whether some sequence is nearly the model's focus in these columns, counted from 1.
bool shows_focus(const Alignment& alignment, const ColumnNumbers& columns,
                 const SavedModel& saved) {
  constexpr double kMinIdentity = 0.8;
  if (saved.focus.empty() || columns.size() != saved.focus.size() ||
      std::ranges::min(columns) < 1 || std::ranges::max(columns) > alignment.length()) {
    return false;
  }
  const int gap = state_count(alignment.alphabet) - 1;
  const auto residues =
      static_cast<double>(std::ssize(saved.focus) - std::ranges::count(saved.focus, gap));
  for (int n = 0; n < alignment.depth(); ++n) {
    int identical = 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      identical +=
          saved.focus[i] != gap && alignment.sequence(n)[columns[i] - 1] == saved.focus[i] ? 1 : 0;
    }
    if (identical > kMinIdentity * residues) {
      return true;
    }
  }
  return false;
}

/// Returns the columns in which an alignment has the model's residue numbers, or 0 for none.
ColumnNumbers columns_by_residue(const Alignment& alignment, const SavedModel& saved) {
  std::map<std::int64_t, std::int64_t> column_of;
  for (int i = 0; i < alignment.length(); ++i) {
    column_of[alignment.residues[i]] = i + 1;
  }
  column_of.erase(Alignment::kNoResidue);
  ColumnNumbers columns(saved.residues.size());
  std::ranges::transform(saved.residues, columns.begin(),
                         [&](std::int64_t number) { return column_of[number]; });
  return columns;
}

/// The layouts that a wider alignment may have: the model's alignment, a row that counts the
/// model's residues, and a row in which those numbers are the columns, as plmc's are.
ColumnNumbers find_model_columns(const Alignment& alignment, const SavedModel& saved) {
  for (const ColumnNumbers& columns :
       {saved.columns, columns_by_residue(alignment, saved), saved.residues}) {
    if (shows_focus(alignment, columns, saved)) {
      return columns;
    }
  }
  if (alignment.length() == saved.file_columns && std::ssize(saved.columns) == saved.model.length &&
      std::ranges::min(saved.columns) > 0 &&
      std::ranges::max(saved.columns) <= alignment.length()) {
    return saved.columns;
  }
  throw InputError(
      fmt::format("{}: its sequences have {} columns, and the model has {}; align them to the "
                  "model's columns, or as the model's own alignment is",
                  alignment.path, alignment.length(), saved.model.length));
}

LoadedAlignment read_with_notices(const comm::Context& context, const std::string& path,
                                  const ReadOptions& options, const io::Log& log) {
  LoadedAlignment loaded = read_alignment(context, path, options);
  for (const std::string& notice : loaded.notices) {
    log.note(notice);
  }
  log.warn(loaded.warnings);
  return loaded;
}

void select_columns(const ColumnNumbers& columns, Alignment& alignment) {
  std::vector<std::uint8_t> states;
  states.reserve(columns.size() * alignment.depth());
  for (int n = 0; n < alignment.depth(); ++n) {
    for (const std::int64_t column : columns) {
      states.push_back(alignment.sequence(n)[column - 1]);
    }
  }
  const int focus = alignment.focus;
  alignment =
      Alignment::of(alignment.alphabet, static_cast<int>(columns.size()), std::move(states));
  alignment.focus = focus;
}

/// Replaces the focus of a model that has one, and keeps the model's numbers.
void replace_focus(const comm::Context& context, const ModelSource& source, SavedModel& saved,
                   const io::Log& log) {
  Alignment alignment =
      read_in_model_columns(context, source.wild_type, Format::automatic, saved, log).alignment;
  if (!source.focus.empty()) {
    alignment.focus = read_alignment(context, source.wild_type,
                                     {.alphabet = saved.model.alphabet, .focus = source.focus})
                          .alignment.focus;
  }
  const std::span<const std::uint8_t> focus = alignment.sequence(alignment.focus);
  saved.focus.assign(focus.begin(), focus.end());
}

/// Reads the alignment of a model without a focus as its fit did, if the model's file says how. If
/// that leaves too few columns, the file's own may be the model's.
void adopt_focus(const comm::Context& context, const ModelSource& source, SavedModel& saved,
                 const io::Log& log) {
  ReadOptions options{.alphabet = saved.model.alphabet, .focus = source.focus};
  inherit_stored(saved.model.settings, model_parameters(options), source.path, log);
  const Alignment alignment = read_with_notices(context, source.wild_type, options, log).alignment;
  if (alignment.length() != saved.model.length && alignment.file_columns == saved.model.length) {
    replace_focus(context, source, saved, log);
    return;
  }
  if (alignment.length() != saved.model.length) {
    throw InputError(
        fmt::format("{}: has {} columns, and the model has {}; give the alignment that was fitted, "
                    "with its --focus",
                    source.wild_type, alignment.length(), saved.model.length));
  }
  require_residue_numbers(alignment);
  std::vector<float> gap_fields = std::move(saved.gap_fields);
  saved = SavedModel::of(std::move(saved.model), alignment);
  saved.gap_fields = std::move(gap_fields);
}

}  // namespace

SavedModel open_model(const comm::Context& context, const ModelSource& source, const io::Log& log) {
  if (source.wild_type.empty() && !source.focus.empty()) {
    throw InputError("--focus has no effect without --wild-type");
  }
  SavedModel saved = load_model(context, source.path, source.alphabet);
  if (!source.wild_type.empty()) {
    (saved.focus.empty() ? adopt_focus : replace_focus)(context, source, saved, log);
  }
  return saved;
}

LoadedAlignment read_in_model_columns(const comm::Context& context, const std::string& path,
                                      Format format, const SavedModel& saved, const io::Log& log) {
  LoadedAlignment loaded =
      read_with_notices(context, path, {.format = format, .alphabet = saved.model.alphabet}, log);
  if (const int width = loaded.alignment.length(); width != saved.model.length) {
    select_columns(find_model_columns(loaded.alignment, saved), loaded.alignment);
    log.note(
        fmt::format("{}: the model has {} of its {} columns", path, saved.model.length, width));
  }
  return loaded;
}

}  // namespace lockstep::potts
