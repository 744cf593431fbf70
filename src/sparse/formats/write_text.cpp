/// Writes Matrix Market, TSV and CSV. The threads of each rank format that rank's lines.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "io/files/progress_meter.hpp"
#include "io/parallel/raw_file.hpp"
#include "lockstep/exec/openmp.hpp"
#include "sparse/formats/matrix_market.hpp"
#include "sparse/formats/parse/cells.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/writers.hpp"
#include "sparse/matrix/cast.hpp"

namespace lockstep::sparse {
namespace {

std::string in_double_quotes(const std::string& name) {
  std::string quoted = "\"";
  for (const char letter : name) {
    quoted.append(letter == '"' ? 2 : 1, letter);
  }
  return quoted + '"';
}

/// Each name as a field that reads back as that name. Among numbers a word is quoted, so that the
/// reader doesn't take it for a mistake.
std::vector<std::string> name_fields(const std::vector<std::string>& names) {
  const bool has_numbers = std::ranges::any_of(names, is_number);
  std::vector<std::string> fields;
  for (const std::string& name : names) {
    const bool needs_no_quotes =
        name.find_first_of("\"\t,;|") == std::string::npos &&
        std::string_view("#%{( ").find(name.front()) == std::string_view::npos &&
        name.back() != ' ' && !is_missing(name) && (!has_numbers || is_digits(name));
    fields.push_back(needs_no_quotes ? name : in_double_quotes(name));
  }
  return fields;
}

std::string csv_titles(Content content) {
  constexpr std::array kTitles{"row,column,value\n", "source,target\n", "source,target,value\n",
                               "vertex,value\n"};
  return kTitles.at(static_cast<int>(content));
}

std::string matrix_market_header(const Matrix& matrix, const WriteOptions& options) {
  const Content content = options.content;
  std::string comments;
  for (std::size_t i = 0; options.names && i < options.names->size(); ++i) {
    comments +=
        fmt::format("{}{} {}\n", kNameComment, i + 1, in_double_quotes((*options.names)[i]));
  }
  const char* field = is_real(matrix.type()) ? "real" : "integer";
  const bool is_symmetric = content == Content::edges || content == Content::edge_values;
  const Shape shape =
      content == Content::vertex_values ? Shape{matrix.shape().columns, 1} : matrix.shape();
  return fmt::format("%%MatrixMarket matrix coordinate {} {}\n{}{} {} {}\n",
                     content == Content::edges ? "pattern" : field,
                     is_symmetric ? "symmetric" : "general", comments, shape.rows, shape.columns,
                     matrix.entry_count());
}

/// Writes the shortest text that reads back as the same double, even if the value is a float.
char* put_value(char* at, Word bits, Type type) {
  if (!is_real(type)) {
    return fmt::format_to(at, FMT_COMPILE("{}"), value_as<std::int64_t>(bits, type));
  }
  const auto value = value_as<double>(bits, type);
  return fmt::format_to(at, FMT_COMPILE("{}"), std::isnan(value) ? std::abs(value) : value);
}

/// Writes ids, each with the separator after it.
class IdWriter {
 public:
  explicit IdWriter(const WriteOptions& options) : first_id_(options.first_id) {
    if (options.format == Format::matrix_market) {
      first_id_ = 1;
      separator_ = ' ';
      return;
    }
    separator_ = options.format == Format::csv ? ',' : '\t';
    if (options.names) {
      names_ = name_fields(*options.names);
    }
  }

  /// The bytes that names add to the lines from `begin` to `end`.
  [[nodiscard]] Index name_bytes(const exec::HostWords& ids, Index begin, Index end) const {
    Index bytes = 0;
    for (Index p = begin; !names_.empty() && p < end; ++p) {
      bytes += names_[ids[p]].size();
    }
    return bytes;
  }

  char* put(char* at, Index index) const {
    at = names_.empty() ? fmt::format_to(at, FMT_COMPILE("{}"), index + first_id_)
                        : std::ranges::copy(names_[index], at).out;
    *at = separator_;
    return at + 1;
  }

 private:
  Index first_id_;
  char separator_ = ' ';
  std::vector<std::string> names_;
};

/// Formats this rank's lines, in pieces that each come from one thread.
std::vector<std::string> format_local_lines(const Matrix& matrix, const Coo& entries,
                                            const WriteOptions& options, io::ProgressMeter meter) {
  constexpr Index kLinesPerThread = 1 << 16;
  constexpr std::size_t kMaxLineBytes = 80;
  const IdWriter writer(options);
  const exec::Device& device = matrix.context().device();
  std::vector<std::string> pieces(exec::ceil_div<Index>(entries.size(), kLinesPerThread));
  std::vector<std::string> buffers(device.threads());
  const auto lists = index_lists(entries, options);
  std::vector<exec::HostWords> indices(lists.size());
  exec::HostWords values;
  const Index round = kLinesPerThread * device.threads();
  const auto format_lines = [&](Index first, Index last) {
    for (std::size_t i = 0; i < lists.size(); ++i) {
      lists[i].indices.slice(first, last).download(indices[i]);
    }
    entries.values.slice(first, last).download(values);
    exec::in_grains(
        device, {last - first, kLinesPerThread}, [&](int thread, Index begin, Index end) {
          Index bytes = (end - begin) * kMaxLineBytes;
          for (const exec::HostWords& ids : indices) {
            bytes += writer.name_bytes(ids, begin, end);
          }
          buffers[thread].resize(bytes);
          char* at = buffers[thread].data();
          for (Index p = begin; p < end; ++p) {
            for (const exec::HostWords& ids : indices) {
              at = writer.put(at, ids[p]);
            }
            at = options.content == Content::edges ? at - 1
                                                   : put_value(at, values[p], matrix.type());
            *at++ = '\n';
          }
          pieces[(first + begin) / kLinesPerThread].assign(buffers[thread].data(), at);
        });
  };
  Index done = 0;
  meter.run([&]() -> std::optional<Index> {
    if (done == entries.size()) {
      return std::nullopt;
    }
    const Index first = std::exchange(done, std::min(done + round, entries.size()));
    format_lines(first, done);
    return done;
  });
  return pieces;
}

}  // namespace

void write_text(const Matrix& matrix, const Coo& entries, const std::string& path,
                const WriteOptions& options, const io::Observer& observer) {
  const comm::Communicator& ranks = matrix.context().ranks();
  const io::Workload lines{.total = matrix.entry_count(),
                           .unit = fmt::format("lines of {} formatted", path)};
  const std::string titles = options.format == Format::csv ? csv_titles(options.content) : "";
  io::write_pieces(
      ranks, path,
      options.format == Format::matrix_market ? matrix_market_header(matrix, options) : titles,
      format_local_lines(matrix, entries, options, {ranks, observer, lines}), observer);
}

}  // namespace lockstep::sparse
