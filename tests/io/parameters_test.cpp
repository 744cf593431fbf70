/// Tests the parsing of parameters from flags' texts and from TOML files.

#include "lockstep/io/parameters.hpp"

#include <random>

#include "io/parameters/toml.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

struct Sample {
  double weight = 0;
  int step_count = 1;
  exec::Coords size{1, 1, 1, 1};
  std::string name;
  bool loud = false;

  bool operator==(const Sample&) const = default;
};

io::Parameters parameters_of(Sample& s) {
  return {{"weight", "", io::real(s.weight, {-10, 10}, {{"golden", 1.6}})},
          {"step-count", "", io::whole(s.step_count, {1, 100000})},
          {"size", "", io::extents(s.size)},
          {"name", "", io::text(s.name, "a name")},
          {"loud", "", io::on_off(s.loud)}};
}

Sample read(const std::string& path) {
  Sample sample;
  io::read_toml(world().ranks(), path, parameters_of(sample));
  return sample;
}

TEST_CASE("optional numbers and lists take auto, and keep their value on bad text", "[io]") {
  std::optional<std::uint64_t> count;
  const io::Binding whole = io::whole(count, {1, 1000});
  CHECK((whole.read("1e3") && !whole.read("0") && count == 1000));
  CHECK((whole.read(" Auto") && !count && whole.value() == io::Value("auto")));

  std::vector<double> times;
  const io::Binding list = io::reals(times, {0, 2});
  CHECK(list.read("0.5, 1/4  2,"));
  CHECK((!list.read("1,3") && !list.read("1,x") && !list.read(",")));
  CHECK(list.value() == io::Value("0.5,0.25,2"));
  CHECK((list.read("auto") && times.empty()));
}

TEST_CASE("a setting is given by its user alone, even at its default", "[io]") {
  io::Setting<double> weight = io::Default(2);
  io::Setting<std::optional<std::uint64_t>> count;
  std::string name;
  const io::Parameters all{{"weight", "", io::real(weight, {0, 9})},
                           {"count", "", io::whole(count, {0, 9})},
                           {"name", "", io::text(name, "a name")}};
  io::validate(all);
  all[0].set("3", "a stored weight");
  weight.set_default(4);
  CHECK(weight == 4);
  CHECK(io::left_out(all) == io::Names{"weight", "count", "name"});
  io::refuse_unused(all, {"weight", "count", "name"}, "here");

  weight = 2;
  weight.set_default(5);
  all[1].give("auto", "--count");
  CHECK((weight == 2 && !count->has_value()));
  CHECK(io::left_out(all) == io::Names{"name"});
  CHECK(message_of<InputError>([&] { io::refuse_unused(all, {"count"}, "here"); }) ==
        "--count has no effect here");
}

TEST_CASE("values read as people type them", "[io]") {
  Sample sample;
  const io::Parameters all = parameters_of(sample);
  for (const char* text : {"4,6,8,10", "4x6x8x10", " 4, 6 ,8,  10 ", "4 6  8\t10"}) {
    sample.size = {};
    all[2].set(text, "size");
    CHECK(sample.size == exec::Coords{4, 6, 8, 10});
  }
  all[0].set("5/3", "weight");
  CHECK(sample.weight == 5.0 / 3);
  all[0].set("Golden", "weight");
  CHECK(sample.weight == 1.6);
  all[1].set("1e4", "step-count");
  CHECK(sample.step_count == 10000);
}

TEST_CASE("a duration reads with a unit, or as squeue prints it", "[io]") {
  double seconds = -1;
  const io::Binding duration = io::duration(seconds);
  const std::vector<std::pair<std::string, double>> good{
      {"90s", 90},      {"1.5 H", 5400},       {" 30min", 1800}, {"2d", 172800},      {"2:05", 125},
      {"UNLIMITED", 0}, {"1-02:03:04", 93784}, {"none", 0},      {"36:00:00", 129600}};
  for (const auto& [text, expected] : good) {
    CAPTURE(text);
    CHECK((duration.read(text) && seconds == expected));
  }
  // SLURM would read 1-02:03 as hours and minutes, but 02:03 as minutes and seconds.
  for (const char* text :
       {"", "h", "90", "-1s", "1:60", "1:", "1-02:03", "1:2:3:4", "1h30m", "1e308d"}) {
    CAPTURE(text);
    CHECK((!duration.read(text) && seconds == good.back().second));
  }
  const Scratch folder;
  io::read_toml(world().ranks(), folder.write("in.toml", "limit = 01:02:03"),
                {{"limit", "", duration}});
  CHECK(seconds == 3723);
}

