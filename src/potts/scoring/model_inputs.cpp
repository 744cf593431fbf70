/// Finds a model's columns in an alignment, and gives a model its wild type.
#include "potts/scoring/model_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "lockstep/error.hpp"
#include "potts/alignment/validation.hpp"
#include "potts/run/stored_settings.hpp"

namespace lockstep::potts {
namespace {

using ColumnNumbers = std::vector<std::int64_t>;

/// Returns the largest share of the focus's residues that any sequence has in these columns, which
/// are counted from 1. Returns -1 if they are not the alignment's.
double focus_identity(const Alignment& alignment, const ColumnNumbers& columns,
                      const SavedModel& saved) {
  if (std::ssize(columns) != saved.model.length || std::ranges::min(columns) < 1 ||
      std::ranges::max(columns) > alignment.length()) {
    return -1;
  }
  const int gap = state_count(alignment.alphabet) - 1;
  int most = 0;
  for (int n = 0; n < alignment.depth(); ++n) {
    int identical = 0;
    for (std::size_t i = 0; i < saved.focus.size(); ++i) {
      identical +=
          saved.focus[i] != gap && alignment.sequence(n)[columns[i] - 1] == saved.focus[i] ? 1 : 0;
    }
    most = std::max(most, identical);
  }
  return most / std::max(1.0, static_cast<double>(std::ssize(saved.focus) -
                                                  std::ranges::count(saved.focus, gap)));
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

/// A wider alignment may be laid out as the model's own, or its first row may count the model's
/// residues, or those numbers may be its columns, as in plmc. The focus sequence tells which.
ColumnNumbers find_model_columns(const Alignment& alignment, const SavedModel& saved) {
  constexpr double kMinIdentity = 0.8;
  const std::array layouts{saved.columns, columns_by_residue(alignment, saved), saved.residues};
  std::array<double, 3> identities{};
  std::ranges::transform(layouts, identities.begin(), [&](const ColumnNumbers& columns) {
    return focus_identity(alignment, columns, saved);
  });
  const auto best = std::ranges::max_element(identities) - identities.begin();
  if (identities[best] >= kMinIdentity) {
    return layouts[best];
  }
  if (alignment.length() == saved.file_columns && identities[0] >= 0) {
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
  Alignment alignment = read_in_model_columns(context, source.wild_type, {}, saved, log).alignment;
  if (!source.focus.empty()) {
    alignment.focus = read_alignment(context, source.wild_type,
                                     {.alphabet = saved.model.alphabet, .focus = source.focus})
                          .alignment.focus;
  }
  const std::span<const std::uint8_t> focus = alignment.sequence(alignment.focus);
  saved.focus.assign(focus.begin(), focus.end());
}

/// Gives a model without a focus that of an alignment, with its numbers. Unless it is just that
/// sequence, the alignment is read as the fit read it, if the model's file says how.
void adopt_focus(const comm::Context& context, const ModelSource& source, SavedModel& saved,
                 const io::Log& log) {
  ReadOptions options{.alphabet = saved.model.alphabet, .focus = source.focus};
  StoredSettings stored = saved.model.settings;
  if (const Alignment whole = read_alignment(context, source.wild_type, options).alignment;
      whole.depth() == 1 && whole.length() == saved.model.length) {
    std::erase_if(stored, [](const auto& entry) {
      return entry.first != "first-residue" && entry.first != "numbering";
    });
  }
  inherit_stored(stored, model_parameters(options), source.path, log);
  const Alignment alignment = read_with_notices(context, source.wild_type, options, log).alignment;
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
                                      ReadOptions options, const SavedModel& saved,
                                      const io::Log& log) {
  options.alphabet = saved.model.alphabet;
  options.numbering = Numbering::column;
  LoadedAlignment loaded = read_with_notices(context, path, options, log);
  if (const int width = loaded.alignment.length(); width != saved.model.length) {
    options.numbering = Numbering::residue;
    select_columns(find_model_columns(read_alignment(context, path, options).alignment, saved),
                   loaded.alignment);
    log.note(
        fmt::format("{}: the model has {} of its {} columns", path, saved.model.length, width));
  }
  return loaded;
}

}  // namespace lockstep::potts
