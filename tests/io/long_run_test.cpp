#include "lockstep/io/long_run.hpp"

#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

/// What a run that only counts has told its observer, and which of its states it has written.
struct Counted {
  std::vector<std::uint64_t> shown;
  std::vector<std::uint64_t> written;
  std::string notices;
  io::Effort effort;
};

Counted count_to(std::uint64_t total, const io::CheckpointSettings& settings,
                 const std::string& command = "up") {
  Counted counted;
  io::LongRun run(world(), settings, {"test", "beads", command},
                  {[&](const std::string& notice) { counted.notices += notice; },
                   [&](const io::Progress& progress) { counted.shown.push_back(progress.done); }});
  std::uint64_t done = 0;
  run.open(
      [&](const io::RunFileReader* file) { done = file != nullptr ? file->whole("done") : 0; });
  const auto write = [&](io::RunFileWriter& file) {
    file.set("done", done);
    counted.written.push_back(done);
  };
  run.begin({.done = done, .total = total, .write = write, .grain = 4, .first_stride = 100});
  while (done < total) {
    done = run.next_stop(done);
    run.reached(done);
  }
  counted.effort = run.finish();
  return counted;
}

TEST_CASE("a long run stops at each checkpoint, and writes no state twice", "[io]") {
  using Steps = std::vector<std::uint64_t>;
  const Scratch folder;
  const io::CheckpointSettings settings{.output = folder / "run.h5", .every = 7, .resume = true};
  const Counted first = count_to(19, settings);
  CHECK(first.written == Steps{8, 16, 19});
  CHECK(first.shown == Steps{0, 8, 16, 19});

  const Counted second = count_to(32, settings);
  CHECK(second.written == Steps{24, 32});
  CHECK(second.shown == Steps{19, 24, 32});
  CHECK(second.effort.resumed_at == 19);
  CHECK(second.notices == "going on from 19 beads");

  CHECK(count_to(32, settings).written.empty());
  check_mentions(message_of<InputError>([&] { count_to(31, settings); }),
                 "run.h5: already holds 32 beads, more than the 31 asked for");
  check_mentions(message_of<InputError>([&] { count_to(40, settings, "down"); }),
                 "is from test up, which test down can't resume");
}

}  // namespace
}  // namespace lockstep::test
