/// Scans a gzip file's segments in parallel, and joins them in order.
///
/// zlib decompresses a segment twice, with two made-up windows that differ in every byte. Where the
/// two texts agree, a byte is the file's own. Where they differ, the pair of bytes tells which byte
/// of the unknown window was copied there.

#include "io/gzip/gzip_index.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>

#include "exec/share.hpp"
#include "io/files/progress_meter.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::io {
namespace {

/// Points lie 256 kB of the file apart, which is about a megabyte of a graph's text. Their windows
/// so take an eighth of the file's size, or twice that until the join.
constexpr std::uint64_t kPointSpacingBits = 8 << 18;
constexpr int kPointsPerStep = 4;

/// The first window has the low byte of each position. The second differs from it by one more than
/// the position's high byte.
std::string marker_window(bool is_second) {
  std::string window(kWindowBytes, '\0');
  for (std::size_t at = 0; at < kWindowBytes; ++at) {
    window[at] = static_cast<char>(is_second ? at ^ (1 + (at >> 8)) : at);
  }
  return window;
}

/// Decompresses from a block's start up to the first block that begins at bit `end` or later.
class Scan {
 public:
  enum class Window : std::uint8_t { known, unknown };

  Scan(const PackedFile& file, const AccessPoint& start, Window window, std::uint64_t end)
      : begin_(start.bit), reached_(start.bit), end_(end) {
    const auto inflater = [&](bool is_second) {
      return std::make_unique<Inflater>(
          file,
          window == Window::known ? start : AccessPoint{start.bit, 0, marker_window(is_second)},
          Inflater::Crc::skipped);
    };
    first_ = inflater(false);
    second_ = window == Window::unknown ? inflater(true) : nullptr;
  }

  [[nodiscard]] std::uint64_t begin() const { return begin_; }
  [[nodiscard]] bool is_done() const { return reached_ >= end_; }
  /// The compressed bytes that have been scanned.
  [[nodiscard]] std::uint64_t bytes() const {
    return std::max(first_->packed_offset(), begin_ / 8) - begin_ / 8;
  }

  /// Goes on to the next access point.
  void advance() {
    const std::uint64_t stop = std::min(end_, reached_ + kPointSpacingBits);
    first_->skip(stop);
    Mark mark{{first_->boundary(), first_->check().length, first_->window()}};
    if (second_) {
      second_->skip(stop);
      mark.second_window = second_->window();
      // Nothing unknown is left after a member's end, and in some texts it dies out by itself.
      if (mark.second_window == mark.point.window) {
        second_.reset();
      }
    }
    reached_ = mark.point.bit;
    marks_.push_back(std::move(mark));
  }

  /// Advances by a few points. Bad data only end the scan, since they may come from a wrong guess.
  void try_step() {
    try {
      for (int point = 0; point < kPointsPerStep && !is_done(); ++point) {
        advance();
      }
    } catch (const DamagedFile&) {
      end_ = reached_;
    }
  }

  /// Gives the scan its true start, and returns its true end. Only that one window is resolved,
  /// since the other ranks are waiting for it.
  AccessPoint join(const AccessPoint& start) {
    offset_ = start.offset;
    // A member's first windows are short. A copy from before them fails when the text is read.
    unknown_ = std::string(kWindowBytes - start.window.size(), '\0') + start.window;
    return marks_.empty() ? start : resolved(marks_.back());
  }

  /// Moves the points of a scan that has been joined to the end of a list.
  void append_to(std::vector<AccessPoint>& points) {
    for (Mark& mark : marks_) {
      points.push_back(resolved(std::move(mark)));
    }
  }

 private:
  struct Mark {
    AccessPoint point;  ///< Its offset counts from the scan's start.
    std::string second_window;
  };

  [[nodiscard]] AccessPoint resolved(Mark mark) const {
    std::string& window = mark.point.window;
    for (std::size_t at = 0; at < mark.second_window.size(); ++at) {
      const auto low = static_cast<unsigned char>(window[at]);
      const std::size_t difference = low ^ static_cast<unsigned char>(mark.second_window[at]);
      if (difference != 0) {
        window[at] = unknown_[(difference - 1) << 8 | low];
      }
    }
    mark.point.offset += offset_;
    return std::move(mark.point);
  }

