/// Reads the attributes and the datasets of a matrix in HDF5.
#include "sparse/formats/read_hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lockstep/error.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/writers.hpp"

namespace lockstep::sparse {
namespace {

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

exec::Index Hdf5Matrix::read_share(bool with_values) {
  const auto [rows, columns] = index_datasets(content_);
  const reduce::Block block = share_of(rows);
  rows_ = file_.read_integers(rows, block);
  if (!columns.empty()) {
    columns_ = file_.read_integers(columns, block);
  }
  if (!with_values && !is_array_) {
    return rows_.size();
  }
  if (is_real_) {
    reals_ = file_.read("value", block);
  } else {
    integers_ = file_.read_integers("value", block);
  }
  return rows_.size();
}

void Hdf5Matrix::release_share() {
  for (std::vector<std::int64_t>* list : {&rows_, &columns_, &integers_}) {
    *list = std::vector<std::int64_t>();
  }
  reals_ = std::vector<double>();
}

std::vector<exec::Index> Hdf5Matrix::other_vertices() const {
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

void Hdf5Matrix::convert(const Header& header, Purpose purpose, Index begin, Index end,
                         ParsedChunk& chunk) const {
  // Matrix Market's indices count from 1, and an edge list keeps its ids.
  const Index first = header.is_matrix_market() ? 1 : first_id_;
  const bool is_diagonal = header.is_vector && !header.is_positional();
  HostEntries entries = std::move(chunk.entries);
  entries.clear();
  for (Index p = begin; p < end; ++p) {
    const Index row = static_cast<Index>(rows_[p]) - first_id_;
    const Index column = columns_.empty() ? 0 : static_cast<Index>(columns_[p]) - first_id_;
    if (row >= shape_.rows || column >= shape_.columns) {
      refuse_as_damaged("an entry is outside its shape");
    }
    const Word bits = !reals_.empty() ? detail::to_bits(reals_[p])
                                      : static_cast<Word>(integers_.empty() ? 1 : integers_[p]);
    const bool is_zero = reals_.empty() ? bits == 0 : reals_[p] == 0;
    if (!(is_array_ && is_zero && is_for_graph(purpose))) {
      entries.add(header, purpose, row + first, (is_diagonal ? row : column) + first, bits);
    }
  }
  chunk.narrow.assign(entries);
  chunk.entries = std::move(entries);
  chunk.lines = end - begin;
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
