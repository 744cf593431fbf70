/// Reading and writing Matrix Market and plain edge lists, and the refusal of bad files.
#include "lockstep/sparse/files.hpp"

#include <fmt/format.h>

#include <bit>
#include <random>

#include "io/hdf5/hdf5.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/run_file.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using sparse::Content;
using sparse::Format;
using sparse::Matrix;

constexpr const char* kReal = "%%MatrixMarket matrix coordinate real general\n";

std::string market(const std::string& kind, const std::string& rest) {
  return "%%MatrixMarket matrix " + kind + "\n" + rest;
}

std::string every_replaced(const std::string& text, char from, const std::string& to) {
  std::string changed;
  for (const char letter : text) {
    changed += letter == from ? to : std::string(1, letter);
  }
  return changed;
}

std::string as_utf16(const std::string& text) {
  std::string wide = "\xff\xfe";
  for (const char letter : text) {
    wide += {letter, '\0'};
  }
  return wide;
}

sparse::MatrixFile read_entries(const std::string& text, const sparse::ReadOptions& options = {}) {
  const Scratch folder;
  return sparse::read_matrix(world(), folder.write("m", text), options);
}

TEST_CASE("every Matrix Market form reads as its matrix", "[sparse]") {
  const std::vector<std::pair<std::string, plain::Matrix>> cases{
      {market("coordinate pattern general", "2 3 3\n2 3\n1 1\n2 3\n"),
       {{0, {{0, 1}}}, {2, {{1, 2}}}}},
      {market("coordinate integer symmetric", "2 2 2\n2 1 -7\n2 2 +3.0\n"),
       {{0, {{1, -7}}}, {1, {{0, -7}, {1, 3}}}}},
      {market("coordinate integer skew-symmetric", "2 2 1\n2 1 7\n"),
       {{0, {{1, 7}}}, {1, {{0, -7}}}}},
      {market("coordinate real hermitian", "2 2 1\n1 2 .5\n"), {{0, {{1, 0.5}}}, {1, {{0, 0.5}}}}},
      {market("coordinate double general", "4 1 4\n1 1 1.5D+1\n2 1 -Inf\n3.0 1 1e-999\n4 1 +2.\n"),
       {{0, {{0, 15}, {1, -HUGE_VAL}, {2, 0}, {3, 2}}}}},
      {market("array real general", "2 3\n1\n2\n3\n0\n5\n6\n"),
       {{0, {{0, 1}, {1, 2}}}, {1, {{0, 3}, {1, 0}}}, {2, {{0, 5}, {1, 6}}}}},
      {market("array integer symmetric", "2 2\n1\n2\n3\n"),
       {{0, {{0, 1}, {1, 2}}}, {1, {{0, 2}, {1, 3}}}}},
      {market("array real skew-symmetric", "3 3\n1\n2\n3\n"),
       {{0, {{1, 1}, {2, 2}}}, {1, {{0, -1}, {2, 3}}}, {2, {{0, -2}, {1, -3}}}}},
      {market("coordinate real general", "1099511627776 1099511627776 1\n1099511627776 2 4"),
       {{1, {{1099511627775, 4}}}}},
      {market("coordinate real general", "0 0 0"), {}}};
  for (const auto& [text, expected] : cases) {
    CAPTURE(text);
    const Matrix matrix = read_entries(text).matrix;
    CHECK((to_plain(matrix) == expected));
    const bool is_whole =
        text.find("integer") != std::string::npos || text.find("pattern") != std::string::npos;
    CHECK(matrix.type() == (is_whole ? sparse::Type::int64 : sparse::Type::fp64));
  }
}

