/// The ranks work on their own, and meet a few times a second to add up what they have done.

#include "io/files/progress_meter.hpp"

#include <fmt/format.h>

#include <exception>
#include <utility>

#include "exec/share.hpp"

namespace lockstep::io {

Workload megabytes_of(const std::string& path, std::uint64_t bytes, const std::string& participle) {
  return {.total = bytes, .unit = fmt::format("MB of {} {}", path, participle), .scale = 1'000'000};
}

ProgressMeter::ProgressMeter(const comm::Communicator& ranks, const Observer& observer,
                             Workload work)
    : ranks_(&ranks),
      observer_(&observer),
      work_(std::move(work)),
      total_units_(exec::ceil_div(work_.total, work_.scale)) {}

void ProgressMeter::run(const Step& step) {
  std::exception_ptr failure;
  std::uint64_t done = 0;
  for (bool is_busy = true;;) {
    const auto began = exec::WallClock::now();
    try {
      for (bool is_due = false; is_busy && !is_due;) {
        const std::optional<std::uint64_t> items = step();
        is_busy = items.has_value();
        done = items.value_or(done);
        is_due = exec::seconds_since(began) >= work_.seconds_between_reports;
      }
    } catch (...) {
      failure = std::current_exception();
    }
    is_busy &= ranks_->rank() < ranks_->min(failure ? ranks_->rank() : ranks_->size());
    if (!ranks_->any(is_busy)) {
      break;
    }
    report(done);
  }
  ranks_->together([&] {
    if (failure) {
      std::rethrow_exception(failure);
    }
  });
  finish();
}

void ProgressMeter::report(std::uint64_t own_items) {
  if (!ranks_->any(exec::seconds_since(start_) >= work_.quiet_seconds)) {
    return;
  }
  const std::uint64_t units = ranks_->sum(own_items) / work_.scale;
  if (units < total_units_ && (!shown_units_ || units > *shown_units_)) {
    shown_units_ = units;
    observer_->progress({units, total_units_, work_.unit});
  }
}

void ProgressMeter::finish() {
  if (std::exchange(shown_units_, std::nullopt)) {
    observer_->progress({total_units_, total_units_, work_.unit});
  }
}

}  // namespace lockstep::io
