/// Tests that bounds and an L1 term keep the minimiser's bits on any ranks and through checkpoints,
/// and that bad ones are refused.
#include <cmath>
#include <stdexcept>

#include "lockstep/error.hpp"
#include "optimize/constrained_problems.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

constexpr std::uint64_t kVariables = 1500;
constexpr std::uint64_t kRecord = 600;  // A whole chunk and a part, and the last record is short.

template <class Real>
void save_to(const std::string& path, const Descent<Real>& descent) {
  io::RunFileWriter writer(world(), path, "test");
  descent.minimizer.save(writer);
  writer.commit();
}

template <class Real>
void check_constrained_on_all_ranks(const Constrained& problem, const optimize::Settings& settings,
                                    const Numbers& diagonal = {}) {
  const comm::Context single = alone(3);
  ConstrainedDescent<Real> expected(single, problem, settings, kRecord);
  ConstrainedDescent<Real> found(world(), problem, settings, kRecord);
  CHECK(found.solve(diagonal).iterations == settings.iterations);
  CHECK(found.minimizer.status().value == expected.solve(diagonal).value);
  CHECK(found.minimizer.status().gradient_norm == expected.minimizer.status().gradient_norm);
  CHECK(found.x() == expected.x());
}

TEST_CASE("constrained iterates have the same bits on any number of ranks", "[optimize]") {
  const Constrained problem = constrained_rosenbrock(kVariables);
  for (const optimize::Method method : kMethods) {
    CAPTURE(method);
    check_constrained_on_all_ranks<float>(problem,
                                          {.method = method, .history = 3, .iterations = 12});
    check_constrained_on_all_ranks<double>(
        problem,
        {.method = method, .line_search = optimize::LineSearch::backtracking, .iterations = 12},
        Numbers(kVariables, 0.003));
  }
  // Only one rank holds anything.
  check_constrained_on_all_ranks<double>(constrained_rosenbrock(10), {.iterations = 5});
}

TEST_CASE("a constrained minimiser goes on alike, whenever its constraints are set", "[optimize]") {
  const Scratch folder;
  const comm::Context single = alone();
  const Constrained problem = constrained_rosenbrock(kVariables);
  for (const optimize::Method method : {optimize::Method::lbfgs, optimize::Method::hager_zhang}) {
    optimize::Settings settings{.method = method, .history = 3, .iterations = 6};
    ConstrainedDescent<float> first(world(), problem, settings, kRecord);
    first.solve();
    save_to(folder / "run.h5", first);
    const Numbers gradient = first.gradient();

    settings.iterations = 14;
    ConstrainedDescent<float> whole(single, problem, settings, kRecord);
    whole.solve();
    const Limits& all = problem.limits;
    for (const Limits& early : {Limits{}, Limits{all.lower, all.upper}, all}) {
      const io::RunFileReader reader(single, folder / "run.h5", "test");
      Descent<float> resumed(single, Numbers(kVariables), settings, kRecord);
      resumed.constrain(early);
      resumed.minimizer.load(reader);
      CHECK(resumed.gradient() == gradient);
      resumed.constrain(all);
      CHECK(resumed.run(rosenbrock).evaluations == whole.minimizer.status().evaluations);
      CHECK(resumed.x() == whole.x());
    }
    world().ranks().barrier();
  }
}

TEST_CASE("a checkpoint with other bounds or weights is refused", "[optimize]") {
  const Scratch folder;
  const Constrained problem = constrained_rosenbrock(6);
  const auto refusal = [&](const Limits& saved, const Limits& early, const Limits& late) {
    Descent<double> first(world(), problem.start, {.iterations = 2});
    first.constrain(saved);
    first.run(rosenbrock);
    save_to(folder / "run.h5", first);
    const io::RunFileReader reader(world(), folder / "run.h5", "test");
    Descent<double> second(world(), problem.start, {.iterations = 3});
    second.constrain(early);
    std::string stage = "load: ";
    const std::string message = message_of<InputError>([&] {
      second.minimizer.load(reader);
      second.constrain(late);
      stage = "run: ";
      second.run(rosenbrock);
    });
    // A fresh start is free of the file's constraints.
    second.minimizer.reset();
    CHECK(second.run(rosenbrock).iterations == 3);
    return stage + replaced(message, folder / "run.h5: its minimiser ", "");
  };
  const Limits& all = problem.limits;
  Limits wider = all;
  wider.upper.back() += 1;
  Limits heavier = all;
  heavier.weights.back() += 1;
  CHECK(refusal(all, wider, {}) == "load: has bounds, and this one has others");
  CHECK(refusal(all, heavier, {}) == "load: has L1 weights, and this one has others");
  CHECK(refusal({}, all, {}) == "load: has no bounds, and this one has some");
  CHECK(refusal(all, {}, wider) == "run: has bounds, and this one has others");
  CHECK(refusal(all, {all.lower, all.upper}, {}) == "run: has L1 weights, and this one has none");
  CHECK(refusal(all, {}, {}) == "run: has bounds, and this one has none");
  CHECK(refusal({}, {}, {.weights = all.weights}) ==
        "run: has no L1 weights, and this one has some");
}

