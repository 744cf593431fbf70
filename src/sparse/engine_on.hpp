/// `Engine` for any back end.
#pragma once

#include <utility>

#include "sparse/peel.hpp"
#include "sparse/rmat.hpp"

namespace lockstep::sparse {

/// Frees the pieces as soon as they are joined.
template <class On>
Array join_indices(const On& on, std::vector<Array>& pieces, Word dimension, Word first_id) {
  Array all = join(on, pieces, index_width(dimension));
  pieces.clear();
  if (first_id > 0) {
    on.for_each(all.size(), [first_id, ids = all.view()] LOCKSTEP_KERNEL(Word p) {
      ids.set(p, ids[p] - first_id);
    });
  }
  return all;
}

template <class On>
Matrix cast_values(const On& on, MatrixData matrix, Type to) {
  const Type from = std::exchange(matrix.type, to);
  const Array old = matrix.own.values;
  matrix.own.values =
      old.is_constant()
          ? Array::constant(old.size(), cast_bits(old.view().constant, from, to))
          : iso_if_possible(on, tabulate(on, old.size(), value_width(to),
                                         [from, to, values = old.view()] LOCKSTEP_KERNEL(Word p) {
                                           return cast_bits(values[p], from, to);
                                         }));
  return Matrix(std::make_shared<const MatrixData>(std::move(matrix)));
}

template <class On>
Matrix magnitudes_of(const On& on, MatrixData matrix) {
  matrix.own.values =
      tabulate(on, matrix.own.size(), sizeof(double),
               [from = matrix.type, values = matrix.own.values.view()] LOCKSTEP_KERNEL(Word p) {
                 const auto value = value_as<double>(values[p], from);
                 return detail::to_bits(value < 0 ? -value : value);
               });
  matrix.type = Type::fp64;
  return Matrix(std::make_shared<const MatrixData>(std::move(matrix)));
}

template <class On>
reduce::Digest digest_of(const On& on, const Matrix& matrix) {
  const Entries entries = expand(on, matrix.data());
  return {on.context->ranks().sum(on.fold(
      entries.size(), Add{},
      [key = random::make_key(0, "sparse.entries"), type = matrix.type(),
       rows = entries.rows.view(), columns = entries.columns.view(),
       values = entries.values.view()] LOCKSTEP_KERNEL(Word p) {
        // Processors disagree on a NaN's sign and payload.
        const Word bits = detail::is_nan(value_as<double>(values[p], type)) ? ~Word{0} : values[p];
        return random::philox({random::philox({rows[p], columns[p]}, key)[0], bits}, key)[0];
      }))};
}

template <class On>
Word largest_magnitude(const On& on, const Matrix& matrix) {
  const Array& values = matrix.data().own.values;
  const Word own = on.fold(values.size(), Larger{},
                           [type = matrix.type(), all = values.view()] LOCKSTEP_KERNEL(Word p) {
                             const auto value = value_as<std::int64_t>(all[p], type);
                             return value < 0 ? Word{0} - value : Word{0} + value;
                           });
  return on.context->ranks().max_whole(own);
}

template <class On>
class EngineOn final : public Engine {
 public:
  explicit EngineOn(const comm::Context& context) : on_{&context} {}

  [[nodiscard]] Entries join(EntryPieces pieces, Shape shape, Word first_id,
                             int value_width) const override {
    Entries entries{join_indices(on_, pieces.rows, shape.rows, first_id),
                    join_indices(on_, pieces.columns, shape.columns, first_id)};
    entries.values = value_width > 0 ? sparse::join(on_, pieces.values, value_width)
                                     : Array::constant(entries.size(), 1);
    return entries;
  }
  [[nodiscard]] Matrix assemble(Entries entries, Shape shape, Type type,
                                Given given) const override {
    return sparse::assemble(on_, std::move(entries), shape, type, given);
  }
  [[nodiscard]] Entries expand(const Matrix& matrix) const override {
    return sparse::expand(on_, matrix.data());
  }
  [[nodiscard]] Matrix cast(const Matrix& matrix, Type type) const override {
    return cast_values(on_, matrix.data(), type);
  }
  [[nodiscard]] reduce::Digest digest(const Matrix& matrix) const override {
    return digest_of(on_, matrix);
  }
  [[nodiscard]] Matrix magnitudes(const Matrix& matrix) const override {
    return magnitudes_of(on_, matrix.data());
  }
  [[nodiscard]] Word largest(const Matrix& matrix) const override {
    return largest_magnitude(on_, matrix);
  }

  [[nodiscard]] Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                                 const Kernels& kernels,
                                 const ProductOptions& options) const override {
    return masked_product(on_, a, b, mask, kernels, options);
  }

  [[nodiscard]] Graph graph(Entries edges, Word order) const override {
    return make_graph(on_, std::move(edges), order);
  }
  [[nodiscard]] Entries draw(const Rmat& rmat) const override { return draw_edges(on_, rmat); }
  [[nodiscard]] Matrix lower_triangle(const Matrix& matrix) const override {
    return make_matrix(on_, matrix.data(), matrix.type(), below_diagonal(on_, expand(matrix)));
  }
  [[nodiscard]] Matrix mirrored(const Matrix& lower) const override {
    return sparse::mirrored(on_, expand(lower), lower.shape(), lower.type());
  }
  [[nodiscard]] Matrix degrees(const Matrix& adjacency) const override {
    return degrees_of(on_, adjacency);
  }
  [[nodiscard]] Triangles triangles(const Matrix& lower, const Sharing& sharing) const override {
    return triangles_of(on_, lower, sharing);
  }
  [[nodiscard]] Clustering clustering(const Matrix& adjacency,
                                      const Sharing& sharing) const override {
    return clustering_of(on_, adjacency, sharing);
  }
  [[nodiscard]] Matrix jaccard(const Matrix& adjacency, const Sharing& sharing) const override {
    return jaccard_of(on_, adjacency, sharing);
  }
  [[nodiscard]] Matrix supports(const Matrix& adjacency, const Sharing& sharing) const override {
    return supports_of(on_, adjacency, sharing);
  }
  [[nodiscard]] Matrix peel(const Matrix& supports, Word least_support,
                            const Sharing& sharing) const override {
    return sparse::peel(on_, supports, least_support, sharing);
  }

 private:
  On on_;
};

}  // namespace lockstep::sparse
