/// The one text reader, on every way in which a file may be stored.
#include <unistd.h>

#include <array>
#include <random>

#include "io/text/cells.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

/// One text in two encodings, as the compiler writes them.
struct EncodedText {
  std::string utf8;
  std::u16string utf16;
};

/// Lines of characters of every length, far longer in all than the decoder's buffer.
EncodedText random_lines(unsigned seed) {
  const std::array<EncodedText, 5> characters{{{"a", u"a"},
                                               {"\u00e9", u"\u00e9"},
                                               {"\u03c6\u6f22", u"\u03c6\u6f22"},
                                               {"\U0001f600", u"\U0001f600"},
                                               {"z\n", u"z\n"}}};
  std::mt19937 random(seed);
  EncodedText text;
  for (int i = 0; i <= 100'000; ++i) {
    const EncodedText& next = i < 100'000 ? characters[random() % 5] : characters.back();
    text.utf8 += next.utf8;
    text.utf16 += next.utf16;
  }
  return text;
}

std::string utf16_bytes(const std::u16string& units, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\ufeff" + units) {
    const auto high = static_cast<char>(unit >> 8);
    const auto low = static_cast<char>(unit);
    bytes += is_big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

std::string lines_between(io::TextFile& file, std::uint64_t begin, std::uint64_t end) {
  std::string text;
  file.select(begin, end);
  for (auto piece = file.next(5000); !piece.text.empty(); piece = file.next(5000)) {
    text += piece.text;
  }
  return text;
}

TEST_CASE("a text reads alike in UTF-8, UTF-16 and gzip, whole or in stretches", "[io]") {
  const Scratch folder;
  const EncodedText text = random_lines(GENERATE(1U, 2U));
  for (const std::string& path :
       {folder.write("plain", text.utf8), folder.write("marked", "\xef\xbb\xbf" + text.utf8),
        folder.write("little", utf16_bytes(text.utf16, false)),
        folder.write_gzip("big.gz", utf16_bytes(text.utf16, true))}) {
    CAPTURE(path);
    CHECK((io::read_text(path, text.utf8.size()) == text.utf8));
    io::TextFile file(path);
    REQUIRE(file.size() == text.utf8.size());
    const std::uint64_t cut = text.utf8.size() / 2;
    const std::string later = lines_between(file, cut, io::TextFile::kEnd);
    CHECK((lines_between(file, 0, cut) + later == text.utf8));
    const auto line_ends = std::ranges::count(text.utf8.substr(0, cut), '\n');
    CHECK(file.line_at(cut) == 1 + static_cast<std::uint64_t>(line_ends));
  }
}

TEST_CASE("broken UTF-16 is refused, with the place of the fault", "[io]") {
  const Scratch folder;
  const std::string sound = utf16_bytes(u"ab", false);
  const std::string lone_surrogate = sound + std::string("\x00\xdc", 2) + sound;
  for (const std::string& path :
       {folder.write("lone", lone_surrogate), folder.write("cut", sound + "c")}) {
    check_mentions(message_of<InputError>([&] { io::read_text(path, 100); }),
                   "not valid UTF-16 at byte 6");
  }
}

TEST_CASE("a text that is read once may come through a pipe, with any line ends", "[io]") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const std::string bytes = utf16_bytes(std::u16string(300, u'x') + u"\r\ny\rz\n", false);
  REQUIRE(write(ends[1], bytes.data(), bytes.size()) == std::ssize(bytes));
  close(ends[1]);
  CHECK(io::read_text("/dev/fd/" + std::to_string(ends[0]), 1000) ==
        std::string(300, 'x') + "\ny\nz\n");
  close(ends[0]);
}

TEST_CASE("quotes protect separators in a cell, and brackets do if asked", "[io]") {
  CHECK(io::split_cells(R"(a, "b,""c""" ,)", ',') == io::Cells{"a", R"(b,"c")", ""});
  CHECK(io::split_cells("V(a,b),c", ',') == io::Cells{"V(a", "b)", "c"});
  CHECK(io::split_cells("V(a, b)  c", ' ', io::Brackets::protect) == io::Cells{"V(a, b)", "c"});
}

}  // namespace
}  // namespace lockstep::test
