/// Decompresses the spans that a read touches, one on each thread, and joins their checks.

#include "io/gzip/gzip_share.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "lockstep/exec/openmp.hpp"

namespace lockstep::io {

GzipShare::GzipShare(const comm::Context& context, const std::string& path,
                     const Observer& observer)
    : context_(&context) {
  context.ranks().together([&] { file_ = std::make_unique<PackedFile>(path); });
  points_ = index_gzip(context, *file_, observer).points;
  checks_.resize(points_.size());
}

std::uint64_t GzipShare::packed_bytes_read() const {
  return latest_ ? latest_->packed_offset() - points_.front().bit / 8 : 0;
}

std::uint64_t GzipShare::stop_of(std::size_t span) const {
  return span + 1 < points_.size() ? points_[span + 1].bit : kEndOfGzip;
}

std::unique_ptr<Inflater> GzipShare::open(std::size_t span) const {
  return std::make_unique<Inflater>(*file_, points_[span], Inflater::Crc::computed);
}

void GzipShare::finish(std::size_t span, Inflater& inflater) {
  inflater.skip(stop_of(span));
  checks_[span] = inflater.check();
}

std::size_t GzipShare::read(std::uint64_t offset, std::span<char> text) {
  const auto points_before = [&](std::uint64_t bound) -> std::size_t {
    return std::ranges::lower_bound(points_, bound, {}, &AccessPoint::offset) - points_.begin();
  };
  const std::uint64_t end = offset + text.size();
  const std::size_t first = points_before(offset + 1) - 1;
  const std::size_t last = std::max(first + 1, points_before(end)) - 1;
  std::vector<std::unique_ptr<Inflater>> inflaters(last - first + 1);
  if (latest_ && latest_span_ == first &&
      points_[first].offset + latest_->check().length <= offset) {
    inflaters.front() = std::move(latest_);
  }
  std::atomic<std::size_t> found = 0;
  const auto read_span = [&](int, std::uint64_t index, std::uint64_t) {
    const std::size_t span = first + index;
    std::unique_ptr<Inflater>& inflater = inflaters[index];
    if (!inflater) {
      inflater = open(span);
    }
    const std::uint64_t span_end =
        span + 1 < points_.size() ? points_[span + 1].offset : kEndOfGzip;
    const std::uint64_t from = std::max(offset, points_[span].offset);
    const std::span<char> part = text.subspan(from - offset, std::min(end, span_end) - from);
    inflater->skip(stop_of(span), from - points_[span].offset - inflater->check().length);
    const std::size_t count = inflater->read(part, stop_of(span));
    found += count;
    if (span_end <= end || count < part.size()) {
      finish(span, *inflater);
    }
  };
  exec::in_grains(context_->device(), {inflaters.size(), 1}, read_span);
  latest_ = std::move(inflaters.back());
  latest_span_ = last;
  return found;
}

void GzipShare::verify() {
  const comm::Communicator& ranks = context_->ranks();
  const std::size_t own_spans = points_.size() - (is_last() ? 0 : 1);
  ranks.together([&] {
    exec::in_grains(context_->device(), {own_spans, 1},
                    [&](int, std::uint64_t span, std::uint64_t) {
                      if (!checks_[span]) {
                        finish(span, *open(span));
                      }
                    });
  });
  GzipCheck own;
  for (std::size_t span = 0; span < own_spans; ++span) {
    own.append(checks_[span].value_or(GzipCheck{}));
  }
  constexpr std::size_t kWords = 3;
  std::vector<std::uint64_t> words(kWords * ranks.size());
  std::ranges::copy(std::array{own.crc, own.length, own.stated_length},
                    &words[kWords * ranks.rank()]);
  ranks.sum(words);
  GzipCheck whole;
  for (std::size_t at = 0; at < words.size(); at += kWords) {
    whole.append({words[at], words[at + 1], words[at + 2]});
  }
  whole.require_sound(file_->path());
}

}  // namespace lockstep::io