TEST_CASE("an amount of memory reads with its unit", "[io]") {
  std::uint64_t bytes = 1;
  const io::Binding size = io::memory_size(bytes);
  const std::vector<std::pair<std::string, std::uint64_t>> good{
      {"500MB", 500'000'000}, {"1.5 gb", 1'500'000'000}, {"8GiB", 8ULL << 30}, {"All", 0},
      {"2T", 2ULL << 40},     {"1e3kB", 1'000'000},      {"77B", 77}};
  for (const auto& [text, expected] : good) {
    CAPTURE(text);
    CHECK((size.read(text) && bytes == expected));
    CHECK((size.read(io::to_text(size.value())) && bytes == expected));
  }
  for (const char* text : {"", "GB", "500", "0MB", "-1GB", "1iB", "1GG", "1e300GB", "1,5GB"}) {
    CAPTURE(text);
    CHECK((!size.read(text) && bytes == good.back().second));
  }
}

TEST_CASE("bad values are refused, and change nothing", "[io]") {
  const std::vector<std::vector<std::string>> bad{
      {"", "nan", "inf", "11", "1,5", "1/0", "0/0", "1 2", "+-1", "0x1"},
      {"0", "-1", "1.5", "100001", "18446744073709551617", "ten"},
      {"4,4,4", "4,4,4,4,4", "4,4,,4", "4,4,4,4,", "4,0,4,4", "4,-4,4,4", "4,4,4,4294967300"},
      {std::string("a\0b", 3)},
      {"maybe"}};
  Sample sample;
  const io::Parameters all = parameters_of(sample);
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const std::string& text : bad[i]) {
      CAPTURE(text);
      check_mentions(message_of<InputError>([&] { all[i].set(text, "it"); }),
                     "expected " + all[i].binding.expected);
    }
  }
  CHECK(sample == Sample{});
  sample.step_count = -3;
  check_mentions(message_of<InputError>([&] { io::validate(all); }), "step-count cannot be '-3'");
}

TEST_CASE("a real survives the trip through its text", "[io]") {
  std::mt19937 random(8);
  Sample sample;
  const io::Parameter weight = parameters_of(sample)[0];
  for (int trial = 0; trial < 200; ++trial) {
    const double value = std::uniform_real_distribution(-10.0, 10.0)(random) / std::exp(trial);
    weight.set(io::to_text(value), "weight");
    CHECK(sample.weight == value);
  }
}

TEST_CASE("an input file reads the same however it was saved", "[io]") {
  const Scratch scratch;
  const Sample expected{2.5, 7, {2, 3, 4, 5}, "caf\xc3\xa9", true};
  const std::string clean =
      "weight = 2.5\nstep-count = 7\nsize = [2, 3, 4, 5]\nname = \"caf\xc3\xa9\"\nloud = true\n";
  const std::string untidy =
      "\xef\xbb\xbf# A comment\r\n\r\n\tWeight\t=\t2.5\r\nSTEP_COUNT=7.0\rsize = '2,3,4,5'\r\n"
      "name = 'caf\xc3\xa9'\r\nloud = \"Yes\"";
  std::string utf16 = "\xff\xfe";
  for (const char letter : replaced(clean, "\xc3\xa9", "\xe9")) {
    utf16 += {letter, '\0'};
  }
  for (const std::string& text : {clean, untidy, utf16}) {
    CHECK(read(scratch.write("plain.toml", text)) == expected);
    CHECK(read(scratch.write_gzip("packed.toml", text)) == expected);
  }
}

TEST_CASE("an input file's errors name the line", "[io]") {
  const Scratch scratch;
  const auto refusal = [&](const std::string& text) {
    return message_of<InputError>([&] { read(scratch.write("in.toml", text)); });
  };
  check_mentions(refusal("\nwieght = 1"),
                 "in.toml:2: unknown key 'wieght'; the nearest known key is 'weight'");
  check_mentions(refusal("\n\nweight = 99"), "in.toml:3: weight cannot be '99'");
  check_mentions(refusal("weight = 1\nname = bare"), "in.toml:2: not valid TOML");
  check_mentions(refusal("weight = 1\nWEIGHT = 2"), "set twice");
  check_mentions(refusal("[run]\nweight = 1"), "in.toml:1: table 'run' is not supported");
  check_mentions(refusal("size = [[1, 2], [3, 4]]"), "flat list");
  check_mentions(refusal(""), "in.toml: is empty");
  check_mentions(refusal("# weight = 1\n"), "in.toml: is empty");
  std::string dotted;
  for (int i = 0; i < 100'000; ++i) {
    dotted += "a.";
  }
  for (const std::string& text :
       {dotted + "a = 1", '[' + dotted + "a]", "a = {" + dotted + "a = 1}"}) {
    check_mentions(refusal(text), "limit of 10000 dots");
  }
  check_mentions(refusal(std::string(2 << 20, ' ')), "longer than the limit");
  check_mentions(message_of<InputError>([&] { read(scratch / "absent.toml"); }), "No such file");
}

}  // namespace
}  // namespace lockstep::test
