/// Finds from their labels which files of a list are samples of the ensemble, and in what order.
#pragma once

#include <string>
#include <vector>

#include "lockstep/gauge/files.hpp"

namespace lockstep::gauge {

struct FileOrder {
  /// Indices into the list, for one chain after another, each in its own order and with no
  /// configuration twice.
  std::vector<std::size_t> indices;
  /// The number of those indices in each chain, or stream.
  std::vector<std::size_t> lengths;
  /// For each file of the list, whether its run left it out of its averages.
  std::vector<bool> is_discarded;
  /// The index of each file that repeats another, with the index of its original.
  std::vector<std::pair<std::size_t, std::size_t>> repeats;
};

/// Throws an `InputError` if two files state different actions. Every rank calls it.
FileOrder order_files(const comm::Context& context, const std::vector<std::string>& paths,
                      const std::vector<FileSummary>& files);

}  // namespace lockstep::gauge
