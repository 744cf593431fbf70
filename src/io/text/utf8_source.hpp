/// A text file's content as UTF-8, however it is stored.
#pragma once

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "io/files/input_file.hpp"

namespace lockstep::io {

/// Reads a text file, which may be gzipped, as UTF-8. If the byte order mark declares UTF-16, iconv
/// converts the text. Offsets count the bytes of UTF-8 after the mark. Gzip and UTF-16 can be
/// decoded only from the start, so read at ascending offsets; the file may then also be a pipe.
class Utf8Source {
 public:
  /// Throws an `InputError` that says why the file can't be read. If a device is given, its host
  /// threads share the reading of a plain file.
  explicit Utf8Source(const std::string& path, const exec::Device* device = nullptr);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const InputFile& stored() const { return file_; }
  /// The first few hundred bytes before any conversion, which tell binary formats from text.
  [[nodiscard]] std::string_view signature() const { return head_; }

  /// Returns the text's size in bytes. For gzip and UTF-16, this reads the whole file.
  std::uint64_t size();

  /// Returns the number of bytes read, which is less than was asked for only at the end of the
  /// text.
  std::size_t read(std::uint64_t offset, std::span<char> text);

 private:
  struct CloseConverter {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  std::size_t read_stored(std::uint64_t offset, std::span<char> bytes);
  void rewind_utf16();
  /// Replaces `decoded_` by the next part of the text. Returns false at the end.
  bool decode_next();

  std::string path_;
  InputFile file_;
  const exec::Device* device_;
  std::string head_;
  std::size_t utf8_mark_bytes_;

  std::unique_ptr<std::remove_pointer_t<iconv_t>, CloseConverter> utf16_;  ///< Null for UTF-8.
  std::uint64_t stored_offset_ = 0;   ///< The offset of the first unread byte, before conversion.
  std::string undecoded_;             ///< The start of a character that the last read cut.
  std::uint64_t decoded_offset_ = 0;  ///< The offset of `decoded_` in the text.
  std::string decoded_;
};

}  // namespace lockstep::io
