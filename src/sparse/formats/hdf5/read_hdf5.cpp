/// Reads the attributes and the datasets of a matrix in HDF5.
#include "sparse/formats/hdf5/read_hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/files/progress_meter.hpp"
#include "lockstep/error.hpp"
#include "sparse/formats/hdf5/datasets.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/writers.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {
namespace {

constexpr const char* kValues = "value";

/// The datasets of the rows and of the columns. Values on vertices have no columns.
std::array<std::string, 2> index_datasets(Content content) {
  if (content == Content::matrix) {
    return {"row", "column"};
  }
  if (content == Content::vertex_values) {
    return {"vertex", ""};
  }
  return {"v", "u"};
}

std::string origin_of(const io::RunFileReader& file) {
  return file.has("made_from") ? io::to_text(file.get("made_from")) : "";
}

/// Notes an edge list's highest ids and whether it has the id 0, as a parser does. For a graph, it
/// notes the vertices of loops too, since those may have no other edge.
template <class Launcher>
void note_ids(Launcher launcher, const Coo& entries, Purpose purpose, LocalPart& local) {
  local.max_ids = {largest(launcher, entries.rows), largest(launcher, entries.columns)};
  local.has_id_zero = has_zero(launcher, entries.rows) || has_zero(launcher, entries.columns);
  if (purpose == Purpose::graph) {
    local.other_vertices = diagonal_rows(launcher, entries).download();
  }
}

}  // namespace

Hdf5Matrix::Hdf5Matrix(const comm::Context& context, const std::string& path)
    : context_(&context),
      file_(context, path, "sparse"),
      shape_{file_.whole("rows"), file_.whole("columns")},
      first_id_(file_.whole("first_id")),
      is_real_(io::to_text(file_.get("type")) == to_string(Type::fp32) ||
               io::to_text(file_.get("type")) == to_string(Type::fp64)),
      is_array_(origin_of(file_) == kMadeFromArray) {
  const auto* const found = std::ranges::find(kContentNames, io::to_text(file_.get("content")));
  if (found == kContentNames.end() || first_id_ > 1 ||
      std::max(shape_.rows, shape_.columns) > kMaxDimension) {
    refuse_as_damaged("its content, its shape or its first id is not valid");
  }
  content_ = static_cast<Content>(found - kContentNames.begin());
  if (content_ == Content::vertex_values) {
    shape_ = {shape_.columns, 1};
  }
}

Header Hdf5Matrix::header() const {
  Header header{.kind = Header::Kind::coordinate,
                .field = is_real_ ? Header::Field::real : Header::Field::integer,
                .shape = shape_,
                .declared_entries = share_of(index_datasets(content_)[0]).shape[0],
                .is_vector = content_ == Content::vertex_values,
                .stored_first_id = static_cast<int>(first_id_)};
  if (content_ == Content::edges) {
    header.field = Header::Field::pattern;
  }
  if (content_ == Content::edges || content_ == Content::edge_values) {
    header.symmetry = Header::Symmetry::symmetric;
  }
  if (shape_.rows != shape_.columns && !header.is_vector) {
    return header;
  }
  header.labels = file_.read_texts("names");
  if (!header.labels.empty() && header.labels.size() != shape_.rows) {
    refuse_as_damaged(
        fmt::format("it has {} names for {} rows", header.labels.size(), shape_.rows));
  }
  try {
    std::ranges::for_each(header.labels, check_name);
  } catch (const BadLine& fault) {
    refuse_as_damaged(fault.what());
  }
  if (header.labels.empty() && origin_of(file_) == kMadeFromList) {
    header.kind = Header::Kind::edge_list;
  }
  return header;
}

