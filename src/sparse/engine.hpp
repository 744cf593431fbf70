/// The algorithms, as compiled for one back end. Every rank makes every call.
#pragma once

#include <memory>

#include "lockstep/sparse/graph.hpp"
#include "sparse/storage.hpp"

namespace lockstep::sparse {

/// What is known of some entries, taken in the order of the ranks.
enum class Given : std::uint8_t {
  in_order,  ///< Each column's rows ascend, though the columns may be mixed.
  duplicates_to_drop,
  duplicates_to_sum,  ///< In their order. The values are int64 or double.
  /// These three keep one of the duplicates, which are doubles.
  least_of_duplicates,
  greatest_of_duplicates,
  nonzero_of_duplicates
};

/// Dot products are bucketed this many at a time, which bounds their scratch memory.
inline constexpr Word kSlabEntries = Word{1} << 26;
inline constexpr Word kSlabEntryBytes = 32;

/// Pieces of a rank's entries, each as narrow as its indices allow.
struct EntryPieces {
  std::vector<Array> rows;
  std::vector<Array> columns;
  std::vector<Array> values;
};

class Engine {
 public:
  virtual ~Engine() = default;

  /// Lays the pieces end to end, in the widths for `shape`, and takes `first_id` off each index.
  /// With no `value_width`, every value is 1.
  [[nodiscard]] virtual Entries join(EntryPieces pieces, Shape shape, Word first_id,
                                     int value_width) const = 0;
  [[nodiscard]] virtual Matrix assemble(Entries entries, Shape shape, Type type,
                                        Given given) const = 0;
  /// This rank's entries. Other ranks need not call it.
  [[nodiscard]] virtual Entries expand(const Matrix& matrix) const = 0;
  [[nodiscard]] virtual Matrix cast(const Matrix& matrix, Type type) const = 0;
  [[nodiscard]] virtual reduce::Digest digest(const Matrix& matrix) const = 0;
  /// The values' magnitudes, as doubles.
  [[nodiscard]] virtual Matrix magnitudes(const Matrix& matrix) const = 0;
  /// The largest magnitude, in a matrix of whole numbers.
  [[nodiscard]] virtual Word largest(const Matrix& matrix) const = 0;

  [[nodiscard]] virtual Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                                         const detail::Kernels& kernels,
                                         const ProductOptions& options) const = 0;

  [[nodiscard]] virtual Graph graph(Entries edges, Word order) const = 0;
  [[nodiscard]] virtual Entries draw(const Rmat& rmat) const = 0;
  [[nodiscard]] virtual Matrix lower_triangle(const Matrix& matrix) const = 0;
  [[nodiscard]] virtual Matrix mirrored(const Matrix& lower) const = 0;
  [[nodiscard]] virtual Matrix degrees(const Matrix& adjacency) const = 0;
  [[nodiscard]] virtual Triangles triangles(const Matrix& lower, const Sharing& sharing) const = 0;
  [[nodiscard]] virtual Clustering clustering(const Matrix& adjacency,
                                              const Sharing& sharing) const = 0;
  [[nodiscard]] virtual Matrix jaccard(const Matrix& adjacency, const Sharing& sharing) const = 0;
  [[nodiscard]] virtual Matrix supports(const Matrix& adjacency, const Sharing& sharing) const = 0;
  [[nodiscard]] virtual Matrix peel(const Matrix& supports, Word least_support,
                                    const Sharing& sharing) const = 0;
};

std::unique_ptr<Engine> engine_for(const comm::Context& context);
std::unique_ptr<Engine> make_gpu_engine(const comm::Context& context);

/// plus_pair on int32.
detail::Kernels counting_kernels();

/// Whether every rank is to copy the operands. `b` is null if it is `a`.
bool replicates(const MatrixData& a, const MatrixData* b, const Sharing& sharing);

/// Refuses, on all ranks, a matrix of so many entries if it can't be assembled and worked on.
void require_room(const comm::Context& context, double entries, Shape shape,
                  const std::string& subject);

}  // namespace lockstep::sparse
