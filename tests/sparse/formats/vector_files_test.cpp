/// Vectors as people and Lockstep save them, as the operands of the tasks on matrices.
#include "lockstep/error.hpp"
#include "lockstep/sparse/tasks.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

constexpr const char* kFourByFour =
    "%%MatrixMarket matrix coordinate real general\n4 4 6\n"
    "1 1 1\n1 2 2\n2 2 3\n2 3 4\n4 1 5\n4 4 6\n";

sparse::ProductTask times_vector(const Scratch& folder, const std::string& a,
                                 const std::string& x) {
  return {.a = a, .b = x, .options = {.plain = true}, .output = {folder / "y.csv", {}, true}};
}

std::string written_by(const sparse::ProductTask& task) {
  run_multiply(world(), task);
  return read_file(task.output.path);
}

TEST_CASE("a vector is read as NumPy, pandas and R save it", "[sparse][io]") {
  const auto [text, first_id] = GENERATE(values<std::pair<std::string, int>>(
      {{"1.000000000000000000e+00\n0.000000000000000000e+00\n2.5e+00\n3.0e+00\n", 1},
       {"x\r\n1\r\n0\r\n2.5\r\n3\r\n", 1},
       {",0\n0,1.0\n1,0.0\n2,2.5\n3,3.0\n", 0},
       {"0,1.0\n1,0.0\n2,2.5\n3,3.0\n", 0},
       {"\"\",\"x\"\n\"1\",1\n\"2\",0\n\"3\",2.5\n\"4\",3\n", 1},
       {"town,pagerank\n1,1\n3,2.5\n4,3\n", 1},
       {"node;score\n4;3\n1;1\n3;2.5\n", 1}}));
  CAPTURE(text);
  const Scratch folder;
  const sparse::ProductTask task =
      times_vector(folder, folder.write("a.mtx", kFourByFour), folder.write("x.txt", text));
  CHECK(written_by(task) ==
        (first_id == 1 ? "vertex,value\n1,1\n2,10\n4,23\n" : "vertex,value\n0,1\n1,10\n3,23\n"));
}

TEST_CASE("a vector that a task wrote keeps its ids or names in every format", "[sparse][io]") {
  const auto [edges, expected] = GENERATE(values<std::pair<std::string, std::string>>(
      {{"from,to,cost\nOx,Ely,0.5\nEly,Rye,2\nRye,Ox,4\nOx,Rye,1\n", "Ely,8\nOx,5\nRye,6\n"},
       {"from,to,cost\n20,10,0.5\n10,30,2\n30,20,4\n20,30,1\n", "10,8\n20,5\n30,6\n"},
       {"from,to,cost\n1,0,0.5\n0,2,2\n2,1,4\n1,2,1\n", "0,8\n1,5\n2,6\n"}}));
  const Scratch folder;
  const std::string graph = folder.write("g.csv", edges);
  for (const std::string name : {"x.tsv", "x.csv", "x.h5", "x.mtx"}) {
    CAPTURE(edges, name);
    if (name == "x.mtx" && !expected.starts_with("Ely")) {
      continue;  // Matrix Market keeps names, but has positions in place of ids.
    }
    run_reduce(world(), sparse::ReduceTask{.path = graph, .output = {folder / name}});
    CHECK(written_by(times_vector(folder, graph, folder / name)) == "vertex,value\n" + expected);
  }
  const sparse::SelectTask largest{.path = folder / "x.h5",
                                   .keep = sparse::Keep::above,
                                   .value = 3,
                                   .output = {folder / "top.tsv"}};
  run_select(world(), largest);
  const std::string last = expected.substr(expected.rfind('\n', expected.size() - 2) + 1);
  CHECK(read_file(largest.output.path) == last.substr(0, last.find(',')) + "\t4\n");
  const sparse::ProductResult square =
      run_multiply(world(), sparse::ProductTask{.a = folder / "x.h5", .b = folder / "x.csv"});
  CHECK((square.sum == 22.25 && square.product.matrix.shape() == sparse::Shape{1, 1}));
}

TEST_CASE("pairs of whole numbers that may be a vector are refused until the layout is given",
          "[sparse][io]") {
  const Scratch folder;
  sparse::ProductTask task = times_vector(folder, folder.write("a.txt", "0 1\n0 2\n2 1\n"),
                                          folder.write("x.tsv", "0\t2\n1\t7\n2\t1\n"));
  check_mentions(message_of<InputError>([&] { written_by(task); }), "--layout vector");
  task.read.layout = sparse::Layout::vector;
  CHECK(written_by(task) == "vertex,value\n0,8\n2,7\n");
  task.read.layout = sparse::Layout::edges;
  CHECK(written_by(task) == "row,column,value\n0,1,1\n0,7,1\n2,7,1\n");

  const std::string ring = folder.write("ring.txt", "0 1\n1 2\n2 0\n");
  CHECK(run_multiply(world(), times_vector(folder, ring, ring)).sum == 3);
}

TEST_CASE("a column's zeros are entries of an operand, and select nothing in a mask",
          "[sparse][io]") {
  const Scratch folder;
  sparse::ProductTask task = times_vector(folder, folder.write("a.mtx", kFourByFour),
                                          folder.write("x.txt", "0\n1\n0\n0\n"));
  task.semiring = sparse::BuiltIn::min_plus;
  task.mask = task.b;
  task.options.complement = true;
  CHECK(written_by(task) == "vertex,value\n1,1\n4,5\n");
  task.b = folder.write("gap.csv", "vertex,value\n1,2\n2,n/a\n4,1\n");
  check_mentions(message_of<InputError>([&] { written_by(task); }), "line 3: the value is 'n/a'");
  task.b = folder.write("series.csv", "0\n1.0\n0.0\n2.5\n");
  check_mentions(message_of<InputError>([&] { written_by(task); }), "title that pandas gives");
}

TEST_CASE("a repeated edge is not summed before a minimum or a selection", "[sparse][io]") {
  const Scratch folder;
  const std::string twice = folder.write("twice.txt", "0 1 2\n0 1 5\n1 2 9\n");
  CHECK(run_reduce(world(), sparse::ReduceTask{.path = twice, .reduction = sparse::Reduction::min})
            .total == 2);
  CHECK(run_elementwise(
            world(), sparse::ElementwiseTask{.a = twice, .b = twice, .op = sparse::Operator::max})
            .sum == 14);
  sparse::SelectTask task{.path = twice, .keep = sparse::Keep::below, .value = 6};
  check_mentions(message_of<InputError>([&] { run_select(world(), task); }), "--parallel-edges");
  task.parallel_edges = sparse::ParallelEdges::max;
  CHECK(run_select(world(), task).sum == 5);
}

}  // namespace
}  // namespace lockstep::test
