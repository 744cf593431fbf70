/// Tests plmc's binary model against its documented layout, and its couplings file against its
/// formula.
#include <cstring>
#include <numeric>

#include "lockstep/error.hpp"
#include "lockstep/potts/energy.hpp"
#include "lockstep/potts/job.hpp"
#include "potts/plmc_bytes.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {
namespace {

/// Takes one array after another off a file's bytes.
struct PlmcCursor {
  std::string bytes;

  template <class T>
  std::vector<T> take(std::size_t count) {
    std::vector<T> values(count);
    REQUIRE(bytes.size() >= count * sizeof(T));
    std::memcpy(values.data(), bytes.data(), count * sizeof(T));
    bytes.erase(0, count * sizeof(T));
    return values;
  }
  std::string text(std::size_t count) { return {take<char>(count).data(), count}; }
};

/// A fit of five sequences, of which the filter drops the second, and the first and third are
/// alike.
struct PlmcFit {
  Scratch folder;
  potts::JobResult result;

  explicit PlmcFit(bool ignores_gaps)
      : result(fit(
            world(),
            potts::FitJob{.alignment = folder.write(
                              "a.a2m", ">q/7-10\nMKeW\n>b\n--.W\n>c\nMK.W\n>d\nA-.W\n>e\nAR.Y\n"),
                          .reading = {.sequence_gaps = 0.5},
                          .settings = {.objective = {.identity = 0.6,
                                                     .group_penalty = 0.25,
                                                     .ignores_gaps = ignores_gaps},
                                       .iterations = 40},
                          .outputs = {.raw = folder / "m.raw",
                                      .model = folder / "m.h5",
                                      .plmc_model = folder / "m.model",
                                      .plmc_couplings = folder / "ecs.txt"}})) {}
};

TEST_CASE("a fit's plmc model has the documented layout", "[potts]") {
  const bool ignores_gaps = GENERATE(false, true);
  const PlmcFit fitted(ignores_gaps);
  plain::Potts whole = plain_model(world().ranks(), fitted.result.model);
  const std::string order = std::string("-ACDEFGHIKLMNPQRSTVWY").substr(ignores_gaps ? 1 : 0);
  const std::size_t q = order.size();
  const auto state = [&](std::size_t k) {
    return static_cast<int>(letters(Alphabet::protein).find(order[k % q]));
  };
  PlmcCursor file{read_file(fitted.folder / "m.model")};
  CHECK(file.take<std::int32_t>(5) == std::vector{3, static_cast<int>(q), 4, 1, 40});
  CHECK(file.take<float>(5) == std::vector{0.4F, 0.01F, 0.4F, 0.25F, 3.F});
  CHECK(file.text(q) == order);
  CHECK(file.take<float>(5) == std::vector<float>{2, 0, 2, 1, 1});
  CHECK(file.text(3) == "MKW");
  CHECK(file.take<std::int32_t>(3) == std::vector{7, 8, 10});
  const std::vector<float> sites = file.take<float>(3 * q);
  check_near(sites[order.find('A')], 2. / 3, 1e-7);
  check_near(sites[q + order.find('K')], ignores_gaps ? 1. / 2 : 1. / 3, 1e-7);
  check_near(std::accumulate(sites.begin(), sites.end(), 0.0), 3, 1e-6);
  const std::vector<float> fields = file.take<float>(3 * q);
  const std::vector<float> pairs = file.take<float>(3 * q * q);
  check_near(pairs[order.find('A') * q + order.find('R')], ignores_gaps ? 1. / 2 : 1. / 3, 1e-7);
  check_near(pairs[(q + order.find('A')) * q + order.find('W')], 1. / 3, 1e-7);
  check_near(std::accumulate(pairs.begin(), pairs.end(), 0.0), 3, 1e-6);
  std::vector<float> expected;
  expected.reserve(3 * q);
  for (std::size_t k = 0; k < 3 * q; ++k) {
    expected.push_back(static_cast<float>(whole.v(static_cast<int>(k / q), state(k))));
  }
  CHECK(fields == expected);
  std::vector<double> norms;
  for (const auto& [i, j] : {std::pair{0, 1}, {0, 2}, {1, 2}}) {
    expected.clear();
    for (std::size_t k = 0; k < q * q; ++k) {
      expected.push_back(static_cast<float>(whole.j(i, state(k / q), j, state(k))));
    }
    CHECK(file.take<float>(q * q) == expected);
    norms.push_back(
        std::sqrt(std::inner_product(expected.begin(), expected.end(), expected.begin(), 0.0)));
  }
  CHECK(file.bytes.empty());

  const std::string couplings = read_file(fitted.folder / "ecs.txt");
  CHECK(std::ranges::count(couplings, '\n') == 3);
  const std::size_t last = couplings.find("\n8 K 10 W 0 ");
  REQUIRE(last != std::string::npos);
  const double product = (norms[0] + norms[2]) / 2 * (norms[1] + norms[2]) / 2;
  check_near(std::stod(couplings.substr(last + 12)),
             norms[2] - product / ((norms[0] + norms[1] + norms[2]) / 3), 2e-6);
}

TEST_CASE("every format gives a fit's model back, and starts a fit alike", "[potts]") {
  const bool ignores_gaps = GENERATE(false, true);
  const PlmcFit fitted(ignores_gaps);
  for (const std::string name : {"m.model", "m.h5", "m.raw"}) {
    CAPTURE(name);
    const potts::SavedModel saved = potts::load_model(world(), fitted.folder / name);
    CHECK(saved.model.digest(world()) == fitted.result.model.digest(world()));
    CHECK(saved.model.ignores_gaps == ignores_gaps);
    CHECK(saved.focus.empty() == (name == "m.raw"));
    CHECK(saved.residues.back() == (name == "m.raw" ? 3 : 10));
    const potts::FitResult again =
        fit(world(), fitted.result.alignment, {.iterations = 0, .start = fitted.folder / name});
    check_near(again.status.value, fitted.result.status.value, 1e-5);
  }
}

TEST_CASE("plmc's own models are read in either precision and any order of states", "[potts]") {
  const Scratch folder;
  const auto energy = [](const std::string& path) {
    const potts::SavedModel saved = potts::load_model(world(), path);
    CHECK(saved.residues == std::vector<std::int64_t>{11, 12, 15});
    return potts::EnergyModel(world(), saved).energies(saved.focus).at(0);
  };
  // The states 1, 0, 2 select the fields 1, 3 and 8, and the couplings 3, 14 and 20.
  const double expected = 2 + 4 + 9 + (4 + 15 + 21) / 64.0;
  for (const auto& [alphabet, focus] : {std::pair{"-AC", "A-C"}, {"AC.", "CA."}, {"_*^", "*_^"}}) {
    CHECK(energy(folder.write("a", plmc_bytes(alphabet, focus))) == expected);
    CHECK(energy(folder.write_gzip("b.gz", plmc_bytes<double>(alphabet, focus))) == expected);
  }
  const potts::SavedModel gapless =
      potts::load_model(world(), folder.write("a", plmc_bytes("ACDEFGHIKLMNPQRSTVWY", "---")));
  CHECK(gapless.model.alphabet == Alphabet::protein);
  CHECK(gapless.model.ignores_gaps);
  CHECK(gapless.focus.empty());
}

TEST_CASE("a damaged or foreign model is refused by its cause", "[potts]") {
  const Scratch folder;
  const auto refusal = [&](const std::string& bytes) {
    const std::string path = folder.write("m", bytes);
    return message_of<InputError>([&] { potts::load_model(world(), path); });
  };
  const std::string good = plmc_bytes("-AC", "ACA");
  check_mentions(refusal(good.substr(0, good.size() - 1)), "cut short");
  check_mentions(refusal(good + "x"), "longer");
  check_mentions(refusal(good.substr(0, good.size() - 4) + plmc_array<float>({NAN})), "NaN");
  check_mentions(refusal(plmc_bytes("-AA", "AAA")), "alphabet '-AA'");
  check_mentions(refusal(plmc_array<std::int32_t>({20000, 21, 1, 0, 0})), "the limits are");
  check_mentions(refusal(plmc_array<std::int32_t>({2, 3}) + std::string(10 + 48 + 8 + 72, '\0')),
                 "first format");
  check_mentions(refusal(">a\nMKV\n"), "is no model");
  check_mentions(refusal("0 1\n"), "does not name its 3 states");
  check_mentions(message_of<InputError>([&] {
                   fit(world(),
                       potts::FitJob{.alignment = folder.write("a.fa", ">a/3-4\nM-K\n>b\nMRK\n"),
                                     .outputs = {.plmc_model = folder / "new"}});
                 }),
                 "a number for every column");
}

}  // namespace
}  // namespace lockstep::test
