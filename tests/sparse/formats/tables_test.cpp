/// Tables as pandas, R, NetworkX, NumPy and SciPy write them, and the ids that they have.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "lockstep/error.hpp"
#include "lockstep/sparse/files.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using sparse::Ids;
using sparse::Layout;
using sparse::ReadOptions;
using Spelt = std::map<std::pair<std::string, std::string>, double>;
using TableCases = std::vector<std::pair<std::string, std::string>>;

/// A matrix's entries by the ids or names that its file has.
Spelt spelt(const sparse::Matrix& matrix, const sparse::FileInfo& info) {
  const auto id = [&](std::uint64_t index) {
    return info.names ? info.names->at(index) : std::to_string(index + info.first_id);
  };
  Spelt entries;
  for (const auto& [row, column, value] : all_entries(matrix)) {
    entries[{id(row), id(column)}] = value;
  }
  return entries;
}

Spelt table(const std::string& text, const ReadOptions& options = {}) {
  const Scratch folder;
  const auto [matrix, info] = sparse::read_matrix(world(), folder.write("t", text), options);
  return spelt(matrix, info);
}

sparse::Graph graph_in(const std::string& text, const ReadOptions& options = {}) {
  const Scratch folder;
  return sparse::read_graph(world(), folder.write("g", text), options).graph;
}

std::string as_savetxt(const std::vector<std::vector<double>>& rows) {
  std::string text;
  for (const std::vector<double>& row : rows) {
    for (const double value : row) {
      text += fmt::format("{:.18e} ", value);
    }
    text.back() = '\n';
  }
  return text;
}

TEST_CASE("titles decide which columns hold the ends and the value", "[sparse]") {
  const Spelt expected{{{"4", "7"}, 0.5}, {{"7", "9"}, 3}};
  for (const char* text :
       {"target,source,weight\n7,4,0.5\n9,7,3\n", "Weight;To;From\n0.5;7;4\n3;9;7\n",
        ",source,target,weight\n0,4,7,0.5\n1,7,9,3\n",
        "Unnamed: 0,dst,src,w,remark\n5,7,4,0.5,\"a, b\"\n8,9,7,3,\n",
        "\tsource\ttarget\tweight\n0\t4\t7\t0.5\n1\t7\t9\t3\n",
        "edge_id,node2,node1,cost\n20,7,4,0.5\n21,9,7,3\n",
        "row,source,target,year,weight,height\n1,4,7,1999,0.5,8\n2,7,9,2004,3,8\n",
        "data,col,row\n0.5,7,4\n3,9,7\n",
        "\"\",\"from\",\"to\",\"weight\"\n\"1\",4,7,0.5\n\"2\",7,9,3\n",
        "\"j\" \"i\" \"x\"\n\"1\" 7 4 0.5\n\"2\" 9 7 3\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 4 7 0.5\n\"2\" 7 9 3\n",
        ",0,1,2\n0,4.0,7.0,0.5\n1,7.0,9.0,3.0\n", "0,1,2\n4.0,7.0,0.5\n7.0,9.0,3.0\n",
        "level_0,level_1,0\n4,7,0.5\n7,9,3\n",
        "# ToNodeId\tFromNodeId\tWeight\n7\t4\t0.5\n9\t7\t3\n", "# edges from to\n4 7 0.5\n7 9 3\n",
        "sep=;\nid;payer;payee;fee\n1;4;7;0.5\n2;7;9;3\n",
        "4 7 {'weight': 0.5}\n7 9 {'tag': \"a, 'weight': 8\", 'weight': np.int64(3)}\n"}) {
    CAPTURE(text);
    CHECK((table(text) == expected));
    CHECK(graph_in(text).edge_count() == 2);
  }
  CHECK((table("p,q,r,s\n7,1,0.5,4\n9,2,3,7\n", {.columns = {"s", "p", "r"}}) == expected));
  CHECK((table("0,1\n4,7\n", {.columns = {"0", "1"}}) == Spelt{{{"4", "7"}, 1}}));
  CHECK((table("4 7 {}\n7 9 {'weight': 3}\n") == Spelt{{{"4", "7"}, 1}, {{"7", "9"}, 3}}));
}

