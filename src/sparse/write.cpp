/// Matrices as Matrix Market, TSV, CSV and HDF5.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/files/raw_file.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/io/run_file.hpp"
#include "lockstep/sparse/files.hpp"
#include "sparse/cast.hpp"
#include "sparse/cells.hpp"
#include "sparse/engine.hpp"
#include "sparse/fields.hpp"
#include "sparse/header.hpp"

namespace lockstep::sparse {
namespace {

/// This rank's block of an array to which each rank gives `size` items.
reduce::Block own_block(const comm::Communicator& ranks, Word size) {
  const std::vector<Word> offsets = ranks.offsets(size);
  return {{offsets.back()}, {offsets[ranks.rank()]}, {size}};
}

/// The indices that a line or a record gives, in order, with their names.
std::vector<std::pair<std::string, Array>> index_lists(const Entries& entries,
                                                       const WriteOptions& options) {
  const bool is_market = options.format == Format::matrix_market;
  if (options.content == Content::vertex_values) {
    if (is_market) {
      return {{"row", entries.columns}, {"column", entries.rows}};
    }
    return {{"vertex", entries.columns}};
  }
  if (options.content == Content::matrix || is_market) {
    return {{"row", entries.rows}, {"column", entries.columns}};
  }
  return {{"u", entries.columns}, {"v", entries.rows}};
}

bool can_hold(const Matrix& matrix, Content content) {
  if (content == Content::matrix || content == Content::vertex_values) {
    return content == Content::matrix || matrix.shape().rows == 1;
  }
  return matrix.shape().rows == matrix.shape().columns &&
         engine_for(matrix.context())->lower_triangle(matrix).entry_count() == matrix.entry_count();
}

std::string in_double_quotes(const std::string& name) {
  std::string quoted = "\"";
  for (const char letter : name) {
    quoted.append(letter == '"' ? 2 : 1, letter);
  }
  return quoted + '"';
}

/// Each name as a field that reads back as that name. Among numbers, quotes tell it from a slip.
std::vector<std::string> name_fields(const std::vector<std::string>& names) {
  const bool has_numbers = std::ranges::any_of(names, is_number);
  std::vector<std::string> fields;
  for (const std::string& name : names) {
    const bool is_plain = name.find_first_of("\"\t,;|") == std::string::npos &&
                          std::string_view("#%{( ").find(name.front()) == std::string_view::npos &&
                          name.back() != ' ' && !is_missing(name) &&
                          (!has_numbers || is_digits(name));
    fields.push_back(is_plain ? name : in_double_quotes(name));
  }
  return fields;
}

std::string csv_titles(Content content) {
  constexpr std::array kTitles{"row,column,value\n", "source,target\n", "source,target,value\n",
                               "vertex,value\n"};
  return kTitles.at(static_cast<int>(content));
}

std::string banner(const Matrix& matrix, const WriteOptions& options) {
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

/// The shortest text that reads back as the same double, for a float too.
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

  /// The bytes that the names add to these lines.
  [[nodiscard]] Word name_bytes(const exec::HostWords& ids, Word begin, Word end) const {
    Word bytes = 0;
    for (Word p = begin; !names_.empty() && p < end; ++p) {
      bytes += names_[ids[p]].size();
    }
    return bytes;
  }

  char* put(char* at, Word index) const {
    at = names_.empty() ? fmt::format_to(at, FMT_COMPILE("{}"), index + first_id_)
                        : std::ranges::copy(names_[index], at).out;
    *at = separator_;
    return at + 1;
  }

 private:
  Word first_id_;
  char separator_ = ' ';
  std::vector<std::string> names_;
};

/// In pieces, each from one thread.
std::vector<std::string> own_lines(const Matrix& matrix, const Entries& entries,
                                   const WriteOptions& options) {
  constexpr Word kLinesForThread = 1 << 16;
  constexpr std::size_t kLongestLine = 80;
  const IdWriter writer(options);
  const exec::Device& device = matrix.context().device();
  std::vector<std::string> pieces(exec::pieces<Word>(entries.size(), kLinesForThread));
  std::vector<std::string> rooms(device.threads());
  const auto lists = index_lists(entries, options);
  std::vector<exec::HostWords> indices(lists.size());
  exec::HostWords values;
  const Word round = kLinesForThread * device.threads();
  for (Word first = 0; first < entries.size(); first += round) {
    const Word last = std::min(first + round, entries.size());
    for (std::size_t i = 0; i < lists.size(); ++i) {
      lists[i].second.slice(first, last).download(indices[i]);
    }
    entries.values.slice(first, last).download(values);
    exec::in_grains(device, {last - first, kLinesForThread}, [&](int thread, Word begin, Word end) {
      Word room = (end - begin) * kLongestLine;
      for (const exec::HostWords& ids : indices) {
        room += writer.name_bytes(ids, begin, end);
      }
      rooms[thread].resize(room);
      char* at = rooms[thread].data();
      for (Word p = begin; p < end; ++p) {
        for (const exec::HostWords& ids : indices) {
          at = writer.put(at, ids[p]);
        }
        at = options.content == Content::edges ? at - 1 : put_value(at, values[p], matrix.type());
        *at++ = '\n';
      }
      pieces[(first + begin) / kLinesForThread].assign(rooms[thread].data(), at);
    });
  }
  return pieces;
}

template <class T>
std::vector<T> values_as(const exec::Device& device, const Array& values, Type type, T added = 0) {
  exec::HostWords words;
  values.download(words);
  auto converted = exec::host_vector<T>(device, words.size());
  exec::parallel_for(device, std::ssize(converted), [&](Word begin, Word end) {
    for (Word p = begin; p < end; ++p) {
      converted[p] = added == 0 ? value_as<T>(words[p], type) : value_as<T>(words[p], type) + added;
    }
  });
  return converted;
}

void write_hdf5(const Matrix& matrix, const Entries& entries, const std::string& path,
                const WriteOptions& options) {
  constexpr std::array kContents{"matrix", "edges", "edge values", "vertex values"};
  const exec::Device& device = matrix.context().device();
  const reduce::Block block = own_block(matrix.context().ranks(), entries.size());
  io::RunFileWriter file(matrix.context(), path, "sparse");
  file.set("content", kContents.at(static_cast<int>(options.content)));
  file.set("type", to_string(matrix.type()));
  file.set("rows", matrix.shape().rows);
  file.set("columns", matrix.shape().columns);
  file.set("first_id", static_cast<Word>(options.first_id));
  file.set("digest", matrix.digest().hex());
  for (const auto& [name, list] : index_lists(entries, options)) {
    file.write_integers(name, block,
                        values_as<std::int64_t>(device, list, Type::int64, options.first_id));
  }
  if (options.content != Content::edges) {
    if (is_real(matrix.type())) {
      file.write("value", block, values_as<double>(device, entries.values, matrix.type()));
    } else {
      file.write_integers("value", block,
                          values_as<std::int64_t>(device, entries.values, matrix.type()));
    }
  }
  if (options.names) {
    file.write_texts("names", *options.names);
  }
  if (!options.profile.empty()) {
    std::vector<double> k(options.profile.size());
    std::iota(k.begin(), k.end(), 2);
    file.write("profile_k", k);
    file.write("profile_edges",
               std::vector<double>(options.profile.begin(), options.profile.end()));
  }
  file.commit();
}

}  // namespace

std::optional<Format> format_of_name(const std::string& path) {
  const std::string name = io::lower_case(path);
  for (const auto& [ending, format] : {std::pair{".mtx", Format::matrix_market},
                                       {".mm", Format::matrix_market},
                                       {".mmio", Format::matrix_market},
                                       {".tsv", Format::tsv},
                                       {".txt", Format::tsv},
                                       {".csv", Format::csv},
                                       {".h5", Format::hdf5},
                                       {".hdf5", Format::hdf5}}) {
    if (name.ends_with(ending)) {
      return format;
    }
  }
  return std::nullopt;
}

void write(const Matrix& matrix, const std::string& path, WriteOptions options) {
  const exec::TraceRange range("sparse.write");
  options.format = options.format ? options.format : format_of_name(path);
  if (!options.format) {
    throw InputError(path +
                     ": the name doesn't tell the format; end it in .mtx, .tsv, .csv or .h5");
  }
  if (!can_hold(matrix, options.content)) {
    throw InputError(path +
                     ": edges must be a square matrix's lower triangle, and vertex values one row");
  }
  if (options.names) {
    const Shape shape = matrix.shape();
    if (options.names->size() < std::max(shape.rows, shape.columns) ||
        std::ranges::count(*options.names, "") > 0) {
      throw InputError(path + ": each row and column needs a name that isn't empty");
    }
    options.first_id = 0;
  }
  const comm::Communicator& ranks = matrix.context().ranks();
  const Entries entries = engine_for(matrix.context())->expand(matrix);
  if (options.format == Format::hdf5) {
    write_hdf5(matrix, entries, path, options);
    return;
  }
  const std::string titles = options.format == Format::csv ? csv_titles(options.content) : "";
  io::write_pieces(ranks, path,
                   options.format == Format::matrix_market ? banner(matrix, options) : titles,
                   own_lines(matrix, entries, options));
}

}  // namespace lockstep::sparse