TEST_CASE("new weights start afresh from the last point, and the same ones go on", "[optimize]") {
  Constrained problem = constrained_rosenbrock(10);
  ConstrainedDescent<double> descent(world(), problem, {.iterations = 5}, 1);
  descent.solve();
  descent.constrain(problem.limits);
  CHECK(descent.minimizer.status().iterations == 5);

  problem.start = descent.x();
  problem.limits.weights.assign(10, 0.5);
  descent.constrain(problem.limits);
  ConstrainedDescent<double> fresh(world(), problem, {.iterations = 5}, 1);
  CHECK(descent.solve().evaluations == fresh.solve().evaluations);
  CHECK(descent.x() == fresh.x());
}

TEST_CASE("bad bounds and weights are named on every rank, and change nothing", "[optimize]") {
  const Constrained problem = constrained_rosenbrock(10);
  ConstrainedDescent<float> descent(world(), problem, {.iterations = 5}, 1);
  const auto refusal = [&](Limits limits, Numbers Limits::* array, double value) {
    (limits.*array)[8] = value;
    return message_of<InputError>([&] { descent.constrain(limits); });
  };
  const Limits box{Numbers(10, -1), Numbers(10, HUGE_VAL)};
  check_mentions(refusal(box, &Limits::lower, NAN), "variable 8 has the lower bound nan");
  check_mentions(refusal(box, &Limits::upper, NAN), "the upper bound nan");
  check_mentions(refusal(box, &Limits::upper, -2), "variable 8 has the lower bound -1 and the");
  check_mentions(refusal(box, &Limits::lower, HUGE_VAL), "no finite number");
  for (const double weight : Numbers{-1, NAN, HUGE_VAL}) {
    check_mentions(refusal({.weights = Numbers(10)}, &Limits::weights, weight),
                   "variable 8 has the L1 weight");
  }
  const std::vector<float> own(descent.minimizer.x().size());
  const std::vector<float> longer(own.size() + (world().ranks().is_root() ? 1 : 0));
  check_mentions(message_of<InputError>([&] { descent.minimizer.set_bounds(own, longer); }),
                 "the upper bounds have");
  check_mentions(message_of<InputError>([&] { descent.minimizer.set_l1(longer); }),
                 "rank 0's part");

  ConstrainedDescent<float> expected(world(), problem, {.iterations = 5}, 1);
  CHECK(descent.solve().value == expected.solve().value);
}

TEST_CASE("bounds and weights may lie in device memory", "[optimize]") {
  const comm::Context context = alone();
  const Constrained problem = constrained_rosenbrock(10);
  ConstrainedDescent<double> expected(context, problem, {});
  Descent<double> found(context, problem.start, {}, 512);
  {
    const exec::Buffer<double> lower(context.device(), problem.limits.lower);
    const exec::Buffer<double> upper(context.device(), problem.limits.upper);
    const exec::Buffer<double> weights(context.device(), problem.limits.weights);
    found.minimizer.set_bounds(lower.span(), upper.span());
    found.minimizer.set_l1(weights.span());
  }
  CHECK(found.run(rosenbrock).value == expected.solve().value);
}

TEST_CASE("bounds that don't fit in memory are refused", "[optimize]") {
  constexpr std::size_t kSize = 1 << 20;
  // There is room for the method's five vectors, and for two more.
  const comm::Context context(
      world().ranks().split(world().ranks().rank()),
      {.backend = comm::BackendChoice::cpu, .device_memory = kSize * sizeof(float) * 15 / 2});
  optimize::Minimizer<float> minimizer(context, {kSize}, {.history = 1});
  const std::vector<float> zeros(kSize);
  check_mentions(message_of<InputError>([&] { minimizer.set_bounds(zeros, zeros); }),
                 "the minimiser with bounds is too big for memory");
  CHECK_NOTHROW(minimizer.set_l1(zeros));
}

TEST_CASE("a constrained minimiser allocates nothing between evaluations", "[optimize]") {
  ConstrainedDescent<float> descent(world(), constrained_rosenbrock(kVariables), {.iterations = 6},
                                    kRecord);
  std::vector<std::uint64_t> made;
  made.reserve(100);
  descent.at_border = [&] { made.push_back(allocations()); };
  descent.solve();
  REQUIRE(made.size() > 12);
  for (std::size_t i = 3; i + 1 < made.size(); i += 2) {
    CHECK(made[i] == made[i + 1]);
  }
}

TEST_CASE("after an exception from a callback, a minimiser can go on or be destroyed",
          "[optimize]") {
  const optimize::Settings settings{.history = 2, .iterations = 8};
  Constrained problem = constrained_rosenbrock(10);
  for (const Limits& limits : {Limits(problem.limits), Limits{}}) {
    problem.limits = limits;
    ConstrainedDescent<double> expected(world(), problem, settings, 1);
    expected.solve();
    // The calls of `evaluate` and of `progress` are counted together.
    for (int failing_call = 0; failing_call < 12; ++failing_call) {
      CAPTURE(failing_call, limits.weights.size());
      int calls = 0;
      const auto call = [&] {
        if (calls++ == failing_call) {
          throw std::domain_error("the caller's error");
        }
        return true;
      };
      Constrained failing = problem;
      failing.function = [&](const Numbers& x, Numbers& gradient) {
        call();
        return rosenbrock(x, gradient);
      };
      for (const bool goes_on : {false, true}) {
        calls = 0;
        ConstrainedDescent<double> descent(world(), failing, settings, 1);
        descent.progress = [&](const optimize::Status&) { return call(); };
        CHECK(message_of<std::domain_error>([&] { descent.solve(); }) == "the caller's error");
        if (goes_on) {
          descent.solve();
          CHECK(descent.x() == expected.x());
        }
      }
    }
  }
}

}  // namespace
}  // namespace lockstep::test
