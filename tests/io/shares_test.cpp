/// Tests the division of gzipped and UTF-16 text among ranks and threads, and the progress meter.

#include <fmt/format.h>
#include <zlib.h>

#include <random>

#include "io/files/progress_meter.hpp"
#include "io/gzip/gzip_index.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

struct Packing {
  int level = 6;
  int strategy = Z_DEFAULT_STRATEGY;
  int memory_level = 5;  ///< It sets the length of a block, which is short here.
  std::size_t part_bytes = ~std::size_t{0};
  /// How each part ends. Z_FINISH makes it a member, as bgzip does; pigz flushes.
  int flush = Z_FINISH;
};

/// Only the root's result is of use.
std::string deflated(std::string text, const Packing& packing = {}) {
  if (!world().ranks().is_root()) {
    return {};
  }
  z_stream stream{};
  deflateInit2(&stream, packing.level, Z_DEFLATED, 31, packing.memory_level, packing.strategy);
  std::string extra = "BC..";
  gz_header header{.extra = reinterpret_cast<Bytef*>(extra.data()), .extra_len = 4};
  deflateSetHeader(&stream, &header);
  std::string packed(2 * text.size() + 1000, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  std::size_t left = text.size();
  do {
    stream.avail_in = static_cast<uInt>(std::min(left, packing.part_bytes));
    left -= stream.avail_in;
    if (deflate(&stream, left == 0 ? Z_FINISH : packing.flush) == Z_STREAM_END) {
      deflateReset(&stream);
    }
  } while (left > 0);
  packed.resize(packed.size() - stream.avail_out);
  deflateEnd(&stream);
  return packed;
}

/// Like a sorted edge list, whose line ends are copied from one line to the next for ever.
std::string edge_lines(int count) {
  std::mt19937 random(5);
  std::string text;
  for (int line = 0; line < count; ++line) {
    text += fmt::format("{} {}\r\n", random() % 1000000, line / 20);
  }
  return text;
}

/// Returns this rank's share, after checking the whole file.
std::string read_share(const comm::Context& context, io::TextFile& file) {
  const io::ByteRange share = file.share(context, 0, {});
  std::string text;
  context.ranks().together([&] {
    file.select(share.begin, share.end);
    for (auto piece = file.next(1500000); !piece.text.empty(); piece = file.next(70000)) {
      text += piece.text;
    }
  });
  file.verify_shares();
  return text;
}

/// Checks that the shares make up the text, and returns the length of the longest.
std::uint64_t check_shares(const comm::Context& context, const std::string& path,
                           const std::string& text) {
  io::TextFile file(path, &context.device());
  const std::string own = read_share(context, file);
  const std::vector<std::uint64_t> offsets = context.ranks().offsets(own.size());
  REQUIRE(offsets.back() == text.size());
  CHECK((own == text.substr(offsets[context.ranks().rank()], own.size())));
  CHECK(file.line_in_shares(context.ranks(), text.size()) ==
        static_cast<std::uint64_t>(1 + std::ranges::count(text, '\n')));
  return context.ranks().max_whole(own.size());
}

std::uint64_t serial_bytes(const comm::Context& context, const std::string& path) {
  return context.ranks().sum(io::index_gzip(context, io::PackedFile(path), {}).serial_bytes);
}

TEST_CASE("the ranks read equal shares of a gzip file, however it was packed", "[io][shares]") {
  const Scratch scratch;
  const std::string text = edge_lines(30000);
  const std::vector<std::tuple<std::string, std::string, bool>> files{
      {"usual", deflated(text), true},
      {"fast", deflated(text, {.level = 1}), true},
      {"bgzip", deflated(text, {.part_bytes = 5000}) + deflated(""), true},
      {"members", deflated("") + deflated(text, {.part_bytes = 150000}), true},
      {"pigz", deflated(text, {.part_bytes = 5000, .flush = Z_SYNC_FLUSH}), true},
      {"padded", deflated(text) + std::string(100, '\0'), true},
      {"stored", deflated(text, {.level = 0, .part_bytes = 5000, .flush = Z_SYNC_FLUSH}), false},
      {"fixed", deflated(text, {.strategy = Z_FIXED}), false}};
  for (const int threads : {1, 4}) {
    const comm::Context context = context_on(world().ranks(), threads);
    for (const auto& [name, bytes, is_parallel] : files) {
      CAPTURE(name, threads);
      const std::string path = scratch.write(name, bytes);
      CHECK(check_shares(context, path, text) < text.size() / world().ranks().size() * 5 / 4);
      const std::uint64_t serial = serial_bytes(context, path);
      CHECK((serial < io::PackedFile(path).size() / 20 || !is_parallel));
    }
  }
}

TEST_CASE("a long gzip file reads right through several access points a rank", "[io][shares]") {
  const Scratch scratch;
  const std::string text = edge_lines(500000);
  const std::string path = scratch.write("long", deflated(text, {.level = 1, .memory_level = 8}));
  for (const int threads : {1, 2, 4}) {
    check_shares(context_on(world().ranks(), threads), path, text);
  }
}

TEST_CASE("false blocks within a gzip file change nothing that is read", "[io][shares]") {
  const Scratch scratch;
  const std::string text = world().ranks().broadcast(deflated(edge_lines(30000))) + " \n";
  // The stored blocks hold another file's blocks, which the guesses find.
  const std::string path = scratch.write("nested", deflated("\n" + text, {.level = 0}));
  const io::PackedFile packed(path);
  CHECK(io::guess_block(packed, 1000, 8 * packed.size()).has_value());
  const comm::Context context = context_on(world().ranks(), 4);
  io::TextFile file(path, &context.device());
  const std::string own = read_share(context, file);
  const std::vector<std::uint64_t> offsets = context.ranks().offsets(own.size());
  REQUIRE(offsets.back() == 1 + text.size());
  CHECK((own == ("\n" + text).substr(offsets[context.ranks().rank()], own.size())));
}

TEST_CASE("a tiny gzip file has more ranks and threads than blocks", "[io][shares]") {
  const Scratch scratch;
  const comm::Context context = context_on(world().ranks(), 30);
  for (const std::string text : {"", "\n", "1 2\n3 4\n"}) {
    check_shares(context, scratch.write("tiny", deflated(text)), text);
  }
}

TEST_CASE("damage anywhere in a divided gzip file is found", "[io][shares]") {
  const Scratch scratch;
  const std::string text = edge_lines(5000);
  const std::string member = world().ranks().broadcast(deflated(text));
  const std::string sound = member + member;
  const comm::Context context = context_on(world().ranks(), GENERATE(1, 4));
  const auto refusal = [&](const std::string& bytes) {
    io::TextFile file(scratch.write("damaged", bytes), &context.device());
    return message_of<DamagedFile>([&] { read_share(context, file); });
  };
  const auto flipped = [&](std::size_t at) {
    std::string bytes = sound;
    bytes[at] ^= 4;
    return bytes;
  };
  for (const std::size_t end : {member.size(), sound.size()}) {
    check_mentions(refusal(flipped(end - 8)), "incorrect data check");
    check_mentions(refusal(flipped(end - 4)), "incorrect length check");
    check_mentions(refusal(sound.substr(0, end - 1)), "truncated");
    check_mentions(refusal(sound.substr(0, end - 5000)), "truncated");
    for (const std::size_t back : {100, 3000, 7000}) {
      check_mentions(refusal(flipped(end - back)), "gzip data");
    }
  }
}

TEST_CASE("shares of UTF-16 begin between characters", "[io][shares]") {
  const Scratch scratch;
  std::string text;
  std::string little = "\xff\xfe";
  // Each further line moves the cuts within the surrogate pairs.
  for (int line = 0; line < 8; ++line) {
    text += "\xf0\x9f\x98\x80\xf0\x9f\x98\x80\xc3\xa9\n";
    little += std::string("\x3d\xd8\x00\xde\x3d\xd8\x00\xde\xe9\x00\n\x00", 12);
    std::string big = little;
    for (std::size_t at = 0; at < big.size(); at += 2) {
      std::swap(big[at], big[at + 1]);
    }
    const Packing in_odd_parts{.part_bytes = 7, .flush = Z_SYNC_FLUSH};
    for (const std::string& bytes : {little, big, deflated(little, in_odd_parts)}) {
      check_shares(world(), scratch.write("wide", bytes), text);
    }
  }
}

TEST_CASE("progress is the same on all ranks, and quick work has none", "[io][shares]") {
  const comm::Communicator& ranks = world().ranks();
  std::vector<std::uint64_t> shown;
  const io::Observer observer{
      .progress = [&](const io::Progress& progress) { shown.push_back(progress.done); }};
  const std::uint64_t size = ranks.size();
  const auto count_to_thirty = [&](double quiet_seconds) {
    std::uint64_t done = 0;
    io::ProgressMeter(ranks, observer, {30 * size, "tens", 10, quiet_seconds, 0}).run([&] {
      return done < 30 ? std::optional(done += 10) : std::nullopt;
    });
  };
  count_to_thirty(1e9);
  CHECK(shown.empty());
  count_to_thirty(0);
  CHECK(shown == std::vector{size, 2 * size, 3 * size});
}

TEST_CASE("the first rank's error is thrown, though it comes last", "[io][shares]") {
  const comm::Communicator& ranks = world().ranks();
  const io::Observer observer;
  int steps = 0;
  const auto fail = [&]() -> std::optional<std::uint64_t> {
    if (!ranks.is_root() || ++steps == 5) {
      throw InputError(fmt::format("rank {} failed", ranks.rank()));
    }
    return steps;
  };
  CHECK(message_of<InputError>([&] {
          io::ProgressMeter(ranks, observer, {10, "steps", 1, 0, 0}).run(fail);
        }) == "rank 0 failed");
}

}  // namespace
}  // namespace lockstep::test
