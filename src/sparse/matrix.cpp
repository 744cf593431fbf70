#include "lockstep/sparse/matrix.hpp"

#include <fmt/format.h>

#include <bit>

#include "lockstep/error.hpp"
#include "lockstep/reduce/sums.hpp"
#include "sparse/cast.hpp"
#include "sparse/engine.hpp"

namespace lockstep::sparse {
namespace {

void require_valid(Shape shape) {
  if (std::max(shape.rows, shape.columns) > kLargestDimension) {
    throw InputError(fmt::format("a matrix of {} x {} is past the limit of {} rows or columns",
                                 shape.rows, shape.columns, kLargestDimension));
  }
}

void add_exactly(reduce::ExactSum& sum, Word bits, Type type) {
  if (type == Type::int64) {  // A double holds each half.
    const auto value = detail::from_bits<std::int64_t>(bits);
    sum.add(static_cast<double>(value >> 32) * 0x1p32);
    sum.add(static_cast<double>(value & 0xffffffff));
  } else {
    sum.add(value_as<double>(bits, type));
  }
}

}  // namespace

std::string to_string(Type type) {
  constexpr std::array kNames{"bool", "int32", "int64", "float", "double"};
  return kNames.at(static_cast<int>(type));
}

void require_room(const comm::Context& context, double entries, Shape shape,
                  const std::string& subject) {
  // Sorting holds two copies of the indices, and a value and a place for each entry.
  const int bytes = 2 * (index_width(shape.rows) + index_width(shape.columns)) + 16;
  const double own = entries / context.ranks().size();
  if (own > exec::kMaxArraySize) {
    throw InputError(fmt::format(
        "{} is too big: a rank would hold {:.0f} entries, and the limit is {}; use more ranks",
        subject, own, exec::kMaxArraySize));
  }
  context.require_memory({.device = own * bytes}, subject);
}

template <Scalar T>
Matrix Matrix::from_entries(const comm::Context& context, Shape shape,
                            std::span<const Entry<T>> entries) {
  using Wide = std::conditional_t<std::floating_point<T>, double, std::int64_t>;
  require_valid(shape);
  context.ranks().together([&] {
    for (const Entry<T>& entry : entries) {
      if (entry.row >= shape.rows || entry.column >= shape.columns) {
        throw InputError(fmt::format(
            "the entry in row {} and column {}, counted from 0, is outside a matrix of {} x {}",
            entry.row, entry.column, shape.rows, shape.columns));
      }
    }
  });
  const auto upload = [&](int width, const auto& word_of) {
    std::vector<Word> words(entries.size());
    std::ranges::transform(entries, words.begin(), word_of);
    return Array(context.device(), words, width);
  };
  Entries own{upload(index_width(shape.rows), &Entry<T>::row),
              upload(index_width(shape.columns), &Entry<T>::column),
              upload(sizeof(Wide),
                     [](const Entry<T>& entry) { return detail::to_bits<Wide>(entry.value); })};
  return engine_for(context)
      ->assemble(std::move(own), shape, type_of<Wide>(), Given::duplicates_to_sum)
      .cast(type_of<T>());
}

template <Scalar T>
std::vector<Entry<T>> Matrix::own_entries() const {
  const Entries own = engine_for(context())->expand(*this);
  const std::vector<Word> rows = own.rows.download();
  const std::vector<Word> columns = own.columns.download();
  const std::vector<Word> values = own.values.download();
  std::vector<Entry<T>> entries(own.size());
  for (Word p = 0; p < own.size(); ++p) {
    entries[p] = {rows[p], columns[p], value_as<T>(values[p], type())};
  }
  return entries;
}

template Matrix Matrix::from_entries(const comm::Context&, Shape, std::span<const Entry<bool>>);
template std::vector<Entry<bool>> Matrix::own_entries() const;
template Matrix Matrix::from_entries(const comm::Context&, Shape,
                                     std::span<const Entry<std::int32_t>>);
template std::vector<Entry<std::int32_t>> Matrix::own_entries() const;
template Matrix Matrix::from_entries(const comm::Context&, Shape,
                                     std::span<const Entry<std::int64_t>>);
template std::vector<Entry<std::int64_t>> Matrix::own_entries() const;
template Matrix Matrix::from_entries(const comm::Context&, Shape, std::span<const Entry<float>>);
template std::vector<Entry<float>> Matrix::own_entries() const;
template Matrix Matrix::from_entries(const comm::Context&, Shape, std::span<const Entry<double>>);
template std::vector<Entry<double>> Matrix::own_entries() const;

const comm::Context& Matrix::context() const { return *data_->context; }
Shape Matrix::shape() const { return data_->shape; }
Type Matrix::type() const { return data_->type; }
std::uint64_t Matrix::entry_count() const { return data_->entry_count; }

Storage Matrix::storage() const {
  const Columns& own = data_->own;
  return {!own.hash.empty(), own.values.is_constant(), own.rows.width(),
          own.ids.bytes() + own.hash.bytes() + own.starts.bytes() + own.rows.bytes() +
              own.values.bytes()};
}

Matrix Matrix::cast(Type type) const {
  return type == data_->type ? *this : engine_for(context())->cast(*this, type);
}

Matrix Matrix::transposed() const {
  const auto engine = engine_for(context());
  Entries own = engine->expand(*this);
  std::swap(own.rows, own.columns);
  return engine->assemble(std::move(own), {shape().columns, shape().rows}, type(), Given::in_order);
}

Matrix Matrix::enlarged(Shape shape) const {
  const Shape old = data_->shape;
  if (shape == old) {
    return *this;
  }
  require_valid(shape);
  if (shape.rows < old.rows || shape.columns < old.columns) {
    throw InputError(fmt::format("a matrix of {} x {} cannot be enlarged to {} x {}", old.rows,
                                 old.columns, shape.rows, shape.columns));
  }
  const auto engine = engine_for(context());
  const Entries own = engine->expand(*this);
  Entries widened = engine->join({{own.rows}, {own.columns}}, shape, 0, 0);
  widened.values = own.values;
  return engine->assemble(std::move(widened), shape, type(), Given::in_order);
}

double Matrix::sum() const {
  constexpr Word kValuesForThread = 1 << 18;
  const exec::Device& device = context().device();
  const Array& values = data_->own.values;
  const Word round = kValuesForThread * device.threads();
  std::vector<reduce::ExactSum> parts(device.threads());
  exec::HostWords bits;
  for (Word first = 0; first < values.size(); first += round) {
    values.slice(first, std::min<Word>(first + round, values.size())).download(bits);
    exec::in_grains(device, {bits.size(), kValuesForThread}, [&](int thread, Word begin, Word end) {
      reduce::ExactSum part = parts[thread];
      for (Word p = begin; p < end; ++p) {
        add_exactly(part, bits[p], data_->type);
      }
      parts[thread] = part;
    });
  }
  reduce::ExactSum::Limbs limbs{};
  for (const reduce::ExactSum& part : parts) {
    std::ranges::transform(limbs, part.limbs(), limbs.begin(), std::plus<>());
  }
  return reduce::totals(context().ranks(), std::array{reduce::ExactSum(limbs)})[0];
}

reduce::Digest Matrix::digest() const { return engine_for(context())->digest(*this); }

}  // namespace lockstep::sparse
