/// Tests run files and checkpoints: round trips across decompositions, damage, and refusals.

#include <filesystem>
#include <numeric>

#include "io/hdf5/hdf5.hpp"
#include "io/long_run/checkpoints.hpp"
#include "io/parallel/raw_file.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using Names = std::vector<std::string>;

constexpr std::uint64_t kRows = 3;
constexpr std::uint64_t kColumns = 500;

/// This rank's share of a table along one axis. With four ranks, one gets no row.
reduce::Block share(int axis) {
  reduce::Block block{{kRows, kColumns}, {0, 0}, {kRows, kColumns}};
  const auto bound = [&](int rank) { return block.shape[axis] * rank / world().ranks().size(); };
  block.start[axis] = bound(world().ranks().rank());
  block.count[axis] = bound(world().ranks().rank() + 1) - block.start[axis];
  return block;
}

std::vector<double> cells(const reduce::Block& block) {
  std::vector<double> values;
  for (std::uint64_t row = block.start[0]; row < block.start[0] + block.count[0]; ++row) {
    for (std::uint64_t i = 0; i < block.count[1]; ++i) {
      values.push_back(static_cast<double>(1000 * row + block.start[1] + i) / 3);
    }
  }
  return values;
}

void save_step(io::Checkpoints& checkpoints, std::uint64_t step) {
  checkpoints.save([&](io::RunFileWriter& file) {
    file.set("step", step);
    file.write("table", share(0), cells(share(0)));
  });
}

struct Restored {
  std::uint64_t step = 0;
  std::string notices;
};

Restored restore(io::Checkpoints& checkpoints) {
  Restored found;
  checkpoints.restore(
      [&](const io::RunFileReader& file) {
        const std::vector<double> table = file.read("table", share(1));
        CHECK(table == cells(share(1)));
        found.step = file.whole("step");
      },
      io::Log({[&](const std::string& notice) { found.notices += notice; }}));
  return found;
}

io::Checkpoints resuming(const std::string& path) {
  return {world(), {.output = path, .resume = true}, "test"};
}

TEST_CASE("a run file gives back its values on another decomposition", "[io]") {
  const Scratch scratch;
  const std::string path = scratch / ("a run: {1} 100%" + std::string(200, '_') + ".h5");
  const std::vector<double> series{0.1, -0.0, 1e300};
  const std::vector<io::Value> values{~std::uint64_t{0}, 0.1, "caf\xc3\xa9 = \"{}\"\n", ""};
  io::RunFileWriter writer(world(), path, "test");
  for (std::size_t i = 0; i < values.size(); ++i) {
    writer.set("group/" + std::to_string(i), values[i]);
  }
  writer.write("series", series);
  writer.write("none", {});
  writer.write("table", share(0), cells(share(0)));
  CHECK_FALSE(std::filesystem::exists(path));
  writer.commit();

  const io::RunFileReader reader(world(), path, "test");
  for (std::size_t i = 0; i < values.size(); ++i) {
    CHECK(reader.get("group/" + std::to_string(i)) == values[i]);
  }
  CHECK_FALSE(reader.has("other/0"));
  CHECK(reader.read("series") == series);
  CHECK(reader.read("none").empty());
  CHECK(reader.read("table", share(1)) == cells(share(1)));
  CHECK(scratch.names().size() == 1);
  CHECK(std::filesystem::file_size(path) < 2 * kRows * kColumns * sizeof(double));
}

TEST_CASE("each rank gets its block of a gzip file that is unpacked in several pieces", "[io]") {
  constexpr std::uint64_t kLines = 9;
  constexpr std::uint64_t kLineBytes = 1'000'003;
  const auto byte_at = [](std::uint64_t offset) { return static_cast<char>(offset % 251); };
  std::string bytes(kLines * kLineBytes, 0);
  for (std::uint64_t offset = 0; offset < bytes.size(); ++offset) {
    bytes[offset] = byte_at(offset);
  }
  const Scratch scratch;
  const std::string path = scratch.write_gzip("table.gz", "header" + bytes);
  const comm::Communicator& ranks = world().ranks();
  const auto bound = [&](int rank) { return kLineBytes * rank / ranks.size(); };
  const std::uint64_t first = bound(ranks.rank());
  const std::uint64_t width = bound(ranks.rank() + 1) - first;
  std::string own(kLines * width, 0);
  const reduce::Block block{{kLines, kLineBytes}, {0, first}, {kLines, width}};
  io::stream_blocks(ranks, path, 6, std::span(&block, 1), 1, [&](const io::BlockPart& part) {
    std::ranges::copy(part.bytes,
                      std::as_writable_bytes(std::span(own)).subspan(part.first).data());
  });
  std::string expected;
  for (std::uint64_t line = 0; line < kLines; ++line) {
    expected += bytes.substr(line * kLineBytes + first, width);
  }
  CHECK((own == expected));
}

