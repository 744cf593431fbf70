/// Which files of a list are samples of the ensemble, and in what order, by what their labels say.
#pragma once

#include <string>
#include <vector>

#include "lockstep/gauge/files.hpp"

namespace lockstep::gauge {

struct FileOrder {
  /// Places in the list: chain after chain, each in its own order, and no configuration twice.
  std::vector<std::size_t> places;
  /// For each file of the list, whether its run left it out of its averages.
  std::vector<bool> is_discarded;
  /// The places of the repeats, each with that of its original.
  std::vector<std::pair<std::size_t, std::size_t>> repeats;
};

/// Throws an `InputError` if two files state different actions. Every rank calls it.
FileOrder order_files(const comm::Context& context, const std::vector<std::string>& paths,
                      const std::vector<FileSummary>& files);

}  // namespace lockstep::gauge
