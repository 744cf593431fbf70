/// Reads an alignment: parses the file, resolves its insertions, selects the focus's columns,
/// chooses the alphabet, and applies the gap filters.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "exec/device/machine.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "potts/alignment/records.hpp"

namespace lockstep::potts {
namespace {

/// Returns the path, followed by the flags of the options that are not defaults.
std::string describe_source(std::string path, ReadOptions options) {
  ReadOptions default_options;
  const io::Parameters defaults = parameters_of(default_options);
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

LoadedAlignment load_alignment(const comm::Communicator& ranks, const std::string& path,
                               const ReadOptions& options, double budget_bytes) {
  SequenceRecords records = read_records(ranks, path, options, budget_bytes);
  const std::size_t width = resolve_insertions(records);
  Alignment alignment{.path = path, .reading = options, .source = describe_source(path, options)};
  const std::optional<Pair> residue_range = select_focus_columns(records, options, alignment);
  if (options.column_gaps == 1) {
    require_column_limit(alignment);
  }
  keep_columns(records, alignment.columns);
  alignment.alphabet = choose_alphabet(records, alignment.columns, options.alphabet);
  encode_sequences(records, options.sequence_gaps, alignment);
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
  alignment.file_columns = static_cast<std::int64_t>(width);
  std::vector<std::string> names;
  for (int n = 0; n < std::ssize(records.rows); ++n) {
    if (!std::ranges::binary_search(alignment.dropped, n)) {
      names.push_back(std::move(records.rows[n].name));
    }
  }
  return {std::move(alignment),
          std::move(records.notices),
          std::move(records.warnings),
          static_cast<std::int64_t>(width),
          residue_range,
          std::move(names)};
}

/// Returns this rank's share of its node's free memory, in bytes.
double host_budget_bytes(const comm::Context& context) {
  const auto ranks_on_node = std::max<std::uint64_t>(
      1, std::ranges::count(context.ranks().gather(context.host()), context.host()));
  const std::uint64_t share = exec::free_host_bytes() / ranks_on_node;
  return static_cast<double>(std::min(share, exec::address_space_limit().value_or(share)));
}

}  // namespace

LoadedAlignment read_alignment(const comm::Context& context, const std::string& path,
                               const ReadOptions& options) {
  const exec::TraceRange range("potts.read");
  ReadOptions checked = options;
  const io::Parameters parameters = parameters_of(checked);
  io::validate(parameters);
  if (options.numbering == Numbering::column) {
    io::refuse_unused(parameters, {"first-residue"}, "with --numbering column");
  }
  const double budget_bytes = host_budget_bytes(context);
  LoadedAlignment loaded;
  context.ranks().together(
      [&] { loaded = load_alignment(context.ranks(), path, options, budget_bytes); });
  return loaded;
}

}  // namespace lockstep::potts
