/// Converts between the library's matrices and the serial reference's.
#pragma once

#include <cstring>
#include <vector>

#include "lockstep/sparse/product.hpp"
#include "sparse/reference.hpp"
#include "support/harness.hpp"

namespace lockstep::test {

/// Builds a library matrix. The ranks give the entries in turn, so that nearly all must move.
inline sparse::Matrix to_device(const plain::Matrix& matrix, sparse::Shape shape,
                                const comm::Context& context = world()) {
  std::vector<sparse::Entry<double>> own;
  int turn = 0;
  for (const auto& [j, column] : matrix) {
    for (const auto& [i, value] : column) {
      if (turn++ % context.ranks().size() == context.ranks().rank()) {
        own.push_back({i, j, value});
      }
    }
  }
  return sparse::Matrix::from_entries<double>(context, shape, {own.data(), own.size()});
}

/// Gathers the entries of all the ranks on each rank.
template <class T = double>
std::vector<sparse::Entry<T>> all_entries(const sparse::Matrix& matrix) {
  const std::vector<sparse::Entry<T>> own = matrix.own_entries<T>();
  std::string bytes;
  for (const std::string& part : matrix.context().ranks().gather(
           {reinterpret_cast<const char*>(own.data()), own.size() * sizeof own[0]})) {
    bytes += part;
  }
  std::vector<sparse::Entry<T>> all(bytes.size() / sizeof own[0]);
  bytes.copy(reinterpret_cast<char*>(all.data()), bytes.size());
  return all;
}

inline plain::Matrix to_plain(const sparse::Matrix& matrix) {
  plain::Matrix result;
  for (const auto& [row, column, value] : all_entries(matrix)) {
    result[column][row] = value;
  }
  return result;
}

inline constexpr sparse::Sharing kReplicated{sparse::Sharing::Form::replicated};

inline sparse::Sharing in_batches(std::uint64_t entries) {
  return {sparse::Sharing::Form::distributed, entries};
}

inline sparse::Sharing in_ranges(std::uint64_t batch) {
  return {sparse::Sharing::Form::distributed, batch, sparse::Sharing::Partition::ranges};
}

inline sparse::Sharing on_grid(std::uint64_t batch) {
  return {sparse::Sharing::Form::distributed, batch, sparse::Sharing::Partition::grid};
}

}  // namespace lockstep::test