TEST_CASE("an edge list's ids count from 0 or 1, as its content says", "[sparse]") {
  const plain::Matrix from_zero{{2, {{1, 1}}}, {5, {{2, 1}}}};
  for (const char* text : {"# Nodes: 3 Edges: 2\n1\t2\n2\t5\n",
                           "Source node,\"Target node\"\n1,2\n\"2\", 5\n", "1;2\n;\n2;5 # a note\n",
                           "1 2 {}\n2 5 {}\n", "% KONECT\n1.0e+00 2.0e+00\n2.0e+00 5.0e+00\n"}) {
    CAPTURE(text);
    const auto [matrix, info] = read_entries(text);
    CHECK((to_plain(matrix) == from_zero && info.is_edge_list && info.first_id == 0));
    CHECK(matrix.shape() == sparse::Shape{6, 6});
  }
  CHECK((to_plain(read_entries("2\t3\t1\n3\t6\t1\n").matrix) == from_zero));
  CHECK((to_plain(read_entries("1\t2\t1\n2\t5\t1\n", {.first_id = 0}).matrix) == from_zero));
  CHECK((to_plain(read_entries("3 1 0.5\n0 1 2\n").matrix) ==
         plain::Matrix{{1, {{0, 2}, {3, 0.5}}}}));
  check_mentions(message_of<InputError>([] { read_entries("1 2\n0 1\n", {.first_id = 1}); }),
                 "has id 0");
  check_mentions(
      message_of<InputError>([] { read_entries("9223372036854775807 2\n", {.first_id = 0}); }),
      "past the limit");
}

TEST_CASE("a file as people save it reads like a clean one", "[sparse]") {
  const Scratch folder;
  for (const std::string& clean :
       {market("coordinate real general", "% note\n3 4 3\n1 2 0.5\n3 4 -2\n1 2 1e3\n"),
        std::string("# note\n1 2 0.5\n3 4 -2\n1 2 1e3\n")}) {
    const std::string windows = every_replaced(clean, '\n', "\r\n");
    const std::vector<std::string> paths{
        folder.write("crlf", windows),
        folder.write("cr", every_replaced(clean, '\n', "\r")),
        folder.write("mark", "\xef\xbb\xbf" + clean),
        folder.write("wide", as_utf16(windows)),
        folder.write("loose", "\n" + every_replaced(every_replaced(clean, ' ', " \t"), '\n',
                                                    " \n\n% more\n  ")),
        folder.write("upper", every_replaced(every_replaced(clean, 'e', "E"), 'r', "R")),
        folder.write("unended", clean.substr(0, clean.size() - 1)),
        folder.write_gzip("packed", windows)};
    for (const std::string& path : paths) {
      CAPTURE(clean, path);
      CHECK((to_plain(sparse::read_matrix(world(), path).matrix) ==
             plain::Matrix{{1, {{0, 1000.5}}}, {3, {{2, -2}}}}));
    }
  }
}

TEST_CASE(
    "a long file is summed in its order, and a fault keeps its line, across ranks and threads",
    "[sparse]") {
  constexpr int kLines = 120000;
  std::mt19937_64 random(1);
  plain::Matrix expected;
  std::string text = fmt::format("{}40 30 {}\r\n", kReal, kLines);
  for (int line = 0; line < kLines; ++line) {
    const plain::Id i = random() % 40;
    const plain::Id j = random() % 30;
    const double value = std::exp(static_cast<double>(random() % 1000) / 30);
    expected[j][i] += value;
    text += fmt::format("{} {} {}\r\n", i + 1, j + 1, value);
  }
  const Scratch folder;
  const comm::Context context = context_on(world().ranks(), GENERATE(1, 3));
  for (const std::string& path : {folder.write("plain", text), folder.write_gzip("packed", text)}) {
    CHECK((to_plain(sparse::read_matrix(context, path).matrix) == expected));
  }
  const std::size_t at = text.find('\n', text.size() / 10 * 9) + 1;
  const auto line =
      std::count(text.begin(), text.begin() + static_cast<std::ptrdiff_t>(at), '\n') + 1;
  const std::string broken = folder.write_gzip("broken", text.insert(at, "41 1 1\n") + "x\n");
  check_mentions(message_of<InputError>([&] { sparse::read_matrix(context, broken); }),
                 fmt::format("line {}: the row 41 is out of range: the matrix is 40 x 30", line));
}

TEST_CASE("a graph that exceeds one rank's memory is read by several", "[sparse]") {
  constexpr int kEdges = 60000;
  std::string text;
  for (int edge = 0; edge < kEdges; ++edge) {
    text += fmt::format("{:5} {:5}\n", edge * 7919 % kEdges, kEdges + edge % 1000);
  }
  const Scratch folder;
  const auto capped = [](comm::Context context) {
    // This is half as much again as a third of the graph takes, at 64 bytes an edge.
    context.device().limit_bytes(std::uint64_t{32} * kEdges);
    return context;
  };
  for (const std::string& path : {folder.write("plain", text), folder.write_gzip("packed", text)}) {
    check_mentions(message_of<InputError>([&] { sparse::read_graph(capped(alone()), path); }),
                   "too big for memory");
    if (world().ranks().size() >= 3) {
      const comm::Context context = capped(context_on(world().ranks()));
      CHECK(sparse::read_graph(context, path).graph.edges().entry_count() == kEdges);
    }
  }
}

