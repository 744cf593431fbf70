/// Converts between matrices and arrays of their entries, without leaving the device.
#include "sparse/formats/arrays.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "lockstep/error.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/parse/vertex_names.hpp"
#include "sparse/formats/writers.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {
namespace {

using io::Element;

constexpr Index kMaxInt32 = std::numeric_limits<std::int32_t>::max();

VertexNames names_in(const std::string& text, Index order, const std::string& subject) {
  auto names = std::make_shared<std::vector<std::string>>();
  for (std::size_t begin = 0, end = text.find('\0'); end != std::string::npos;
       begin = end + 1, end = text.find('\0', begin)) {
    try {
      check_name(names->emplace_back(text.substr(begin, end - begin)));
    } catch (const BadLine& fault) {
      throw InputError(fmt::format("{}: {}", subject, fault.what()));
    }
  }
  if (names->size() != order) {
    throw InputError(fmt::format("{}: has {} names for {} rows", subject, names->size(), order));
  }
  return names;
}

Array copy_share(const comm::Context& context, const io::Tensor& given) {
  exec::Device& device = context.device();
  const io::Tensor tensor = device.backend() == exec::Backend::cuda ? given : given.on_host(device);
  const comm::Communicator& ranks = context.ranks();
  const Index begin = share(tensor.size(), ranks.rank(), ranks.size());
  const auto width = static_cast<int>(bytes_of(tensor.element));
  Array own(device, share(tensor.size(), ranks.rank() + 1, ranks.size()) - begin, width);
  exec::upload(device, std::span(own.data<std::byte>(), own.bytes()),
               static_cast<const std::byte*>(tensor.values) + begin * width);
  return own;
}

/// Returns an array as a tensor. It is copied only if it has another width, as an iso value has.
io::Tensor tensor_of(const comm::Context& context, const Array& words, Element element,
                     const reduce::Block& block) {
  const auto width = static_cast<int>(bytes_of(element));
  const auto owner = std::make_shared<const Array>(
      words.width() == width ? words : exec::with_launcher(context.device(), [&](auto launcher) {
        return concatenate(launcher, {words}, width);
      }));
  return io::Tensor{.element = element,
                    .values = owner->data(),
                    .is_on_gpu = context.device().backend() == exec::Backend::cuda,
                    .owner = owner}
      .as_part(block);
}

}  // namespace

Header header_of(const io::Data& data, const std::string& name) {
  const io::Tensor& shape = data.array("shape", name);
  const io::Tensor& rows = data.array("row", name);
  const auto value = data.arrays.find("value");
  const auto is_index = [&](const io::Tensor& indices) {
    return indices.shape.size() == 1 && indices.shape == rows.shape &&
           (indices.element == Element::int32 || indices.element == Element::int64);
  };
  if (shape.element != Element::int64 || shape.size() != 2 || shape.is_on_gpu || !is_index(rows) ||
      !is_index(data.array("column", name)) ||
      (value != data.arrays.end() &&
       (value->second.shape != rows.shape ||
        (value->second.element != Element::int64 && value->second.element != Element::float64)))) {
    throw InputError(name +
                     ": needs a shape of two whole numbers, and for each entry a row, a "
                     "column and perhaps a value of 64 bits");
  }
  const auto* sides = static_cast<const Index*>(shape.values);
  Header header{.kind = Header::Kind::coordinate,
                .shape = {sides[0], sides[1]},
                .declared_entries = rows.size(),
                .is_in_memory = true,
                .has_parallel_edges = data.kind == kGraphKind};
  if (std::max(sides[0], sides[1]) > kMaxDimension) {
    throw InputError(name + ": has a negative number of rows or columns");
  }
  if (value != data.arrays.end()) {
    header.field =
        value->second.element == Element::int64 ? Header::Field::integer : Header::Field::real;
  }
  if (const auto names = data.texts.find("names"); names != data.texts.end()) {
    header.names_in_memory = names_in(names->second, header.shape.rows, name);
    header.is_vector = header.shape.rows > 1 && header.shape.columns == 1;
  }
  return header;
}

CooChunks share_of_entries(const comm::Context& context, const io::Data& data, const Header& header,
                           const std::string& name) {
  const auto indices = [&](const std::string& axis, Index dimension) {
    Array own = copy_share(context, data.arrays.at(axis));
    // A negative index looks like a large one.
    const Index bound = own.width() == 4 ? std::min(dimension, kMaxInt32 + 1) : dimension;
    if (!own.empty() && exec::with_launcher(context.device(), [&](auto launcher) {
                          return largest(launcher, own);
                        }) >= bound) {
      throw InputError(fmt::format("{}: an entry's {} is outside a matrix of {} x {}", name, axis,
                                   header.shape.rows, header.shape.columns));
    }
    return own;
  };
  CooChunks chunks{{indices("row", header.shape.rows)}, {indices("column", header.shape.columns)}};
  if (header.field != Header::Field::pattern) {
    chunks.values = {copy_share(context, data.arrays.at("value"))};
  }
  return chunks;
}

io::Data data_of(const Matrix& matrix, Content content, const FileInfo& input) {
  constexpr std::array kElements{Element::boolean, Element::int32, Element::int64, Element::float32,
                                 Element::float64};
  const comm::Context& context = matrix.context();
  const Shape shape = matrix.shape();
  const Coo own = local_entries(matrix);
  const std::vector<Index> offsets = context.ranks().offsets(own.size());
  const reduce::Block block{{offsets.back()}, {offsets[context.ranks().rank()]}, {own.size()}};
  const Element index =
      std::max(shape.rows, shape.columns) > kMaxInt32 ? Element::int64 : Element::int32;
  io::Data data{std::string(kContentNames.at(static_cast<int>(content))),
                {{"shape", io::Tensor::of(std::vector{shape.rows, shape.columns})},
                 {"row", tensor_of(context, own.rows, index, block)},
                 {"column", tensor_of(context, own.columns, index, block)},
                 {"value", tensor_of(context, own.values,
                                     kElements.at(static_cast<int>(matrix.type())), block)}}};
  if (input.names) {
    std::string& names = data.texts["names"];
    for (const std::string& name : *input.names) {
      names += name + '\0';
    }
  } else if (input.is_edge_list) {
    data.texts["first_id"] = std::to_string(input.first_id);
  }
  return data;
}

}  // namespace lockstep::sparse
