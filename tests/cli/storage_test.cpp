/// What the program asks of a cluster's file system, and how it copes with that system's limits.
#include "cli/storage.hpp"

#include <hdf5.h>

#include <algorithm>

namespace lockstep::test {
namespace {

constexpr const char* kSplitRun = "gauge run --size 8,8,8,8 --start hot --output run.h5 --updates ";

std::vector<std::string> temporary_names(const Shell& shell) {
  std::vector<std::string> names = shell.folder.names();
  std::erase_if(names,
                [](const std::string& name) { return name.find("partial") == std::string::npos; });
  return names;
}

TEST_CASE("without fallocate, a run file takes few accesses and no files for each rank",
          "[.cli][storage]") {
  const Shell shell;
  const auto run = [&](int ranks, const std::string& words) {
    return on_cluster_storage(shell, ranks, "STORAGE_NO_FALLOCATE=1", kSplitRun + words).json();
  };
  const nlohmann::json written = run(4, "1 --grid 2,1,1,2");
  // The root creates a trial file and two checkpoints. Each rank holds 256 rows of the lattice.
  CHECK(storage_accesses(shell, "create", ".partial").size() == 3);
  CHECK(storage_accesses(shell, "write", ".partial").size() < 100);

  CHECK(run(4, "1 --resume --grid 2,1,1,2").at("digest") == written.at("digest"));
  const std::size_t reads_on_four = storage_accesses(shell, "read", "run.h5").size();
  CHECK(run(0, "1 --resume").at("digest") == written.at("digest"));
  CHECK(reads_on_four < 2 * storage_accesses(shell, "read", "run.h5").size());
}

TEST_CASE("a large array is aligned, and is written and read in bounded pieces",
          "[.cli][storage]") {
  constexpr std::int64_t kMebibyte = 1 << 20;
  const Shell shell;
  const std::string run = "gauge run --size 16,16,16,8 --updates 0 --output run.h5 ";
  const auto written = on_cluster_storage(shell, 0, "STORAGE_NO_FALLOCATE=1", run).json();
  CHECK(std::ranges::max(storage_accesses(shell, "write", ".partial")) <= 16 * kMebibyte);
  CHECK(on_cluster_storage(shell, 0, "", run + "--resume").json().at("digest") ==
        written.at("digest"));
  CHECK(std::ranges::max(storage_accesses(shell, "read", "run.h5")) <= 16 * kMebibyte);

  const hid_t file = H5Fopen((shell.folder / "run.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t links = H5Dopen2(file, "links", H5P_DEFAULT);
  CHECK(H5Dget_storage_size(links) > 16 * kMebibyte);
  CHECK(H5Dget_offset(links) % kMebibyte == 0);
  H5Dclose(links);
  H5Fclose(file);
}

TEST_CASE("other codes' files take few accesses when x is split", "[.cli][storage]") {
  const Shell shell;
  const auto run = [&](const std::string& words) {
    return on_cluster_storage(shell, 2, "", words + " --grid 2,1,1,1").json();
  };
  for (const std::string format : {"nersc", "ildg", "openqcd"}) {
    CAPTURE(format);
    run(kSplitRun + ("1 --overwrite --discard 0 --save-every 1 --save-format " + format));
    CHECK(storage_accesses(shell, "write", ".partial").size() < 100);
    const std::string kept = "run.000001." + format;
    run("gauge run --updates 0 --beta 6 --start " + kept);
    CHECK(storage_accesses(shell, "read", kept).size() < 30);
  }
}

TEST_CASE("without fallocate, a full disk is an error that spares the last checkpoint",
          "[.cli][storage]") {
  const Shell shell;
  const std::string run = "gauge run --size 4,4,4,4 --start hot --output run.h5 --resume ";
  REQUIRE(shell.lockstep(0, run + "--updates 1").status == 0);
  const std::string checkpoint = read_file(shell.folder / "run.h5");
  // The disk fills in an array, in the metadata that closing the file writes, and in a NERSC file.
  for (const auto& [writes, more] :
       {std::pair{0, ""}, {12, ""}, {1, "--discard 0 --save-every 1 --save-format nersc"}}) {
    CAPTURE(writes);
    const Outcome outcome = on_cluster_storage(
        shell, 3, fmt::format("STORAGE_NO_FALLOCATE=1 STORAGE_WRITES={}", writes),
        run + "--updates 2 " + more);
    check_one_error(outcome, "the disk or the quota is full", 1);
    CHECK((read_file(shell.folder / "run.h5") == checkpoint));
    CHECK(temporary_names(shell).empty());
  }
}

TEST_CASE("a node that caches names never writes into an earlier checkpoint", "[.cli][storage]") {
  const Shell shell;
  // The lattice is large enough for the second rank to write a piece of both checkpoints.
  const std::string run = "gauge run --size 16,16,16,8 --overrelax 0 --output run.h5 --updates 1 ";
  const auto written = on_cluster_storage(shell, 2, "STORAGE_NAME_CACHE=1", run).json();
  const auto resumed = on_cluster_storage(shell, 2, "", run + "--resume").json();
  CHECK(resumed.at("resumed_at") == 1);
  CHECK(resumed.at("digest") == written.at("digest"));
}

TEST_CASE("a killed job's temporary file is removed, and no other file", "[.cli][storage]") {
  const Shell shell;
  const auto run = [&](const std::string& settings, const std::string& output) {
    return on_cluster_storage(shell, 0, settings,
                              "gauge run --size 2,2,2,2 --updates 1 --output " + output);
  };
  CHECK(run("STORAGE_KILL=1", "other.h5").status != 0);
  const std::vector<std::string> others = temporary_names(shell);
  CHECK(run("STORAGE_KILL=1", "run.h5").status != 0);
  CHECK(temporary_names(shell).size() > others.size());
  CHECK(run("", "run.h5").status == 0);
  CHECK(temporary_names(shell) == others);

  shell.folder.write("notes", "mine");
  std::filesystem::create_symlink("notes", shell.folder / "third.h5.partial");
  CHECK(run("", "third.h5").status == 0);
  CHECK(read_file(shell.folder / "notes") == "mine");
}

TEST_CASE("checkpoints come every ten minutes, or as seldom as keeps them to a tenth of the time",
          "[.cli][storage]") {
  for (const auto& [saving, period] : {std::pair{1, 600}, {300, 3000}}) {
    const Shell shell;
    const Outcome outcome =
        on_cluster_storage(shell, 0, fmt::format("STORAGE_SYNC_SECONDS={}", saving),
                           "gauge run --size 2,2,2,2 --updates 400 --output run.h5");
    REQUIRE(outcome.status == 0);
    const std::vector<std::int64_t> times = storage_accesses(shell, "sync", ".");
    REQUIRE(times.size() > 2);
    CHECK(times[1] - times[0] >= period);
    CHECK(times[1] - times[0] < period + 150);
  }
}

}  // namespace
}  // namespace lockstep::test
