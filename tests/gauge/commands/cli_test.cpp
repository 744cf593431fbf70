/// A quenched study, from the command line.
#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("the heatbath is the default where it applies, and a notice says where not",
          "[.cli][gauge-cli]") {
  const Shell shell;
  for (const auto& [words, update, notice] :
       {std::tuple{"--size 4,6 --group u1", "heatbath", "in equilibrium"},
        {"--size 4,4,5", "hmc", "5 is odd, so the run uses HMC"},
        {"--size 4,4 --c0 -2", "heatbath", "if -2 is c1, then c0 is 17"},
        {"--size 4,4,1,1", "hmc", "give fewer extents"}}) {
    const Outcome outcome =
        shell.lockstep(0, fmt::format("gauge run --updates 1 --json {}", words));
    CHECK(outcome.json()["parameters"]["update"] == update);
    check_mentions(outcome.err, notice);
  }
  for (const auto& [words, cause] :
       {std::pair{"run --update heatbath --c0 5/3 --boundary open-sf", "needs HMC"},
        {"run --size 4,5 --overrelax 4", "--overrelax has no effect with HMC"},
        {"run --update heatbath --length 1", "--length has no effect with the heatbath"},
        {"run --flow-step 0.1", "--flow-step has no effect without --flow-every"},
        {"run --flow-slices", "--flow-slices has no effect without --flow-every"},
        {"run --loops-every 1 --loops-stout-rho 0.1", "without --loops-stout-steps"},
        {"run --save-format ildg", "--save-format has no effect"},
        {"run --overwrite", "--overwrite has no effect"},
        {"run --c0 -0.331", "the iwasaki action's c1"},
        {"run --c0 -1/12", "give --c0 symanzik"},
        {"run --beta 1e6 --c0 1000 --update hmc", "the limit for a chosen number"},
        {"run --output mistyped.h5 --resume --updates 200", "nothing to resume"},
        {"run --output a.h5 --max-time 30", "a time with its unit"},
        {"run --size 8", "--size cannot be '8'"},
        {"run --size 4,1 --boundary open", "two time slices"},
        {"run --boundary sf --twist xt=1", "a twist in time needs periodic time"},
        {"run --group u1 --twist xy=1", "this is U(1)"},
        {"run --twist xy=1,yx=2", "each once"},
        {"run --boundary sf --kappa 0.1", "not supported with the boundary sf"},
        {"run --loops-every 1 --loops-slab 2", "without --loops-multilevel"},
        {"run --group su2 --save-every 1 --save-format openqcd --output a.h5",
         "any group but SU(3)"},
        {"run --flow-every 1 --flow-until 10 --updates 1e6", "the limit is 2^27"},
        {"flow a --tolerance 1e-20", "from 1e-12"},
        {"flow a.h5 --output a.h5", "is an input too"},
        {"run --start a.ildg --output a.ildg --overwrite", "is an input too"},
        {"run --start a.h5.previous --output a.h5 --overwrite", "is an input too"},
        {"convert a b.ildg --format openqcd", "can't end in .ildg"}}) {
    check_one_error(shell.lockstep(0, fmt::format("gauge {}", words)), cause);
  }
}

TEST_CASE("a mean of too few updates for an error comes with a warning", "[.cli][gauge-cli]") {
  const nlohmann::json result =
      Shell().lockstep(0, "gauge run --group u1 --size 4,4 --updates 2 --discard 0 --json").json();
  CHECK(result["plaquette_error"].is_null());
  check_mentions(result["warnings"].dump(), "the plaquette has no error");
}

TEST_CASE("an ensemble is made, converted, flowed and measured alike on any rank count",
          "[.cli][gauge-cli]") {
  const Shell shell;
  const nlohmann::json run =
      shell
          .lockstep(2,
                    "gauge run --size 4,4,4,6 --beta 5 --boundary open "
                    "--start hot --updates 4 --discard 0 --output a.h5 --save-every 2 "
                    "--save-format openqcd --flow-every 2 --flow-until 0.3 "
                    "--flow-step 0.1 --loops-every 2 --json")
          .json();
  CHECK(run.at("acceptance") == 1);
  CHECK(shell.lockstep(3, "gauge convert a.000004.openqcd b.ildg --json").json().at("format") ==
        "ildg");
  const nlohmann::json measured = shell.lockstep(0, "gauge measure b.ildg --json").json();
  CHECK(measured.at("boundary") == "open");
  CHECK(measured.at("digest") ==
        shell.lockstep(2, "gauge measure a.h5 --json").json().at("digest"));

  const nlohmann::json flow =
      shell.lockstep(3, "gauge flow a.000002.openqcd b.ildg --step 0.1 --until 0.3 --slices --json")
          .json();
  CHECK(flow.at("t") == nlohmann::json({0, 0.1, 0.2, 0.3}));
  CHECK(flow.at("t0").is_null());
  CHECK(flow.at("energy_slices_error").at(3).size() == 6);
  for (const char* key : {"plaquette", "energy", "energy_error", "topological_charge"}) {
    CHECK(flow.at(key) == run.at("flow").at(key));
  }
  const nlohmann::json loops =
      shell.lockstep(0, "gauge loops a.000002.openqcd b.ildg --json").json();
  CHECK(loops.at("creutz_ratios") == run.at("loops").at("creutz_ratios"));
  check_mentions(shell.lockstep(0, "gauge run --output a.h5 --resume").out, "Creutz ratio");
  CHECK(shell.lockstep(2, "gauge run --start b.ildg --beta 5 --updates 1 --json")
            .json()["parameters"]["boundary"] == "open");
  check_one_error(shell.lockstep(3, "gauge run --start b.ildg --boundary periodic"),
                  "open in time, but");
}

TEST_CASE("each gauge command has the digest of its library call", "[.cli][gauge-cli]") {
  const Shell shell;
  const auto digest = [&](const std::string& words) {
    return shell.lockstep(0, "gauge " + words + " --json").json().at("digest");
  };
  CHECK(digest("run") == shell.library_digest("gauge run -"));
  const std::string run =
      "run --size 2,2,2,4 --beta 2.6 --c0 iwasaki --updates 30 --save-every 10 ";
  CHECK(shell.lockstep(0, "gauge " + run + "--output a.h5 --max-time 0.001s").status == 3);
  CHECK(digest(run + "--output b.h5") == shell.library_digest("gauge run a.h5"));
  CHECK(digest("run --start a.000010.h5") == shell.library_digest("gauge run - a.000010.h5"));
  CHECK(digest("measure a.h5") == shell.library_digest("gauge measure - a.h5"));
  CHECK(digest("convert a.h5 a.ildg") == shell.library_digest("gauge convert - a.h5 b.ildg"));
  CHECK(read_file(shell.folder / "a.ildg") == read_file(shell.folder / "b.ildg"));
  for (const auto& [command, options] :
       {std::pair{"flow", "--kernel zeuthen --step 0.1"}, {"loops", "--stout-steps 2"}}) {
    const std::string files = "a.000020.h5 a.000030.h5";
    CHECK(digest(fmt::format("{} {}", command, files)) ==
          shell.library_digest(fmt::format("gauge {} - {}", command, files)));
    CHECK(digest(fmt::format("{0} a.000020.h5 {1} --output {0}.h5", command, options)).is_string());
    CHECK(digest(fmt::format("{} {} {}", command, files, options)) ==
          shell.library_digest(fmt::format("gauge {0} {0}.h5 {1}", command, files)));
  }
}

}  // namespace
}  // namespace lockstep::test