TEST_CASE("a failed save leaves the last checkpoint and nothing else", "[io]") {
  const Scratch scratch;
  io::Checkpoints checkpoints = resuming(scratch / "run.h5");
  CHECK(restore(checkpoints).step == 0);
  save_step(checkpoints, 1);
  const auto too_much = [](io::RunFileWriter& file) {
    file.write("huge", {{std::uint64_t{1} << 56}, {0}, {0}}, {});
  };
  check_mentions(message_of<Error>([&] { checkpoints.save(too_much); }), "no space left");
  CHECK(scratch.names() == Names{"run.h5"});
  CHECK(restore(checkpoints).step == 1);
}

TEST_CASE("a damaged checkpoint gives way to the one before", "[io]") {
  const Scratch scratch;
  const std::string path = scratch / "run.h5";
  io::Checkpoints first = resuming(path);
  for (const std::uint64_t step : {1, 2, 3}) {
    save_step(first, step);
  }
  CHECK(scratch.names() == Names{"run.h5", "run.h5.previous"});
  const std::string good = read_file(path);
  const std::string previous = read_file(io::previous_path(path));
  std::string flipped = good;
  flipped[good.size() - 1000] ^= 1;

  for (const std::string& bad : {flipped, good.substr(0, good.size() / 2), std::string(),
                                 replaced(good, "lockstep run", "lockstep ran")}) {
    scratch.write("run.h5", bad);
    io::Checkpoints checkpoints = resuming(path);
    const Restored found = restore(checkpoints);
    CHECK(found.step == 2);
    check_mentions(found.notices, "going on from " + io::previous_path(path));
    save_step(checkpoints, 3);
    CHECK(read_file(path) == good);
    CHECK(read_file(io::previous_path(path)) == previous);
  }

  world().ranks().barrier();  // Every rank must have read the file before it is removed.
  world().ranks().on_root([&] { std::filesystem::remove(path); });
  io::Checkpoints orphaned = resuming(path);
  check_mentions(restore(orphaned).notices, "is missing; going on from " + io::previous_path(path));

  scratch.write("run.h5", flipped);
  scratch.write("run.h5.previous", "");
  io::Checkpoints hopeless = resuming(path);
  check_mentions(message_of<DamagedFile>([&] { restore(hopeless); }), "wrong checksum on table");
}

TEST_CASE("an existing run is left alone unless asked", "[io]") {
  const Scratch scratch;
  const std::string path = scratch / "run.h5";
  io::Checkpoints first = resuming(path);
  save_step(first, 1);
  save_step(first, 2);
  const auto refusal = [](const io::CheckpointSettings& settings) {
    return message_of<InputError>([&] { io::Checkpoints(world(), settings, "test"); });
  };
  check_mentions(refusal({.output = path}), "already exists");
  check_mentions(refusal({.output = path, .resume = true, .overwrite = true}), "give one of them");
  check_mentions(refusal({.resume = true}), "--output");

  io::Checkpoints second(world(), {.output = path, .overwrite = true}, "test");
  CHECK(restore(second).step == 0);
  save_step(second, 9);
  CHECK(scratch.names() == Names{"run.h5"});
}

TEST_CASE("a symbolic link's target gets the checkpoints", "[io]") {
  const Scratch scratch;
  world().ranks().on_root([&] { std::filesystem::create_symlink("real.h5", scratch / "link.h5"); });
  io::Checkpoints checkpoints = resuming(scratch / "link.h5");
  save_step(checkpoints, 1);
  save_step(checkpoints, 2);
  CHECK(scratch.names() == Names{"link.h5", "real.h5", "real.h5.previous"});
  CHECK(std::filesystem::is_symlink(scratch / "link.h5"));
  CHECK(restore(checkpoints).step == 2);
}

TEST_CASE("other applications' files and newer formats are refused by name", "[io]") {
  const Scratch scratch;
  const std::string path = scratch / "run.h5";
  const auto refusal = [&](const std::vector<std::pair<std::string, io::Value>>& attributes) {
    {
      const auto file = io::hdf5::File::create(world().ranks(), path);
      for (const auto& [name, value] : attributes) {
        io::hdf5::write_attribute(file, ".", name, value);
      }
    }
    return message_of<InputError>([&] { io::RunFileReader(world(), path, "test"); });
  };
  check_mentions(refusal({}), "not a Lockstep run file");
  check_mentions(refusal({{"format", "lockstep run"}, {"format_version", std::uint64_t{99}}}),
                 "format version 99");
  check_mentions(refusal({{"format", "lockstep run"},
                          {"format_version", io::kRunFormatVersion},
                          {"application", "md"}}),
                 "a run of 'md'");
}

}  // namespace
}  // namespace lockstep::test
