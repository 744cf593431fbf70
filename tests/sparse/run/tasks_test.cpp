/// Whole tasks, from their files to their outputs.
#include "lockstep/sparse/tasks.hpp"

#include "io/hdf5/hdf5.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/run_file.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using sparse::BuiltIn;
using sparse::ProductTask;
using sparse::run_clustering;
using sparse::run_jaccard;
using sparse::run_multiply;
using sparse::run_triangles;
using sparse::run_truss;

/// The text of the product AB of three files with these contents.
std::string product_text(const std::array<std::string, 3>& texts, ProductTask task = {},
                         const std::string& output = "c.tsv") {
  const Scratch folder;
  task.a = folder.write("a", texts[0]);
  task.b = folder.write("b", texts[1]);
  task.mask = folder.write("mask", texts[2]);
  task.options.plain = true;
  task.output.path = folder / output;
  const sparse::ProductResult result = run_multiply(world(), task);
  CHECK(result.warnings.empty());
  return read_file(folder / output);
}

std::string product_error(const std::array<std::string, 3>& texts,
                          const std::string& output = "c.tsv") {
  return message_of<InputError>([&] { product_text(texts, {}, output); });
}

TEST_CASE("parallel edges combine by the semiring's addition", "[sparse]") {
  const std::string twice = "0 1 4\n0 1 -4\n0 1 6\n1 2 10\n";
  for (const auto& [semiring, value] : {std::pair{BuiltIn::plus_times, "60"},
                                        {BuiltIn::min_plus, "6"},
                                        {BuiltIn::max_plus, "16"},
                                        {BuiltIn::max_min, "6"},
                                        {BuiltIn::min_max, "10"}}) {
    CHECK(product_text({twice, twice, "0 2\n"}, {.semiring = semiring}) ==
          std::string("0\t2\t") + value + "\n");
  }
  CHECK(product_text({"0 1 4\n0 1 -4\n", "1 2 1\n", "0 2\n"}, {.semiring = BuiltIn::or_and}) ==
        "0\t2\t1\n");
  CHECK(product_text({"0 1\n0 1\n", "1 2\n", "0 2\n"}, {.semiring = BuiltIn::min_plus}) ==
        "0\t2\t2\n");
  // Matrix Market's duplicates are parts of one number.
  const std::string market =
      "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 4\n1 2 5\n2 3 1\n";
  CHECK(product_text({market, market, "0 2\n"}, {.semiring = BuiltIn::min_plus}) == "0\t2\t10\n");
}

TEST_CASE("the first id is asked for where it matters and doesn't show", "[sparse]") {
  const std::string path =
      "%%MatrixMarket matrix coordinate real general\n5 5 4\n1 2 2\n2 3 3\n3 4 5\n4 5 7\n";
  check_mentions(product_error({path, path, "1 3\n"}), "--first-id");
  CHECK(product_text({path, path, "1 3\n"}, {.read = {.first_id = 0}}) == "1\t3\t15\n");
  CHECK(product_text({path, path, "1 3\n"}, {.read = {.first_id = 1}}) == "1\t3\t6\n");
  CHECK(product_text({path, path, "0 2\n1 3\n"}) == "0\t2\t6\n1\t3\t15\n");
  CHECK(product_text({path, path, "1 3\n3 5\n"}) == "1\t3\t6\n3\t5\t35\n");
  check_mentions(product_error({path, path, "0 5\n"}), "mismatched shapes");

  const std::string list = "1 2 2\n2 3 3\n";
  CHECK(product_text({list, list, "1 3\n"}) == "1\t3\t6\n");
  check_mentions(product_error({list, list, "1 3\n"}, "c.mtx"), "--first-id");
  CHECK(product_text({list, list, "1 3\n"}, {.read = {.first_id = 1}}, "c.mtx")
            .ends_with("\n1 3 6\n"));
}

TEST_CASE("an edge list takes the shape of the matrices that it meets", "[sparse]") {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  CHECK(product_text({banner + "1 2 1\n1 2 3\n", banner + "2 4 1\n2 4 5\n", "0 3\n"}, {},
                     "c.mtx") == banner + "1 4 1\n1 4 15\n");
}

TEST_CASE("a name means the same in all the files of a product", "[sparse]") {
  const std::array<std::string, 3> files{"from,to,weight\nzoe,\"Ng, A\",2\nzoe,7,3\n",
                                         "\"Ng, A\"\tbob\t5\n7\tbob\t7\n", "zoe bob\n"};
  CHECK(product_text(files) == "\"zoe\"\t\"bob\"\t31\n");
  CHECK(product_text({"a b 2\n", "b c 3\n", "a c\n"}, {}, "c.csv") == "row,column,value\na,c,6\n");
  CHECK(product_text({"1 b 2\n2 b 4\n", "b 3 3\nb 4 3\n", "2.0 3.0\n"}) == "2\t3\t12\n");
  check_mentions(product_error({files[0], files[1],
                                "%%MatrixMarket matrix coordinate pattern general\n4 4 1\n1 2\n"}),
                 "can't be matched to the rows");
}