LocalPart Hdf5Matrix::read_share(const Header& header, Purpose purpose,
                                 const io::Observer& observer) const {
  exec::Device& device = context_->device();
  const auto [rows, columns] = index_datasets(content_);
  const Index size = share_of(rows).size();
  const bool drops_zeros = is_array_ && is_for_graph(purpose);
  const bool has_values = keeps_values(header, purpose) || drops_zeros;
  std::vector<Dataset> datasets{{rows, Array(device, size, index_width(shape_.rows)), shape_.rows}};
  if (!columns.empty()) {
    datasets.push_back({columns, Array(device, size, index_width(shape_.columns)), shape_.columns});
  }
  if (has_values) {
    datasets.push_back({kValues, Array(device, size, sizeof(Word))});
  }
  // Matrix Market's indices count from 1, and an edge list keeps its ids.
  const Index first = header.is_matrix_market() ? 1 : first_id_;
  read_datasets(datasets, first, observer);

  Coo entries{datasets[0].words, columns.empty() ? Array::constant(size, first) : datasets[1].words,
              has_values ? datasets.back().words : Array::constant(size, 1)};
  LocalPart local;
  exec::with_launcher(device, [&](auto launcher) {
    if (drops_zeros) {
      entries = without_zeros(launcher, entries, is_real_);
    }
    if (header.kind == Header::Kind::edge_list) {
      const Coo ends{entries.rows, header.is_vector ? entries.rows : entries.columns};
      note_ids(launcher, ends, purpose, local);
      local.upload(device, {.listed_vertices = other_vertices()}, {});
    }
  });
  local.chunks = {{entries.rows}, {entries.columns}, {entries.values}};
  if (header.symmetry == Header::Symmetry::symmetric && purpose != Purpose::graph) {
    local.chunks.rows.push_back(entries.columns);
    local.chunks.columns.push_back(entries.rows);
    local.chunks.values.push_back(entries.values);
  }
  return local;
}

void Hdf5Matrix::read_datasets(std::vector<Dataset>& datasets, Index first,
                               const io::Observer& observer) const {
  constexpr Index kPieceEntries = 1 << 19;
  const comm::Communicator& ranks = context_->ranks();
  const reduce::Block own = share_of(datasets[0].name);
  for (const Dataset& dataset : datasets) {
    if (file_.shape(dataset.name) != own.shape) {
      refuse_as_damaged(dataset.name + " has the wrong shape");
    }
  }
  std::vector<std::byte> buffer(std::min(own.size(), kPieceEntries) * sizeof(Word));
  Index done = 0;
  io::ProgressMeter(ranks, observer, {own.shape[0], "entries of " + file_.path() + " read"})
      .run([&]() -> std::optional<Index> {
        const Index count = std::min(own.size() - done, kPieceEntries);
        if (count == 0) {
          return std::nullopt;
        }
        for (Dataset& dataset : datasets) {
          read_piece(dataset, {own.shape, {own.start[0] + done}, {count}}, done, first, buffer);
        }
        return done += count;
      });
  for (const Dataset& dataset : datasets) {
    file_.verify(dataset.name, {ranks.sum(dataset.checksum)});
    if (dataset.name != kValues && ranks.any(done > 0 && dataset.highest >= dataset.dimension)) {
      refuse_as_damaged("an entry is outside its shape");
    }
  }
}

void Hdf5Matrix::read_piece(Dataset& dataset, const reduce::Block& piece, Index offset, Index first,
                            std::vector<std::byte>& buffer) const {
  exec::Device& device = context_->device();
  const bool are_values = dataset.name == kValues;
  const bool are_reals = are_values && is_real_;
  file_.read_unchecked(dataset.name, piece, are_reals, buffer);
  const Array target = dataset.words.slice(offset, offset + piece.size());
  const Array words = are_values ? target : Array(device, piece.size(), sizeof(Word));
  exec::upload(device, std::span(words.data<std::byte>(), words.bytes()), buffer.data());
  exec::with_launcher(device, [&](auto launcher) {
    dataset.checksum += checksum_terms(launcher, words, reduce::DigestTerms(dataset.name),
                                       piece.start[0], are_reals);
    if (!are_values) {
      dataset.highest =
          std::max(dataset.highest, narrow_ids(launcher, words, first_id_, target, first));
    }
  });
}

std::vector<Index> Hdf5Matrix::other_vertices() const {
  if (!file_.has_array(kOtherVertices)) {
    return {};
  }
  const std::vector<std::int64_t> ids =
      file_.read_integers(kOtherVertices, share_of(kOtherVertices));
  const bool is_outside = std::ranges::any_of(
      ids, [&](std::int64_t id) { return static_cast<Index>(id) - first_id_ >= shape_.rows; });
  if (context_->ranks().any(is_outside)) {
    refuse_as_damaged("a vertex is outside its shape");
  }
  return {ids.begin(), ids.end()};
}

reduce::Block Hdf5Matrix::share_of(const std::string& dataset) const {
  const std::vector<Index> shape = file_.shape(dataset);
  if (shape.size() != 1) {
    refuse_as_damaged(dataset + " is not a list");
  }
  const comm::Communicator& ranks = context_->ranks();
  const Index first = share(shape[0], ranks.rank(), ranks.size());
  return {shape, {first}, {share(shape[0], ranks.rank() + 1, ranks.size()) - first}};
}

void Hdf5Matrix::refuse_as_damaged(const std::string& cause) const {
  throw DamagedFile(fmt::format("{}: damaged: {}", file_.path(), cause));
}

}  // namespace lockstep::sparse
