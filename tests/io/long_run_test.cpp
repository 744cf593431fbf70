/// Tests `LongRun`: checkpoints, time limits, locks, random keys and side outputs.

#include "lockstep/io/long_run.hpp"

#include <set>

#include "io/files/lock.hpp"
#include "io/parallel/raw_file.hpp"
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
  run.begin({.done = done, .total = total, .write = write, .grain = 4, .first_batch = 100});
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
  CHECK(first.written == Steps{0, 8, 16, 19});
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

TEST_CASE("a long run refuses a run file that it could not or may not write", "[io]") {
  const Scratch folder;
  const std::string input = folder.write("in.h5", "data");
  folder.write("mine.h5.lock", "a note");
  const auto refusal = [&](const io::CheckpointSettings& settings) {
    return message_of<InputError>(
        [&] { io::LongRun(world(), settings, {"test", "beads", "", {input}}, {}); });
  };
  check_mentions(refusal({.output = folder / "absent/run.h5"}), "cannot be written");
  check_mentions(refusal({.output = folder / ".", .overwrite = true}), "regular file");
  check_mentions(refusal({.output = input, .overwrite = true}), "is an input too");
  check_mentions(refusal({.output = folder / "mine.h5"}), "mine.h5.lock: is not Lockstep's");
  CHECK(read_file(folder / "mine.h5.lock") == "a note");
  check_mentions(message_of<InputError>([&] { count_to(1, {.overwrite = true}); }), "no effect");
}

TEST_CASE("resuming nothing is refused, unless the settings describe a run", "[io]") {
  const Scratch folder;
  io::Setting<double> mass;
  io::Setting<std::uint64_t> steps;
  const io::Parameters parameters{{"mass", "", io::real(mass, {0, 1}), io::Role::physics},
                                  {"steps", "", io::whole(steps, {0, 9}), io::Role::control}};
  const auto starts = [&](const std::string& input, bool or_start = false) {
    io::LongRun run(world(),
                    {.output = folder / "run.h5", .resume = true, .resume_or_start = or_start},
                    {"test", "beads", "", {input}}, {});
    const auto open = [&] { run.open(parameters, [](const io::RunFileReader* /*file*/) {}); };
    return message_of<InputError>(open).find("nothing to resume") == std::string::npos;
  };
  CHECK((!starts("") && !starts("input") && starts("", true)));
  steps = 5;
  CHECK((!starts("") && starts("input")));
  mass = 0;
  CHECK(starts(""));
}

TEST_CASE("a run stops with a reserve of its time left", "[io]") {
  const Scratch folder;
  const auto after = [&](int seconds) {
    return message_of<Stopped>([&] {
      count_to(1000, {.output = folder / "run.h5",
                      .overwrite = true,
                      .max_time = 4000,
                      .started = std::chrono::steady_clock::now() - std::chrono::seconds(seconds)});
    });
  };
  check_mentions(after(3000), "nothing was thrown");
  check_mentions(after(3850), "stopped by --max-time after 100 beads");
}

TEST_CASE("another rank sees whether a lock holds for it", "[io]") {
  const Scratch folder;
  const comm::Communicator& ranks = world().ranks();
  folder.write("free.lock", "");
  const io::Log log;
  const io::OutputClaim claim(ranks, folder / "held", false, log);
  CHECK(log.warnings().empty());
  CHECK(io::Lock::seems_free(folder / "free"));
  CHECK_FALSE(ranks.any(!ranks.is_root() && io::Lock::seems_free(folder / "held")));
}

TEST_CASE("a key follows the physics and the start, and nothing else", "[io]") {
  double mass = 1;
  int steps = 1;
  int newer = 0;
  const io::Parameter physics{"mass", "", io::real(mass, {0, 9}), io::Role::physics};
  const io::Parameters all{{"steps", "", io::whole(steps, {0, 9}), io::Role::control},
                           {"newer", "", io::whole(newer, {0, 9}), io::Role::physics, 0, "0"},
                           physics};
  std::set keys{io::random_key({physics})};
  steps = 2;
  CHECK(keys.contains(io::random_key(all)));
  CHECK(keys.insert(io::random_key(all, {1})).second);
  newer = 1;
  CHECK(keys.contains(io::random_key(all, {}, {"newer"})));
  CHECK(keys.insert(io::random_key(all)).second);
  mass = std::nextafter(mass, 2);
  CHECK(keys.insert(io::random_key(all)).second);
}