TEST_CASE("an array's zeros are entries of a product, with a warning where they count",
          "[sparse]") {
  const Scratch folder;
  const std::string path =
      folder.write("a", "%%MatrixMarket matrix array real general\n2 2\n1\n0\n0\n2\n");
  const sparse::ProductResult full = run_multiply(world(), {path, path, path});
  CHECK((full.product.matrix.entry_count() == 4 && full.warnings.size() == 1));
  const sparse::ProductResult valued = run_multiply(
      world(),
      {.a = path, .b = path, .mask = path, .options = {.mask_kind = sparse::MaskKind::valued}});
  CHECK((valued.product.matrix.entry_count() == 2 && valued.warnings.empty()));
}

TEST_CASE("a task's options have the same ranges as its command's", "[sparse]") {
  const Scratch folder;
  const sparse::GenerateTask no_edges{.rmat = {.edge_factor = 0}, .output = {folder / "g.mtx"}};
  check_mentions(message_of<InputError>([&] { run_generate(world(), no_edges); }), "edge-factor");
  const sparse::GraphTask huge_batch{.path = folder.write("g.txt", "0 1\n"),
                                     .sharing = in_batches(std::uint64_t{1} << 31)};
  check_mentions(message_of<InputError>([&] { run_triangles(world(), huge_batch); }), "batch");
}

TEST_CASE("HDF5 output has the names beside the indices", "[sparse]") {
  const Scratch folder;
  run_jaccard(world(),
              {.path = folder.write("g", "bo émile\némile al\n"), .output = {folder / "j.h5"}});
  const auto file = io::hdf5::open_to_read(folder / "j.h5");
  const io::hdf5::Handle names(H5Dopen2(file, "names", H5P_DEFAULT));
  std::string text(18, '?');
  io::hdf5::read_dataset(file, "names", {{3}, {0}, {3}}, io::hdf5::Handle(H5Dget_type(names)),
                         text.data());
  CHECK(text == std::string("al\0\0\0\0bo\0\0\0\0émile", 18));
  std::vector<double> ends(2);
  io::hdf5::read_dataset(file, "v", {{2}, {0}, {2}}, H5T_NATIVE_DOUBLE, ends.data());
  CHECK(ends == std::vector{2.0, 2.0});
}

TEST_CASE("the sparse files of commit 7ee8327 are read, and written again alike", "[sparse]") {
  const std::string old =
      environment("LOCKSTEP_TEST_FILES", LOCKSTEP_TEST_FILES) + "/7ee8327/sparse/";
  const std::string graph = old + "graph.mtx";
  const Scratch folder;
  for (const std::string ending : {".mtx", ".tsv", ".h5"}) {
    const auto to = [&](const char* name) { return sparse::Output{folder / (name + ending)}; };
    const std::vector<std::tuple<std::string, reduce::Digest, std::string>> results{
        {"graph",
         run_generate(world(), sparse::GenerateTask{{.scale = 5, .edge_factor = 4}, to("graph")})
             .digest,
         "ce11f2fe17313caa"},
        {"product",
         run_multiply(world(), {.a = graph, .b = graph, .mask = graph, .output = to("product")})
             .digest,
         "382a5cbb3ee959ab"},
        {"truss",
         run_truss(world(), {.graph = {.path = graph, .output = to("truss")}, .profile = true})
             .digest,
         "202787fb2ce1dd87"},
        {"clustering", run_clustering(world(), {.path = graph, .output = to("clustering")}).digest,
         "cd1f8d3dc93f3654"}};
    for (const auto& [name, digest, stored] : results) {
      const std::string file = name + ending;
      CAPTURE(file);
      CHECK(digest.hex() == stored);
      if (ending == ".h5") {
        CHECK(io::to_text(io::RunFileReader(world(), old + file, "sparse").get("digest")) ==
              stored);
      } else {
        CHECK(read_file(folder / file) == read_file(old + file));
      }
      if (ending == ".mtx" || (ending == ".tsv" && name != "clustering")) {
        CHECK(sparse::read_matrix(world(), old + file).matrix.entry_count() > 0);
      }
    }
  }
  CHECK(io::RunFileReader(world(), old + "clustering.h5", "sparse").read("value") ==
        io::RunFileReader(world(), folder / "clustering.h5", "sparse").read("value"));
  CHECK(run_triangles(world(), {old + "graph.tsv"}).digest.hex() == "322044af46958b4e");
  CHECK(run_jaccard(world(), {old + "truss.tsv"}).digest.hex() == "7970fee8a229c478");
  const std::string product = old + "product.tsv";
  CHECK(run_multiply(world(), {product, product, product}).digest.hex() == "7b521f4ab69ebf30");
}

}  // namespace
}  // namespace lockstep::test
