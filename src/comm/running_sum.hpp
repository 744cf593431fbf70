/// Sums over ranks that work at their own pace, and never wait for each other.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "comm/mpi.hpp"

namespace lockstep::comm {

/// A series of non-blocking sums, or rounds. All ranks get the same totals from each round, so they
/// can agree from those which round is the last.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the request is tested, not waited for.
class RunningSum {
 public:
  /// Every rank makes the call.
  explicit RunningSum(const Communicator& ranks)
      : ranks_(Communicator::duplicate(ranks.fortran_handle())) {}
  RunningSum(const RunningSum&) = delete;
  RunningSum& operator=(const RunningSum&) = delete;
  ~RunningSum() {
    // A round can't be cancelled, so MPI may write to its memory until the job ends.
    if (request_ != MPI_REQUEST_NULL) {
      [[maybe_unused]] const auto* abandoned = totals_.release();
    }
  }

  /// Begins a round with this rank's values, unless one is under way. Returns that round's totals
  /// if it is complete.
  std::optional<std::vector<std::uint64_t>> poll(std::span<const std::uint64_t> own) {
    if (request_ == MPI_REQUEST_NULL) {
      totals_->assign(own.begin(), own.end());
      check_messages(MPI_Iallreduce(MPI_IN_PLACE, totals_->data(), static_cast<int>(own.size()),
                                    MPI_UINT64_T, MPI_SUM, native(ranks_), &request_),
                     "begin a sum over the ranks");
    }
    int is_done = 0;
    check_messages(MPI_Test(&request_, &is_done, MPI_STATUS_IGNORE), "sum over the ranks");
    return is_done != 0 ? std::optional(*totals_) : std::nullopt;
  }

 private:
  Communicator ranks_;
  std::unique_ptr<std::vector<std::uint64_t>> totals_ =
      std::make_unique<std::vector<std::uint64_t>>();
  MPI_Request request_ = MPI_REQUEST_NULL;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace lockstep::comm