TEST_CASE("any text may be an id", "[sparse]") {
  const std::vector<std::pair<std::string, std::array<std::string, 3>>> cases{
      {"ann bob\nbob cat\n", {"ann", "bob", "cat"}},
      {"u v\nv w\n", {"u", "v", "w"}},
      {"n1,n2\nn2,n3\n", {"n1", "n2", "n3"}},
      {"from,to\n\"Ng, A\",Zoë\nZoë,\"the \"\"Kid\"\"\"\n", {"Ng, A", "Zoë", "the \"Kid\""}},
      {"\"from\" \"to\"\n\"1\" \"a b\" \"c \\\"d\\\"\"\n\"2\" \"c \\\"d\\\"\" \"e,f\"\n",
       {"a b", "c \"d\"", "e,f"}},
      {"New York\tLos Angeles\nLos Angeles\t東京\n", {"New York", "Los Angeles", "東京"}},
      {"(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", {"(0, 0)", "(0, 1)", "(1, 1)"}},
      {"source,target\n#a,#b\n# a remark\n#b,c\n", {"#a", "#b", "c"}},
      {"5 100000000000000000000001\n100000000000000000000001 100000000000000000000002\n",
       {"5", "100000000000000000000001", "100000000000000000000002"}},
      {"02134,10001\n10001,00501\n", {"02134", "10001", "00501"}},
      {"1 x\nx -2\n", {"1", "x", "-2"}}};
  for (const auto& [text, names] : cases) {
    CAPTURE(text);
    CHECK((table(text) == Spelt{{{names[0], names[1]}, 1}, {{names[1], names[2]}, 1}}));
    CHECK(graph_in(text).vertex_count() == 3);
  }
  // Two letters of UTF-16 that differ only outside ASCII.
  const std::string wide(
      "\xff\xfe"
      "a\0 \0\xe4\0\n\0"
      "a\0 \0\xf6\0",
      16);
  CHECK((table(wide) == Spelt{{{"a", "ä"}, 1}, {{"a", "ö"}, 1}}));
  CHECK((table("1 2\n3 x\n", {.ids = Ids::names}) == Spelt{{{"1", "2"}, 1}, {{"3", "x"}, 1}}));
  CHECK((table("07 8\n7 8\n", {.ids = Ids::numbers}) == Spelt{{{"7", "8"}, 2}}));
  CHECK(table("ann bob\ncat dan\n", {.layout = Layout::edges}).size() == 2);
}

TEST_CASE("a dense matrix has an edge for each cell that isn't zero", "[sparse]") {
  // A triangle with a tail, and a vertex without edges.
  const std::vector<std::vector<double>> cells{
      {0, 2, 5, 0, 0}, {2, 0, 3, 0, 0}, {5, 3, 0, 1, 0}, {0, 0, 1, 0, 0}, {0, 0, 0, 0, 0}};
  const auto frame = [&](const std::string& titles, const std::vector<std::string>& labels,
                         char separator) {
    std::string text = titles;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      text += labels.empty() ? "" : labels[row] + separator;
      for (const double cell : cells[row]) {
        text += fmt::format("{}{}", cell, separator);
      }
      text.back() = '\n';
    }
    return text;
  };
  const std::vector<std::string> counted{"\"1\"", "\"2\"", "\"3\"", "\"4\"", "\"5\""};
  for (const std::string& text :
       {as_savetxt(cells), frame("", {}, ' '),
        frame(",0,1,2,3,4\n", {"0", "1", "2", "3", "4"}, ','),
        frame(",30,10,20,50,40\n", {"30", "10", "20", "50", "40"}, ','),
        frame("0,1,2,3,4\n", {}, ','), frame("0.0,1.0,2.0,3.0,4.0\n", {}, ','),
        frame(",u,v,source,target,e\n", {"u", "v", "source", "target", "e"}, ','),
        frame("who,a,b,c,d,e\n", {"a", "b", "c", "d", "e"}, ','), frame("a,b,c,d,e\n", {}, ','),
        frame("\"V1\" \"V2\" \"V3\" \"V4\" \"V5\"\n", counted, ' '),
        frame(",a.b,X2nd,c,d,e\n", {"a b", "2nd", "c", "d", "e"}, ','),
        std::string("%%MatrixMarket matrix array real symmetric\n%\n5 5\n") +
            "0\n2\n5\n0\n-0.0\n0\n3\n0\n0\n0\n1\n0\n0\n0\n0\n",
        std::string("#make.py\n# GMT Sat Jan  1 00:00:00 2000\n# \n0 1 2\n1 2\n2 3\n3\n4\n"),
        std::string("#make.py\n# GMT Sat Jan  1 00:00:00 2000\n# \na b c\nb c\nc d\nd\ne\n")}) {
    CAPTURE(text);
    const sparse::Graph graph = graph_in(text);
    CHECK((graph.vertex_count() == 5 && graph.edge_count() == 4 && graph.loops() == 0));
    const sparse::Clustering found = clustering(graph);
    CHECK(found.triangles == 1);
    check_near(found.average, 7.0 / 12, 1e-15);
    check_near(found.average_with_isolated, 7.0 / 15, 1e-15);
  }
  CHECK((table(",b,a,c\na,0.5,,0\nb,0,0,7\n") == Spelt{{{"a", "b"}, 0.5}, {{"b", "c"}, 7}}));
  CHECK((table(as_savetxt({{0.5, 0, 0}, {0, 0, 7}})) == Spelt{{{"0", "0"}, 0.5}, {{"1", "2"}, 7}}));
  CHECK(count_triangles(graph_in("0 1 1\n1 0 1\n1 1 0\n")).count == 1);
  CHECK(count_triangles(graph_in("1 2 3\n2 3 1\n3 1 2\n")).count == 1);
  CHECK(count_triangles(graph_in(as_savetxt({{0, 1}, {1, 2}, {2, 0}}))).count == 1);
  CHECK(graph_in("0 1 2\n1 2\n", {.layout = Layout::adjacency}).edge_count() == 3);
  CHECK((table("0 3\n0 0\n", {.layout = Layout::matrix}) == Spelt{{{"0", "1"}, 3}}));
}

