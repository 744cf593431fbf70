/// Finds access points in a gzip file, on all ranks and threads at once.
///
/// The method is that of pugz (Kerbiriou and Chikhi, arXiv:1905.07224). Each thread guesses where a
/// block begins in its segment of the file, and decompresses from there without knowing the window.
/// That gives access points whose windows are stated in terms of the unknown one. The segments are
/// then joined in order. A guess counts only if the true chain of blocks arrives at exactly its
/// bit, and whatever no guess covers is decompressed during the join. So a wrong guess costs only
/// time.
#pragma once

#include <vector>

#include "io/gzip/inflater.hpp"
#include "lockstep/comm/context.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::io {

/// A rank's part of the index.
struct GzipIndex {
  /// The points of about this rank's share of the compressed bytes. The last is the next rank's
  /// first. The last rank's share goes on from its last point to the end of the file.
  std::vector<AccessPoint> points;
  /// The compressed bytes that this rank decompressed during the join, while the others waited.
  std::uint64_t serial_bytes = 0;
};

/// Every rank makes the call.
GzipIndex index_gzip(const comm::Context& context, const PackedFile& file,
                     const Observer& observer);

}  // namespace lockstep::io
