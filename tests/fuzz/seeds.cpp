#include "fuzz/seeds.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "gauge/formats/header.hpp"
#include "gauge/formats/lime.hpp"
#include "io/input_file.hpp"
#include "md/samples.hpp"

namespace lockstep::test::fuzz {
namespace {

using gauge::Group;
using gauge::Precision;

std::string contents_of(const std::string& path) { return io::InputFile(path).head(SIZE_MAX); }

std::string example(const std::string& name) {
  return contents_of(LOCKSTEP_TEST_INPUTS "/" + name);
}

/// In zlib's stored form at level 0, where mutations reach the text.
std::string gzipped(std::string text, int level) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  z_stream stream{};
  deflateInit2(&stream, level, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

/// Unit matrices, as the library writes them.
std::string cold_file(const Bench& bench, Group group, const gauge::WriteOptions& options,
                      const comm::Coords& size = kSeedLattice) {
  const comm::Communicator& ranks = bench.context().ranks();
  gauge::Configuration cold{group, {size, {}, ranks}, {}, {{"ENSEMBLE_ID", "cold"}}};
  const std::size_t n = colours(group);
  cold.links.resize(cold.block().size());
  for (std::size_t entry = 0; 2 * entry < cold.links.size(); ++entry) {
    cold.links[2 * entry] = entry % (n * n) % (n + 1) == 0 ? 1 : 0;
  }
  write_configuration(bench.context(), bench.path("seed"), cold, options);
  return ranks.ask_root([&] { return contents_of(bench.path("seed")); });
}

std::string nersc_data(const std::string& file) {
  return file.substr(gauge::parse_nersc(file, "seed").offset);
}

}  // namespace

Seeds text_seeds(const Bench& /*bench*/) {
  using namespace std::string_literals;
  const std::string text = "\xef\xbb\xbfone 1\r\n\n\ttwo \rthree\nlast";
  return {text, gzipped(text, 0), gzipped(text, 9) + gzipped("\nmore\n", 9),
          "\xff\xfeo\0\r\0\n\0\xe9\0\x3d\xd8\0\xde\n\0"s, "\xfe\xff\0o\0\n\x20\xac"s};
}

Seeds toml_seeds(const Bench& /*bench*/) {
  return {"# A comment\nCount = 1e4\nbig_count = \"auto\"\nreal = \"5/3\"\nswitch = true\n",
          "reals = [0.5, 2]\nsize = [4, 4, 4, 8]\ngrid = \"2x2\"\ntext = 'a b'\nchoice = \"On\"\n",
          "big-count = 0xff\nreal = \"tree\"\nmaybe = -1.5\nsize = \"4 8\"\nreals = \"1,2 3\"\n"};
}

Seeds nersc_seeds(const Bench& bench) {
  const std::string u1 = cold_file(bench, Group::u1, {.precision = Precision::fp32});
  // With nothing to verify, changed links get through to the measurement.
  const std::string unchecked =
      "BEGIN_HEADER\nDATATYPE = 4D_U1_GAUGE\nDIMENSION_1 = 2\nDIMENSION_2 = 1\nDIMENSION_3 = 1\n"
      "DIMENSION_4 = 4\nEND_HEADER\n" +
      nersc_data(u1);
  return {u1, unchecked, gzipped(unchecked, 0), cold_file(bench, Group::su2, {}),
          cold_file(bench, Group::su3, {.precision = Precision::fp32, .compact = true})};
}

Seeds lime_seeds(const Bench& bench) {
  const auto record = [](std::string_view type, std::string_view text) {
    return lime_record(type, text, gauge::LimePlace::middle);
  };
  const std::string data = nersc_data(cold_file(bench, Group::u1, {.precision = Precision::fp32}));
  const std::string bare =
      lime_record_header("scidac-binary-data", data.size(), gauge::LimePlace::last) + data;
  return {
      cold_file(bench, Group::u1, {.format = gauge::Format::ildg}), bare,
      record("scidac-private-file-xml", "<f><dims>2 1 1 4</dims></f>") +
          record("scidac-private-record-xml", "<r><precision>F</precision><colors>1</colors></r>") +
          bare,
      record("xlf-info", "plaquette = 1.0D0") +
          record("ildg-format",
                 "<i:f><field>u1gauge</field><rows>1</rows><precision>32</precision>"
                 "<lx>2</lx><ly>1</ly><lz>1</lz><lt>4</lt></i:f>") +
          bare};
}

Seeds milc_seeds(const Bench& bench) {
  constexpr std::endian kOrder = std::endian::big;
  const std::string data = nersc_data(cold_file(bench, Group::su3, {.precision = Precision::fp32}));
  std::array<std::uint32_t, 2> sums{};
  for (std::size_t i = 0; i < data.size() / 4; ++i) {
    const auto word = gauge::number_at<std::uint32_t>(&data[4 * i], kOrder);
    sums = {sums[0] ^ std::rotl(word, static_cast<int>(i % 29)),
            sums[1] ^ std::rotl(word, static_cast<int>(i % 31))};
  }
  std::string header = gauge::bytes_of(20103, kOrder);
  for (const int extent : kSeedLattice) {
    header += gauge::bytes_of(extent, kOrder);
  }
  header += "Mon Jan 1 2024";
  header.resize(88);
  return {header + gauge::bytes_of(sums[0], kOrder) + gauge::bytes_of(sums[1], kOrder) + data};
}

Seeds openqcd_seeds(const Bench& bench) {
  return {cold_file(bench, Group::su3, {.format = gauge::Format::openqcd}, {2, 2, 2, 4})};
}

Seeds matrix_seeds(const Bench& /*bench*/) {
  const std::string banner = "%%MatrixMarket matrix ";
  return {example("sparse/roads.mtx"),
          gzipped(example("sparse/roads.mtx"), 0),
          banner + "coordinate pattern general\r\n3 3 2\r\n1 2\r\n+3 1.0\r\n",
          banner + "coordinate integer skew-symmetric\n3 3 3\n2 1 -7\n3 1 2e1\n3 1 \"4\"\n",
          banner + "coordinate complex hermitian\n2 2 1\n2 1 1.5D+03 -1e-400\n",
          banner + "array real symmetric\n2 2\n1\n2\n3\n",
          banner + "array integer general\n2 2\n1\n2\n3\n4"};
}

Seeds edge_seeds(const Bench& /*bench*/) {
  return {"# Nodes: 3 Edges: 3\n0\t1\n1\t2\n2\t0\n",
          "1 2 1\n2 3 0.5 % a comment\n",
          "source,target,weight\n\"1\",2,3\n2,3,4\n",
          "0 1 {}\n1 2 {'weight': 3}\n",
          "1;2;3;4\n5000000000;1;3;4\n",
          ",to,from,note\n0,\"a, \"\"b\"\"\",#c,\n1,007,(d),e\n",
          "\"a\" \"b\"\n\"a\" 0 1\n\"b\" TRUE NA\n",
          "#a.py\n# GMT now\n0 1 2\n1\n"};
}

Seeds alignment_seeds(const Bench& /*bench*/) {
  return {"ARND-\nCQEG1\nHILKM\n",
          ">one/8-11 a note\nAR-\nND\n>ss_pred\nCCHH\n>two\nCQEGX\n",
          ">one\nARN-D\n>two\nAaRNccCD\n",
          ">one/1-4\nAC.GU\n>consensus\nACaG-\n",
          ",name,sequence\n0,one/3-6,ARND-\n1,\"two, too\",CQEG*\n",
          "\"\";\"V1\";\"V2\"\n\"one\";\"A\";\"C\"\n\"two\";\"-\";\"U\"\n",
          "# STOCKHOLM 1.0\n#=GF ID x\none/3-8 AR.N\ntwo CQeG\n\none/3-8 DCQ\ntwo H-I\n//\n"};
}

Seeds contact_seeds(const Bench& /*bench*/) {
  return {example("potts/planted.contacts"), "1,9,4.5\n\"2\";7;12 # far\n",
          ",residue_i,residue_j,distance\n0,1,9,4.5\n1,\"2\",7,12 # far\n"};
}

Seeds raw_seeds(const Bench& /*bench*/) {
  std::string text;
  for (int i = 0; i < kSeedColumns; ++i) {
    text += "0.5\t-1e-3\t2\t0\t\n";
  }
  for (const char* pair : {"0 1", "0 2", "1 2"}) {
    text += fmt::format("# {}\n{:.20e}\t0\t0\t0\t0\t\n", pair, 0.25);
    text += "0 1 2 3 4\n0 1 2 3 4\n0 1 2 3 4\n0 1 2 3 4\n";
  }
  return {text, text + "#>META> {}\n"};
}

Seeds prmtop_seeds(const Bench& /*bench*/) {
  return {kPrmtop, std::string(kPrmtop) +
                       "%FLAG SCEE_SCALE_FACTOR\n%COMMENT x\n%FORMAT(5E16.8)\n  1.2E+00\n"
                       "%FLAG IPOL\n%FORMAT(1I8)\n       0\n"};
}

Seeds system_seeds(const Bench& /*bench*/) {
  const auto four = [](std::string_view attributes) {
    return fmt::format("<Particles>{0}{0}{0}{0}</Particles>",
                       fmt::format("<Particle {}/>", attributes));
  };
  return {kCustomXml, fmt::format(R"(<System type="System" version="1">{}
<Constraints><Constraint p1="0" p2="1" d=".1"/><Constraint p1="1" p2="2" d=".15"/></Constraints>
<Forces>
<Force type="HarmonicBondForce"><Bonds><Bond p1="2" p2="3" d=".1" k="9"/></Bonds></Force>
<Force type="HarmonicAngleForce"><Angles><Angle p1="0" p2="1" p3="2" a="2" k="9"/></Angles></Force>
<Force type="PeriodicTorsionForce"><Torsions>
<Torsion p1="0" p2="1" p3="2" p4="3" periodicity="2" phase="0" k="9"/></Torsions></Force>
<Force type="NonbondedForce" method="1" cutoff="2" rfDielectric="1">{}
<Exceptions><Exception p1="0" p2="1" q="0" sig="1" eps="0"/></Exceptions></Force>
<Force type="GBSAOBCForce" method="0" soluteDielectric="1" solventDielectric="78">{}</Force>
<Force type="CMMotionRemover" frequency="1"/>
</Forces></System>)",
                                  four(R"(mass="12")"), four(R"(q=".1" sig=".3" eps="1")"),
                                  four(R"(q=".1" r=".15" scale=".8")"))};
}

Seeds coordinate_seeds(const Bench& /*bench*/) {
  const std::string inpcrd = kInpcrd;
  const std::string loose_pdb =
      "CRYST1 9\nATOM 1 H 0.1 0.2 0.3 1\nATOM 2 O 1.0 0.0 0.0 1\nATOM 3 O 2.0 0.0 0.0 1\n"
      "ATOM 4 H 3.0 0.0 1.0 1\nENDMDL\nATOM 1 H 0.1 0.2 0.3 1\n";
  return {inpcrd, inpcrd + inpcrd.substr(inpcrd.find("  -0.2")), kPdb, loose_pdb,
          R"(<State type="State" stepCount="5" time=".01"><Parameters k="100"/><Positions>
<Position x="0" y="0" z="0"/><Position x=".1" y="0" z="0"/><Position x=".2" y=".1" z="0"/>
<Position x=".3" y=".1" z=".1"/></Positions><Velocities/>
<Lockstep><Settings dt=".002" restrain="0-1"/><Parts><Part name="atoms" digest="0"/></Parts>
<Noise key="1f" state="2e"/><References><Reference x="0" y="0" z="0"/><Reference x="1" y="0" z="0"/>
<Reference x="2" y="0" z="0"/><Reference x="3" y="0" z="0"/></References></Lockstep></State>)"};
}

Seeds expression_seeds(const Bench& /*bench*/) {
  return {"k*(x-1.5e0)^2", "a*b^2; b = x-c; c=.5; a=k"};
}

Seeds selection_seeds(const Bench& /*bench*/) { return {"0-1, 3", "Heavy"}; }

Seeds potential_seeds(const Bench& /*bench*/) {
  return {"# V = phi^2\nphi\tV\n1\t1\n2\t4\n3\t9\n4\t1.6D1\n5\t25\n",
          "V;phi\n16;4,0\n9;3\n4;2 # two\n1;1", "\"1\", 1\n2, 4\n3, 9\n4, 16\n"};
}

}  // namespace lockstep::test::fuzz