/// Runs one step, and then writes a side output that holds `text`. Returns the output's path.
std::string write_beside(const io::CheckpointSettings& settings, const std::string& path,
                         const std::string& text) {
  io::LongRun run(world(), settings, {"test", "beads"}, {});
  run.open([](const io::RunFileReader* /*file*/) {});
  std::string claimed = run.claim({"note", path}).path;
  run.begin({.total = 1, .write = [](io::RunFileWriter& /*file*/) {}});
  run.reached(1);
  run.write_output("note", [&](const std::string& name) {
    io::write_text(world().ranks(), name, [&] { return text; });
  });
  run.finish();
  return claimed;
}

TEST_CASE("a run replaces only the further output that it wrote, wherever they have moved",
          "[io]") {
  const Scratch folder;
  world().ranks().on_root([&] { std::filesystem::create_directory(folder / "old"); });
  write_beside({.output = folder / "old/run.h5"}, folder / "old/note", "first");
  world().ranks().on_root([&] { std::filesystem::rename(folder / "old", folder / "new"); });
  const io::CheckpointSettings resumed{.output = folder / "new/run.h5", .resume = true};
  CHECK(io::is_same_file(write_beside(resumed, "", "second"), folder / "new/note"));
  CHECK(read_file(folder / "new/note") == "second");

  const auto refusal = [&](const std::string& path) {
    return message_of<InputError>([&] { write_beside(resumed, path, "third"); });
  };
  check_mentions(refusal(folder.write("other", "second")), "is not this run's");
  check_mentions(refusal(resumed.output), "is named for two outputs");
  world().ranks().barrier();
  folder.write("new/note", "edited");
  check_mentions(refusal(""), "is not this run's");
  CHECK(read_file(folder / "new/note") == "edited");
  write_beside({.output = resumed.output, .overwrite = true}, folder / "new/note", "fourth");
  CHECK(read_file(folder / "new/note") == "fourth");
}

TEST_CASE("a copy of a run file leaves the original's further output alone", "[io]") {
  const Scratch folder;
  const std::string note = folder / "note";
  write_beside({.output = folder / "run.h5"}, note, "first");
  const std::string stored = read_file(folder / "run.h5");
  const auto copy_named = [&](const std::string& name) {
    return io::CheckpointSettings{.output = folder.write(name, stored), .resume = true};
  };
  check_mentions(message_of<InputError>([&] { write_beside(copy_named("a.h5"), "", "second"); }),
                 "name another file for the copy's note");
  write_beside(copy_named("a.h5"), folder / "new", "second");
  CHECK(read_file(folder / "new") == "second");
  CHECK(read_file(note) == "first");

  SECTION("but takes it over if the original is gone") {
    world().ranks().barrier();
    world().ranks().on_root([&] { std::filesystem::remove(folder / "run.h5"); });
  }
  SECTION("or damaged") { folder.write("run.h5", stored.substr(0, stored.size() / 2)); }
  SECTION("or is another run by now") {
    write_beside({.output = folder / "run.h5", .overwrite = true}, folder / "other", "other");
  }
  write_beside(copy_named("b.h5"), "", "third");
  CHECK(read_file(note) == "third");
}

TEST_CASE("a long run refuses a schedule that it could not follow", "[io]") {
  io::LongRun run(world(), {}, {"test", "beads"}, {});
  const auto write = [](io::RunFileWriter& /*file*/) {};
  for (const io::Schedule& schedule : {io::Schedule{.total = 1},
                                       {.total = 1, .write = write, .grain = 0},
                                       {.total = 1, .write = write, .first_batch = 0}}) {
    check_mentions(message_of<Error>([&] { run.begin(schedule); }), "schedule needs");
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
