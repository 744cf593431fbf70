/// Assembly: builds a matrix from entries that come in any order, on any ranks. Every rank makes
/// every call that takes a context or a matrix.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// What assembly does about duplicates. Entries count as ordered by rank, and then by offset.
enum class Assembly : std::uint8_t {
  presorted,        ///< There are none, and each column's rows ascend, though columns may be mixed.
  first_duplicate,  ///< The first is kept.
  sum_duplicates,   ///< They are added in their order. The values must be int64 or double.
  min_duplicate,    ///< The smallest is kept. The values must be doubles, as for the next two.
  max_duplicate,    ///< The largest is kept.
  nonzero_duplicate  ///< The first that isn't zero is kept, if there is one.
};

template <class Launcher>
Matrix assemble(Launcher launcher, const comm::Context& context, Coo entries, Shape shape,
                Type type, Assembly assembly);

/// The same, for callers without a launcher.
Matrix assemble(const comm::Context& context, Coo entries, Shape shape, Type type,
                Assembly assembly);

/// All of assembly but the compression: partitions the columns so that the ranks get equal shares
/// of the entries, sends the entries to their owners, sorts them, and merges duplicates.
template <class Launcher>
Distribution distribute(Launcher launcher, const comm::Context& context, Coo& entries, Shape shape,
                        Type type, Assembly assembly);

/// The column ids that divide the entries of all the ranks into equal parts.
template <class Launcher>
std::vector<Index> balanced_partition(Launcher launcher, const comm::Communicator& ranks,
                                      const Array& sorted_columns, Index dimension, Index parts);

/// The bits [begin, end) of a key.
struct BitRange {
  int begin;
  int end;
};

/// Sorts entries stably by some bits of `keys`, which stand for their rows or their columns.
/// `others` are their other indices.
template <class Launcher>
void sort_entries(Launcher launcher, Array& keys, BitRange bits, Array& others, Array& values);

/// Sorts entries by column, and sends them to the ranks that own those columns. They arrive in the
/// order of the senders.
template <class Launcher>
void send_to_owners(Launcher launcher, const Distribution& distribution, Coo& entries);

/// The symmetric matrix L + L' of a strictly lower triangle L, whose entries are sorted.
template <class Launcher>
Matrix symmetrize(Launcher launcher, const comm::Context& context, Coo lower, Shape shape,
                  Type type);

/// A rank's entries in several chunks, each as narrow as its indices allow.
struct CooChunks {
  std::vector<Array> rows;
  std::vector<Array> columns;
  std::vector<Array> values;
  bool has_values = false;  ///< The same on all ranks. Without values, every value is 1.
  Index first_id = 0;       ///< The number that stands for index 0.
};

/// Lays the chunks end to end, with indices that count from 0 and have the widths for `shape`.
/// Each list of chunks is freed as soon as it is joined.
template <class Launcher>
Coo join_chunks(Launcher launcher, CooChunks chunks, Shape shape);

/// The same, for callers without a launcher.
Coo join_chunks(exec::Device& device, CooChunks chunks, Shape shape);

/// The same entries in another shape, which must hold them all.
Matrix with_shape(const Matrix& matrix, Shape shape);

/// Throws an `InputError` on all ranks if a matrix of so many entries is too big to be assembled
/// and worked on. The message begins with `subject`.
void require_room(const comm::Context& context, double entries, Shape shape,
                  const std::string& subject);

}  // namespace lockstep::sparse
