/// HDF5 files read back as the matrices and the graphs that they were made from.
#include <cmath>

#include "lockstep/error.hpp"
#include "lockstep/io/run_file.hpp"
#include "lockstep/sparse/tasks.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("a converted file gives the results and the ids of its text", "[sparse][io]") {
  const auto [name, text, source] = GENERATE(table<std::string, std::string, std::string>(
      {{"general.mtx",
        "%%MatrixMarket matrix coordinate real general\n5 5 3\n1 2 0.5\n2 4 0\n4 1 3\n", "2"},
       {"array.mtx", "%%MatrixMarket matrix array integer symmetric\n3 3\n0\n4\n0\n0\n0\n0\n", "2"},
       {"gaps.txt", "10 9000000000 2.5\n9000000000 30 1\n7 7 1\n", "10"},
       {"from_zero.txt", "0 1\n1 5\n", "1"},
       {"lonely.adjlist", "3 4 5\n4 5\n5\n90\n", "4"},
       {"names.csv", "source,target,weight\nann,\"b, c\",2\n\"b, c\",7,3\n", "ann"}}));
  CAPTURE(name);
  const Scratch folder;
  const std::string original = folder.write(name, text);
  const std::string converted = folder / "converted.h5";
  run_convert(world(), sparse::ConvertTask{.path = original, .output = {converted}});
  const auto results = [&, source = source](const std::string& path) {
    const sparse::Output output{folder / "out.tsv", {}, true};
    const sparse::TraversalTask graph{.path = path, .directed = true, .output = output};
    const auto written = [&](const sparse::TaskResult& result) {
      return result.digest.hex() + read_file(output.path);
    };
    return std::vector{
        written(run_pagerank(world(), sparse::PageRankTask{graph})),
        written(run_shortest_paths(world(), sparse::PathTask{{graph, source}})),
        written(run_multiply(world(), sparse::ProductTask{.a = path, .b = path, .output = output})),
        written(run_clustering(world(), sparse::GraphTask{.path = path, .output = output})),
        std::to_string(sparse::read_graph(world(), path).graph.vertex_count())};
  };
  CHECK(results(converted) == results(original));
}

TEST_CASE("every kind of HDF5 output that a release wrote reads as its Matrix Market twin",
          "[sparse][io]") {
  for (const std::string name : {"graph", "product", "truss", "clustering"}) {
    CAPTURE(name);
    const std::string stem = LOCKSTEP_TEST_FILES "/7ee8327/sparse/" + name;
    const sparse::Matrix stored = sparse::read_matrix(world(), stem + ".h5").matrix;
    const sparse::Matrix twin = sparse::read_matrix(world(), stem + ".mtx").matrix;
    CHECK(stored.shape() == twin.shape());
    CHECK(stored.digest() == twin.digest());
  }
}

TEST_CASE("a repeated edge with values is converted only as an option says", "[sparse][io]") {
  const Scratch folder;
  sparse::ConvertTask task{.path = folder.write("twice.txt", "0 1 2\n0 1 5\n1 2 1\n"),
                           .output = {folder / "a.h5"}};
  check_mentions(message_of<InputError>([&] { run_convert(world(), task); }), "--parallel-edges");
  task.parallel_edges = sparse::ParallelEdges::max;
  CHECK(run_convert(world(), task).sum == 6);
}

TEST_CASE("HDF5 of many pieces reads back whole, NaN too, and a changed bit is noticed",
          "[sparse][io]") {
  constexpr std::uint64_t kRows = 600'000;
  std::vector<double> column(world().ranks().is_root() ? kRows : 0, 0.3);
  if (!column.empty()) {
    column.back() = -std::nan("7");
  }
  const sparse::Matrix matrix = sparse::Matrix::from_columns<double>(world(), kRows, column);
  const Scratch folder;
  sparse::write(matrix, folder / "long.h5");
  CHECK(sparse::read_matrix(world(), folder / "long.h5").matrix.digest() == matrix.digest());

  std::string bytes = read_file(folder / "long.h5");
  bytes.at(bytes.rfind("333333\xd3?")) ^= 1;  // The lowest bit of the last 0.3.
  const std::string changed = folder.write("changed.h5", bytes);
  check_mentions(message_of<InputError>([&] { sparse::read_matrix(world(), changed); }),
                 "wrong checksum on value");
}

TEST_CASE("HDF5 that is foreign, cut short or inconsistent is refused", "[sparse][io]") {
  const Scratch folder;
  const auto message = [](const std::string& path) {
    return message_of<InputError>([&] { sparse::read_matrix(world(), path); });
  };
  io::RunFileWriter(world(), folder / "run.h5", "gauge").commit();
  check_mentions(message(folder / "run.h5"), "holds a run of 'gauge'");
  const std::string whole = read_file(LOCKSTEP_TEST_FILES "/7ee8327/sparse/product.h5");
  check_mentions(message(folder.write("cut.h5", whole.substr(0, whole.size() / 2))), "damaged");

  io::RunFileWriter file(world(), folder / "outside.h5", "sparse");
  file.set("content", "edges");
  file.set("type", "bool");
  for (const char* name : {"rows", "columns", "first_id"}) {
    file.set(name, std::uint64_t{1});
  }
  const std::vector<std::int64_t> ids(world().ranks().is_root() ? 1 : 0, 2);
  for (const char* name : {"u", "v"}) {
    file.write_integers(name, {{1}, {0}, {ids.size()}}, ids);
  }
  file.commit();
  check_mentions(message(folder / "outside.h5"), "an entry is outside its shape");
}

}  // namespace
}  // namespace lockstep::test