TEST_CASE("an edge list's vertices are the ids that it has", "[sparse]") {
  const sparse::Graph graph = graph_in("500 700\n600 600\n700 500\n700 700\n");
  CHECK((graph.vertex_count() == 3 && graph.degrees().values.entry_count() == 2));
}

TEST_CASE("a table that can be read in two ways is refused with the cause", "[sparse]") {
  for (const auto& [text, cause] : TableCases{
           {"", "is empty"},
           {"# nothing\n\n", "is empty"},
           {"source,target\n", "no entry under them"},
           {"4 4 2\n1 2 7\n3 4 7\n", "line 1: may be an edge, or give the size"},
           {"4 4 2\n1 2\n3 4\n", "line 1: may be an edge, or give the size"},
           {"3 4\n1 2\n2 3\n3 1\n2 1\n", "line 1: may be an edge, or give the size"},
           {"0 1 0\n0 0 1\n1 0 0\n", "--layout matrix or --layout edges"},
           {as_savetxt({{1, 2, 0}, {0, 3, 4}, {5, 0, 6}}), "--layout matrix or --layout edges"},
           {"1 2 3 4\n", "--layout matrix or --layout edges"},
           {"Person,Friend\nann,bob\n", "may be titles or an edge"},
           {",0,1,2\n0,1,2,3\n1,2,1,1\n2,3,1,2\n", "--layout matrix or --layout edges"},
           {"0,0,1\n1,0,2\n2,0,3\n3,1,2\n4,1,3\n5,2,3\n6,3,4\n7,4,5\n", "may number the lines"},
           {"\"1\" 0 5\n\"2\" 5 7\n", "may number the lines"},
           {"user,friend,x,y\n1,2,3,4\n2,3,4,5\n", "--columns FROM,TO"},
           {"a,b,c\n1,2,3\n4,5,6\n", "--columns FROM,TO"},
           {"source,target,cost,length\n1,2,3,4\n", "'cost', 'length' could hold the values"},
           {"source_id,source_name,target_id\n1,a,2\n", "could each hold the same end"},
           {"source,target\n5,2,9\n3,1,9\n", "2 titles over lines of 3 fields"},
           {"ann knows bob\nbob knows cat\n", "any two of its 3 fields"},
           {"1 2\n2 3\n3 x\n", "line 3: a vertex id is 'x', among ids that are whole numbers"},
           {"1 2\n2 3\n-1 -1\n", "line 3: a vertex id is '-1'"},
           {"1 2\nNA 3\nNA 4\n", "line 2: a vertex id is 'NA'"},
           {"from,to\n\"a\",\"b\"\n\"b\",NA\n", "line 3: has NA"},
           {"from,to\na,b\nfrom,to\nb,c\n", "line 3: repeats the titles"},
           {"from,to\na,b\n#c,a\n", "line 3: may be a comment"},
           {"from,to\na,b\n\"c\nd\",a\n", "line 3: has a quote that isn't closed"},
           {"from,to\na,b\n,a\n", "line 3: has an empty field"},
           {"from,to,weight\na,b,1\nb,c,\n", "line 3: has an empty field in place of a value"},
           {"from;to;price\n1;2;0,5\n", "decimal point"},
           {"from,to\na," + std::string(5000, 'b') + "\n", "the limit is 4096"},
           {"07 8\n7 8\n", "'07' and '7' may be one number or two names"},
           {"0 1 2\n1 2\n", "--layout adjacency"},
           {"#a.py\n# GMT now\n# \n0 1\n1 {}\n1 0\n", "multi-line adjacency list"},
           {"#a.py\n# GMT now\n# \n(0, 0) 1\n(1, 0) {}\n(1, 0) 0\n", "multi-line adjacency list"},
           {"#a.py\n# GMT now\n# \nNew York Boston\nBoston\n", "names hold blanks"},
           {"#a.py\n# GMT now\n# \nA x A y\nA y B x\nB x\nB y\n", "names hold blanks"},
           {"%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n",
            "both sides of the diagonal"}}) {
    CAPTURE(text.substr(0, 80));
    check_mentions(message_of<InputError>([&text = text] { table(text); }), cause);
  }
  CHECK(table("4 4 2\n1 2 7\n3 4 7\n", {.layout = Layout::edges}).size() == 3);
  CHECK(table("0 1 2\n1 2 2\n2 3 2\n3 4 2\n4 5 2\n5 6 2\n6 7 2\n7 0 2\n").size() == 8);
  CHECK(table("#a.py\n# GMT now\n# \na b c\n", {.layout = Layout::adjacency}).size() == 2);
  CHECK(table("#a.py\n# GMT now\n# \nNew York,Boston\nBoston,Rome\nRome\n") ==
        Spelt{{{"New York", "Boston"}, 1}, {{"Boston", "Rome"}, 1}});
  CHECK(table("4 4 3\n1 2 7\n3 4 7\n").size() == 3);
}

