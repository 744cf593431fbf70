/// Helpers that the fuzz targets share.

#include "fuzz/targets/targets.hpp"

#include <zlib.h>

#include <algorithm>

#include "io/files/input_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::test::fuzz {

void insist(bool holds, std::string_view finding) {
  if (!holds) {
    throw Error(std::string(finding));
  }
}

std::string attempt(const std::function<void()>& read) {
  constexpr std::size_t kMaxMessageBytes = 1500;
  try {
    read();
  } catch (const InputError& error) {
    std::string message = error.what();
    if (message.ends_with(" ^")) {  // An expression and a caret follow the message's own line.
      message.erase(message.rfind('\n', message.rfind('\n') - 1));
    }
    insist(!message.empty() && message.size() <= kMaxMessageBytes &&
               std::ranges::none_of(message, [](unsigned char byte) { return byte < ' '; }),
           "the message is not one short line: " + message);
    return message;
  }
  return {};
}

std::string contents_of(const std::string& path) { return io::InputFile(path).head(SIZE_MAX); }

std::string example(const std::string& name) {
  return contents_of(LOCKSTEP_TEST_INPUTS "/" + name);
}

std::string gzipped(std::string text, int level) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  z_stream stream{};
  deflateInit2(&stream, level, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace lockstep::test::fuzz
