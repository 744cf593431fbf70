#include "lockstep/io/long_run.hpp"

#include "lockstep/error.hpp"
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

TEST_CASE("a long run refuses a course that it could not follow", "[io]") {
  io::LongRun run(world(), {}, {"test", "beads"}, {});
  const auto write = [](io::RunFileWriter& /*file*/) {};
  for (const io::Course& course : {io::Course{.total = 1},
                                   {.total = 1, .write = write, .grain = 0},
                                   {.total = 1, .write = write, .first_stride = 0}}) {
    check_mentions(message_of<Error>([&] { run.begin(course); }), "course needs");
  }
}

TEST_CASE("a long run's seconds leave out a save before the first step", "[io]") {
  using Clock = std::chrono::steady_clock;
  const Scratch folder;
  Clock::time_point written;
  const comm::Context context = alone(1);
  io::LongRun run(context, {.output = folder / std::to_string(world().ranks().rank())},
                  {"test", "beads"}, {});
  run.open([](const io::RunFileReader* /*file*/) {});
  run.begin({.total = 1, .write = [&](io::RunFileWriter& /*file*/) { written = Clock::now(); }});
  run.save();
  run.reached(1);
  const std::chrono::duration<double> since_written = Clock::now() - written;
  CHECK(run.finish().seconds <= since_written.count());
}

}  // namespace
}  // namespace lockstep::test