TEST_CASE("a reading option that no file has a use for is refused", "[sparse]") {
  const std::string market = "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n";
  for (const auto& [text, options] : std::vector<std::pair<std::string, ReadOptions>>{
           {market, {.first_id = 1}},
           {market, {.layout = Layout::edges}},
           {market, {.ids = Ids::names}},
           {"a b\nb c\n", {.first_id = 0}},
           {"from,to\n1,2\n", {.layout = Layout::matrix}},
           {"from,to\n1,2\n", {.columns = {"form", "to"}}}}) {
    check_mentions(
        message_of<InputError>([&text = text, &options = options] { table(text, options); }),
        "has no effect");
  }
}

TEST_CASE("names survive every text format, whatever they hold", "[sparse]") {
  std::mt19937_64 random(5);
  const std::vector<std::string> parts{"a", "7", "0",  ",", "\"", " ",  "\t", "#", "%",  ";",
                                       "é", "(", "{'", "|", "\\", "NA", "-",  ".", "to", "1e3"};
  const Scratch folder;
  for (int trial = 0; trial < 30; ++trial) {
    std::set<std::string> distinct;
    while (distinct.size() < 6) {
      std::string name;
      for (auto length = 1 + random() % 3; length > 0; --length) {
        name += parts[random() % parts.size()];
      }
      if (!name.starts_with('0')) {
        distinct.insert(name);
      }
    }
    const sparse::FileInfo info{
        .names = std::make_shared<std::vector<std::string>>(distinct.begin(), distinct.end())};
    plain::Matrix entries;
    for (int entry = 0; entry < 8; ++entry) {
      entries[random() % 6][random() % 6] = 0.25 + entry;
    }
    const sparse::Matrix matrix = to_device(entries, {6, 6});
    for (const char* name : {"c.csv", "c.tsv", "c.mtx"}) {
      write(matrix, folder / name, {.names = info.names});
      CAPTURE(read_file(folder / name));
      const auto back = sparse::read_matrix(world(), folder / name);
      CHECK((spelt(back.matrix, back.info) == spelt(matrix, info)));
    }
  }
}

TEST_CASE("a word after many numbers is a name if it comes twice, and else a slip", "[sparse]") {
  std::string numbers;
  for (int line = 0; line < 1500; ++line) {
    numbers += fmt::format("{} {}\n", line, line + 1);
  }
  const std::string once = numbers + "0 hub\n" + numbers;
  check_mentions(message_of<InputError>([&] { graph_in(once); }),
                 "line 1501: a vertex id is 'hub'");
  const sparse::Graph graph = graph_in(once + "hub 1\n");
  CHECK((graph.vertex_count() == 1502 && count_triangles(graph).count == 1));
}

TEST_CASE("a long file of names has one numbering, across ranks, threads and gzip", "[sparse]") {
  std::mt19937_64 random(3);
  Spelt expected;
  std::string text = "weight,target,source\n";
  constexpr int kLines = 60000;
  for (int line = 0; line < kLines; ++line) {
    // Only the last line shows that these ids are no indices.
    const std::string from =
        line + 1 < kLines ? std::to_string(random() % 300) : std::string(30, '9');
    const std::string to = std::to_string(random() % 20);
    const double value = std::exp(static_cast<double>(random() % 1000) / 30);
    expected[{from, to}] += value;
    text += fmt::format("{},{},{}\n", value, to, from);
  }
  const Scratch folder;
  const comm::Context context = context_on(world().ranks(), GENERATE(1, 3));
  for (const std::string& path : {folder.write("plain", text), folder.write_gzip("packed", text)}) {
    const auto [matrix, info] = sparse::read_matrix(context, path);
    CHECK((spelt(matrix, info) == expected));
    CHECK((info.names->at(10) == "10" && info.names->back() == std::string(30, '9')));
  }
}

}  // namespace
}  // namespace lockstep::test