TEST_CASE("a bad file is refused with its line or its numbers", "[sparse]") {
  const std::string real = kReal;
  const std::vector<std::pair<std::string, std::string>> cases{
      {real + "3 3 3\n1 1 1\n2 2 2\n",
       "truncated: its header promises 3 entries, and 2 were found"},
      {real + "3 3 3\n1 1 1\n2 2", "promises 3 entries, and 1 were found; it ends in line 4"},
      {real + "3 3 9000000000000000000\n1 1 1\n",
       "promises 9000000000000000000 entries, and 1 were"},
      {real + "3 3 1\n1 1 1\n2 2 2\n", "promises 1 entries, but 2 were found"},
      {real + "% only a comment\n", "ends before the line that gives the size"},
      {real + "3 3 99999999999999999999\n",
       "line 2: the number of entries '99999999999999999999' overflows"},
      {real + "3 -3 1\n", "line 2: the number of columns is '-3'"},
      {real + "3 3\n", "rows, columns and entries"},
      {real + "3 3 1\n1 0 1\n", "line 3: the column 0 is out of range"},
      {real + "3 3 1\n1 1.5 1\n", "line 3: the column is '1.5'"},
      {real + "3 3 1\n1 1\n", "line 3: has 2 fields, where the banner calls for 3"},
      {real + "3 3 1\n1 1 1 1\n", "line 3: has 4 fields"},
      {real + "3 3 1\n1 1 0,5\n", "decimal point"},
      {real + "3 3 1\n1 1 1e999\n", "out of a double's range"},
      {market("coordinate integer general", "1 1 1\n1 1 2.5\n"), "promises integers"},
      {market("coordinate integer general", "1 1 1\n1 1 9223372036854775808\n"), "overflows int64"},
      {market("coordinate complex general", "1 1 1\n1 1 1 1\n"), "is complex"},
      {market("coordinate real symmetric", "2 3 0\n"), "must be square"},
      {market("coordinate real upper", "2 2 0\n"), "line 1: the banner's symmetry is 'upper'"},
      {market("array real general", "4294967296 4294967296\n"), "overflows"},
      {market("array pattern general", "1 1\n"), "a pattern has no values"},
      {"%%MatrixMarket vector coordinate real general\n", "'vector'"},
      {"# Nodes: 3 Edges: 5\n1 2\n", "promises 5 entries, and 1 were found"},
      {"1 2\n3", "line 2: has 1 field, where the first line calls for 2"},
      {"1 2\n-1 2\n", "line 2: a vertex id is '-1'"},
      {"words\n", "neither a Matrix Market banner nor an edge"},
      {"1,2,\n1,,3\n", "line 2: has an empty field"},
      {"1,2\n,1,3\n", "line 2: has an empty field"},
      {"1 2 {}\n2 3 {'weight': 'x'}\n", "line 2: the value is"},
      {"1,1.23457E+11\n", "may have lost digits"},
      {"%%Matrix Market matrix coordinate real general\n1 1 1\n1 1 1\n", "the banner should read"},
      {"#N/A\t2\n1\t2\n", "line 1: has a spreadsheet's error"},
      {"1\t2\n#REF!\t2\n", "line 2: has a spreadsheet's error"},
      {"BZh91AY", "bzip2"},
      {"1 2\n" + std::string(3 << 20, '7'), "longer than the limit"}};
  for (const auto& [text, cause] : cases) {
    check_mentions(message_of<InputError>([&text = text] { read_entries(text); }), cause);
  }
}