  std::uint64_t begin_;
  std::uint64_t reached_;
  std::uint64_t end_;
  std::unique_ptr<Inflater> first_;
  std::unique_ptr<Inflater> second_;
  std::vector<Mark> marks_;
  std::uint64_t offset_ = 0;  ///< The true start's offset and window, once they are known.
  std::string unknown_;
};

/// One thread's part of the file, in bits.
struct Segment {
  std::uint64_t begin;
  std::uint64_t end;
  std::optional<Scan> scan;  ///< Empty if no block was found.
};

std::vector<Segment> segments_of(const comm::Context& context, const PackedFile& file) {
  // Scanning and then reading decompress a byte three times, which needs four threads to pay.
  constexpr int kMinThreadsAlone = 4;
  const comm::Communicator& ranks = context.ranks();
  const int threads = context.device().threads();
  // No rank needs the end of the last one's share, which is scanned only for its own threads' sake.
  if (ranks.rank() + 1 == ranks.size() && threads < (ranks.size() == 1 ? kMinThreadsAlone : 2)) {
    return {};
  }
  const std::uint64_t first = exec::share(file.size(), ranks.rank(), ranks.size());
  const std::uint64_t bytes = exec::share(file.size(), ranks.rank() + 1, ranks.size()) - first;
  const auto start = [&](int thread) { return 8 * (first + exec::share(bytes, thread, threads)); };
  std::vector<Segment> segments;
  segments.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    segments.push_back({start(thread), start(thread + 1)});
  }
  return segments;
}

void scan_segments(const comm::Context& context, const PackedFile& file,
                   std::vector<Segment>& segments, const Observer& observer) {
  const auto on_each = [&](const auto& work) {
    exec::in_grains(context.device(), {segments.size(), 1},
                    [&](int, std::uint64_t index, std::uint64_t) { work(segments[index]); });
  };
  context.ranks().together([&] {
    on_each([&](Segment& segment) {
      if (segment.begin == 0) {
        segment.scan.emplace(file, AccessPoint{}, Scan::Window::known, segment.end);
      } else if (const auto bit = guess_block(file, segment.begin, segment.end)) {
        segment.scan.emplace(file, AccessPoint{*bit}, Scan::Window::unknown, segment.end);
      }
    });
  });
  const std::uint64_t total =
      context.ranks().sum(segments.empty() ? 0 : (segments.back().end - segments[0].begin) / 8);
  ProgressMeter(context.ranks(), observer, megabytes_of(file.path(), total, "indexed"))
      .run([&]() -> std::optional<std::uint64_t> {
        on_each([](Segment& segment) {
          if (segment.scan) {
            segment.scan->try_step();
          }
        });
        bool is_done = true;
        std::uint64_t bytes = 0;
        for (const Segment& segment : segments) {
          is_done = is_done && (!segment.scan || segment.scan->is_done());
          bytes += segment.scan ? segment.scan->bytes() : 0;
        }
        return is_done ? std::nullopt : std::optional(bytes);
      });
}

/// The scans that lead, without a gap, from a rank's true start to its true end.
struct Chain {
  AccessPoint end;
  std::vector<Scan> scans;
  std::uint64_t serial_bytes = 0;

  void add(Scan scan) {
    end = scan.join(end);
    scans.push_back(std::move(scan));
  }

  void decompress_to(const PackedFile& file, std::uint64_t bit) {
    if (end.bit < bit) {
      Scan scan(file, end, Scan::Window::known, bit);
      while (!scan.is_done()) {
        scan.advance();
      }
      serial_bytes += scan.bytes();
      add(std::move(scan));
    }
  }

  void add(const PackedFile& file, Segment& segment) {
    if (segment.scan) {
      decompress_to(file, segment.scan->begin());  // A guess passes over blocks of other kinds.
      if (end.bit == segment.scan->begin()) {
        add(std::move(*segment.scan));
      }
    }
    decompress_to(file, segment.end);
  }
};

AccessPoint broadcast_point(const comm::Communicator& ranks, const AccessPoint& point, int root) {
  std::array numbers{point.bit, point.offset};
  std::string bytes(sizeof numbers, '\0');
  std::memcpy(bytes.data(), numbers.data(), sizeof numbers);
  bytes = ranks.broadcast(bytes + point.window, root);
  std::memcpy(numbers.data(), bytes.data(), sizeof numbers);
  return {numbers[0], numbers[1], bytes.substr(sizeof numbers)};
}

}  // namespace

GzipIndex index_gzip(const comm::Context& context, const PackedFile& file,
                     const Observer& observer) {
  const comm::Communicator& ranks = context.ranks();
  std::vector<Segment> segments = segments_of(context, file);
  scan_segments(context, file, segments, observer);
  GzipIndex index;
  Chain chain;
  for (int turn = 0; turn < ranks.size(); ++turn) {
    ranks.together([&] {
      if (turn == ranks.rank()) {
        index.points = {chain.end};
        for (Segment& segment : segments) {
          chain.add(file, segment);
        }
      }
    });
    chain.end = broadcast_point(ranks, chain.end, turn);
  }
  for (Scan& scan : chain.scans) {
    scan.append_to(index.points);
  }
  index.serial_bytes = chain.serial_bytes;
  return index;
}

}  // namespace lockstep::io
