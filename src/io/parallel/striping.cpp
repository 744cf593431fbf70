/// Chooses a file's stripe count from its size.

#include "io/parallel/striping.hpp"

#include <algorithm>
#include <string>

namespace lockstep::io {
namespace {

constexpr std::uint64_t kBytesForEachStripe = std::uint64_t{1} << 30;
/// Each stripe adds to the cost of opening the file. Lustre lowers the count if it has fewer
/// targets.
constexpr std::uint64_t kMaxStripes = 64;

#ifdef OPEN_MPI
/// Some versions of Open MPI ignore the standard key, and others take it for the stripes' size.
constexpr const char* kStripeCountKey = "stripe_width";
#else
constexpr const char* kStripeCountKey = "striping_factor";
#endif

}  // namespace

StripingHints::StripingHints(std::uint64_t file_bytes) {
  if (const std::uint64_t stripes = std::min(file_bytes / kBytesForEachStripe, kMaxStripes);
      stripes > 1) {
    MPI_Info_create(&info_);
    MPI_Info_set(info_, kStripeCountKey, std::to_string(stripes).c_str());
  }
}

StripingHints::~StripingHints() {
  if (info_ != MPI_INFO_NULL) {
    MPI_Info_free(&info_);
  }
}

}  // namespace lockstep::io