TEST_CASE("a graph takes any values, and counts what it drops", "[sparse]") {
  const Scratch folder;
  for (const std::string& text :
       {market("coordinate complex general",
               "3 3 5\n1 2 0 0\n2 1 1 1\n3 3 1 0\n3 3 1 0\n3 1 0 1\n"),
        std::string("0 1 {'w': 1}\n1 0 {}\n2 2 {}\n2 2 {}\n2 0 {'a': 'b c'}\n"),
        std::string("0,1,5,a\n1,0,5,b\n2,2,5,c\n2,2,5,d\n2,0,5,e\n")}) {
    const sparse::Graph graph = sparse::read_graph(world(), folder.write("g", text)).graph;
    CHECK((to_plain(graph.edges()) == plain::Matrix{{0, {{1, 1}, {2, 1}}}}));
    CHECK((graph.loops() == 1 && graph.duplicates() == 2));
  }
  check_mentions(message_of<InputError>([&] {
                   sparse::read_graph(world(), folder.write("g", std::string(kReal) + "3 4 0\n"));
                 }),
                 "is 3 x 4");
}

TEST_CASE("Matrix Market output reads back to the bit", "[sparse]") {
  std::mt19937_64 random(2);
  std::vector<sparse::Entry<std::int64_t>> integers;
  plain::Matrix reals{{0, {{0, -0.0}, {1, HUGE_VAL}, {2, 5e-324}, {3, std::nan("")}}}};
  for (plain::Id i = 1; i < 300; ++i) {
    reals[random() >> 2][random() >> 2] = std::bit_cast<double>(random());
    integers.push_back(
        {i, static_cast<plain::Id>(world().ranks().rank()), static_cast<std::int64_t>(random())});
  }
  const sparse::Shape shape{sparse::kMaxDimension, sparse::kMaxDimension - 1};
  const Scratch folder;
  for (const Matrix& matrix :
       {to_device(reals, shape), to_device(reals, shape).cast(sparse::Type::fp32),
        Matrix::from_entries<std::int64_t>(world(), shape, integers), to_device({}, shape)}) {
    write(matrix, folder / "c.mtx");
    const Matrix back = sparse::read_matrix(world(), folder / "c.mtx").matrix;
    CHECK(back.shape() == shape);
    CHECK(back.digest() == matrix.cast(back.type()).digest());
  }
}

TEST_CASE("edges and vertices are written in the user's ids", "[sparse]") {
  const Scratch folder;
  const auto text = [&](const Matrix& matrix, const sparse::WriteOptions& options) {
    write(matrix, folder / "out", options);
    return read_file(folder / "out");
  };
  const Matrix edges = to_device({{0, {{2, 0.5}}}, {2, {{4, 0.25}}}}, {5, 5});
  const Matrix vertices =
      to_device({{1, {{0, 7}}}, {3, {{0, -8}}}}, {1, 5}).cast(sparse::Type::int64);
  CHECK(text(edges, {Format::tsv, Content::matrix, 1}) == "3\t1\t0.5\n5\t3\t0.25\n");
  CHECK(text(edges, {Format::tsv, Content::edge_values, 0}) == "0\t2\t0.5\n2\t4\t0.25\n");
  CHECK(text(edges, {Format::csv, Content::edges, 1}) == "source,target\n1,3\n3,5\n");
  CHECK(text(edges, {Format::tsv, Content::edges, 1}) == "1\t3\n3\t5\n");
  CHECK(text(edges, {Format::matrix_market, Content::edges, 0}) ==
        market("coordinate pattern symmetric", "5 5 2\n3 1\n5 3\n"));
  CHECK(text(vertices, {Format::tsv, Content::vertex_values, 0}) == "1\t7\n3\t-8\n");
  CHECK(text(vertices, {Format::matrix_market, Content::vertex_values}) ==
        market("coordinate integer general", "5 1 2\n2 1 7\n4 1 -8\n"));
  CHECK(text(to_device({}, {2, 2}), {Format::tsv}).empty());

  check_mentions(message_of<InputError>([&] { text(edges, {}); }), "doesn't tell the format");
  check_mentions(
      message_of<InputError>([&] { text(edges.transposed(), {Format::tsv, Content::edges}); }),
      "lower triangle");

  write(edges, folder / "e.h5", {.content = Content::edge_values, .first_id = 1});
  CHECK(io::RunFileReader(world(), folder / "e.h5", "sparse").read("value") ==
        std::vector{0.5, 0.25});
  const auto file = io::hdf5::open_to_read(folder / "e.h5");
  std::vector<double> ends(2);
  io::hdf5::read_dataset(file, "v", {{2}, {0}, {2}}, H5T_NATIVE_DOUBLE, ends.data());
  CHECK(ends == std::vector{3.0, 5.0});
}

}  // namespace
}  // namespace lockstep::test
