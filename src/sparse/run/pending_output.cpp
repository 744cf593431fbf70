/// Checks, names, claims and writes a task's output.
#include "sparse/run/pending_output.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <utility>

#include "lockstep/error.hpp"

namespace lockstep::sparse {

PendingOutput::PendingOutput(const comm::Context& context, Output output,
                             const std::vector<std::string>& inputs, const io::Log& log,
                             io::Observer observer)
    : output_(std::move(output)), log_(log), observer_(std::move(observer)) {
  if (output_.path.empty()) {
    if (output_.format || output_.overwrite) {
      throw InputError(fmt::format("--{} has no effect without --output",
                                   output_.format ? "format" : "overwrite"));
    }
    return;
  }
  io::check_apart(context.ranks(), inputs, {output_.path});
  output_.format = output_.format ? output_.format : format_of_name(output_.path);
  if (!output_.format) {
    throw InputError(output_.path +
                     ": the name doesn't tell the format; end it in .mtx, .tsv, .csv or .h5, or "
                     "give --format");
  }
  claim_.emplace(context.ranks(), output_.path, output_.overwrite, log);
}

void PendingOutput::take_ids(const std::string& path, const FileInfo& info) {
  if (output_.format == Format::matrix_market && !info.is_first_id_known) {
    throw InputError(fmt::format(
        "{}: has no id 0, so its ids may count from 0 or from 1, and that decides their rows in "
        "{}; give --first-id 1 to keep them as they are, or --first-id 0 to add 1 to each",
        path, output_.path));
  }
  options_.first_id = info.first_id;
  options_.names = info.names;
  options_.is_edge_list = info.is_edge_list;
}

void PendingOutput::write(const Matrix& values, Content content,
                          std::vector<std::uint64_t> profile) {
  if (is_wanted()) {
    options_.format = output_.format;
    options_.content = content;
    options_.profile = std::move(profile);
    sparse::write(values, output_.path, options_, observer_);
  }
}

void PendingOutput::write_vertices(const Vector& values, const std::string& quantity) {
  options_.quantity = quantity;
  write(values.row(), Content::vertex_values);
}

PendingOutput PendingOutput::with_free_name(const comm::Context& context, const std::string& stem,
                                            const Output& output, const io::Log& log,
                                            const io::Observer& observer) {
  if (output.overwrite) {
    throw InputError("--overwrite has no effect without --output");
  }
  constexpr std::array kEndings{"mtx", "tsv", "h5", "csv"};
  const char* ending = kEndings.at(static_cast<int>(output.format.value_or(Format::matrix_market)));
  const auto is_taken = [&](const std::string& name) {
    std::error_code unreadable;
    return context.ranks().any(context.ranks().is_root() &&
                               (exists(std::filesystem::symlink_status(name, unreadable)) ||
                                std::filesystem::exists(name + ".lock", unreadable)));
  };
  for (int copy = 1;; ++copy) {
    const std::string name =
        fmt::format("{}{}.{}", stem, copy > 1 ? fmt::format("-{}", copy) : "", ending);
    try {
      if (!is_taken(name)) {
        return {context, {name}, {}, log, observer};
      }
    } catch (const InputError&) {
      if (!is_taken(name)) {  // Otherwise another job has just taken the name.
        throw;
      }
    }
  }
}

}  // namespace lockstep::sparse
