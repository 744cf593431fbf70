/// A rank's share of a gzip file's text, which it reads without decompressing what comes before.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/gzip/gzip_index.hpp"

namespace lockstep::io {

/// The shares follow each other in the ranks' order, and take about equal parts of the file.
class GzipShare {
 public:
  /// Every rank makes the call.
  GzipShare(const comm::Context& context, const std::string& path, const Observer& observer);

  /// The share's offsets in the text. The last rank's end is `kEndOfGzip`.
  [[nodiscard]] std::uint64_t begin() const { return points_.front().offset; }
  [[nodiscard]] std::uint64_t end() const { return is_last() ? kEndOfGzip : points_.back().offset; }
  /// The share's compressed bytes up to the end of the latest read.
  [[nodiscard]] std::uint64_t packed_bytes_read() const;

  /// Reads on all threads, at `begin()` or later, and even past `end()`. Ascending offsets are
  /// quickest. Returns the number of bytes read, which is short only at the end of the text.
  std::size_t read(std::uint64_t offset, std::span<char> text);

  /// Throws a `DamagedFile` unless the whole text has the CRCs and lengths that the file states.
  /// It first decompresses whatever of the share hasn't been read. Every rank makes the call.
  void verify();

 private:
  // A span is the text from one access point to the next, or from the last to the file's end.

  [[nodiscard]] bool is_last() const {
    return context_->ranks().rank() + 1 == context_->ranks().size();
  }
  [[nodiscard]] std::uint64_t stop_of(std::size_t span) const;
  [[nodiscard]] std::unique_ptr<Inflater> open(std::size_t span) const;
  /// Decompresses the rest of a span, and keeps its check.
  void finish(std::size_t span, Inflater& inflater);

  const comm::Context* context_;
  std::unique_ptr<PackedFile> file_;
  std::vector<AccessPoint> points_;
  std::vector<std::optional<GzipCheck>> checks_;  ///< Those of the spans that have been finished.
  std::unique_ptr<Inflater> latest_;              ///< It stands where the latest read ended.
  std::size_t latest_span_ = 0;
};

}  // namespace lockstep::io
