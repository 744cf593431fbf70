/// Tests that the minimiser's bits do not depend on ranks, threads, checkpoints or other
/// minimisers.
#include <cmath>
#include <numeric>

#include "lockstep/error.hpp"
#include "lockstep/random/stream.hpp"
#include "optimize/problems.hpp"
#include "optimize/vectors/linear_combination.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

constexpr std::uint64_t kLength = 2600;
constexpr std::uint64_t kGrain = 700;  // A whole chunk and a part, and the last grain is short.

template <class Real>
void check_same_on_all_ranks(const optimize::Settings& settings, const Numbers& diagonal) {
  const comm::Context single = alone(3);
  Descent<Real> expected(single, rosenbrock_start(kLength), settings, kGrain);
  Descent<Real> found(world(), rosenbrock_start(kLength), settings, kGrain);
  CHECK(found.run(rosenbrock, diagonal).iterations == settings.iterations);
  CHECK(found.minimizer.status().value == expected.run(rosenbrock, diagonal).value);
  CHECK(found.x() == expected.x());
}

TEST_CASE("iterates have the same bits on any number of ranks", "[optimize]") {
  for (const optimize::Method method : kMethods) {
    CAPTURE(method);
    check_same_on_all_ranks<float>({.method = method, .history = 3, .iterations = 8}, {});
    check_same_on_all_ranks<double>(
        {.method = method, .line_search = optimize::LineSearch::backtracking, .iterations = 8},
        Numbers(kLength, 0.003));
  }
}

TEST_CASE("ranks that hold nothing take part all the same", "[optimize][exchange]") {
  const comm::Context single = alone();
  Descent<double> expected(single, {-1.2, 1}, {.iterations = 4});
  Descent<double> found(world(), {-1.2, 1}, {});
  found.progress = [](const optimize::Status& status) {
    return status.iterations < 4 || !world().ranks().is_root();
  };
  expected.run(rosenbrock);
  CHECK(found.run(rosenbrock).stop == optimize::Stop::callback);
  CHECK(found.x() == expected.x());
}

TEST_CASE("a saved minimiser goes on alike on another rank count", "[optimize]") {
  const Scratch folder;
  const comm::Context single = alone();
  const Numbers start = rosenbrock_start(kLength);
  for (const optimize::Method method : {optimize::Method::lbfgs, optimize::Method::hager_zhang}) {
    optimize::Settings settings{.method = method, .history = 3, .iterations = 5};
    Descent<float> first(world(), start, settings, kGrain);
    first.run(rosenbrock);
    io::RunFileWriter writer(world(), folder / "run.h5", "test");
    first.minimizer.save(writer);
    writer.commit();

    settings.iterations = 12;
    Descent<float> whole(single, start, settings, kGrain);
    Descent<float> resumed(single, Numbers(kLength), settings, kGrain);
    {
      const io::RunFileReader reader(single, folder / "run.h5", "test");
      resumed.minimizer.load(reader);
      CHECK(resumed.run(rosenbrock).evaluations == whole.run(rosenbrock).evaluations);
      CHECK(resumed.x() == whole.x());

      Descent<double> other(single, start, settings, kGrain);
      check_mentions(message_of<InputError>([&] { other.minimizer.load(reader); }), "fp32");
    }
    world().ranks().barrier();
  }
}

TEST_CASE("grains of whole chunks give one result, and a file knows its own", "[optimize]") {
  const Scratch folder;
  const Numbers start = rosenbrock_start(kLength);
  Descent<float> whole(world(), start, {.iterations = 6}, 512);
  whole.run(rosenbrock);
  Descent<float> first(world(), start, {.iterations = 3}, 1024);
  first.run(rosenbrock);
  io::RunFileWriter writer(world(), folder / "run.h5", "test");
  first.minimizer.save(writer);
  writer.commit();

  const io::RunFileReader reader(world(), folder / "run.h5", "test");
  CHECK(optimize::Layout::stored(reader).length == kLength);
  CHECK(optimize::Layout::stored(reader).grain == 1024);
  for (const std::uint64_t grain : {std::uint64_t{1536}, kLength}) {
    Descent<float> resumed(world(), start, {.iterations = 6}, grain);
    resumed.minimizer.load(reader);
    resumed.run(rosenbrock);
    CHECK(resumed.x() == whole.x());
  }
  Descent<float> other(world(), start, {}, kGrain);
  check_mentions(message_of<InputError>([&] { other.minimizer.load(reader); }), "grains of 1024");
}

TEST_CASE("a function's scale changes no iterate, though its gradient's square would not fit",
          "[optimize]") {
  const comm::Context context = alone();
  for (const optimize::Method method : kMethods) {
    for (const bool is_preconditioned : {false, true}) {
      const auto descend = [&](int power) {
        Descent<double> descent(context, {-1.2, 1},
                                {.method = method, .gradient_tolerance = std::ldexp(1e-6, power)});
        const optimize::Status status = descent.run(
            scaled_rosenbrock(power), Numbers(is_preconditioned ? 2 : 0, std::ldexp(1e-3, -power)));
        CHECK(status.stop == optimize::Stop::gradient);
        Numbers gradient(2);
        CHECK(status.value == scaled_rosenbrock(power)(descent.x(), gradient));
        CHECK(descent.gradient() == gradient);
        check_near(status.gradient_norm / std::hypot(gradient[0], gradient[1]), 1, 1e-15);
        return descent.x();
      };
      const Numbers expected = descend(0);
      for (const int power : {-800, -300, 300, 900}) {
        CAPTURE(method, is_preconditioned, power);
        CHECK(descend(power) == expected);
      }
    }
  }
}

TEST_CASE("a gradient may fall through the whole range of a double", "[optimize]") {
  const comm::Context context = alone();
  const Function steep = [](const Numbers& x, Numbers& gradient) {
    gradient = {2e250 * x[0], 6e250 * x[1] + 4e250 * x[1] * x[1] * x[1]};
    return 1e250 * x[0] * x[0] + 3e250 * x[1] * x[1] + 1e250 * std::pow(x[1], 4);
  };
  for (const optimize::Method method : kMethods) {
    CAPTURE(method);
    Descent<double> descent(context, {1, 2}, {.method = method, .gradient_tolerance = 1e-20});
    CHECK(descent.run(steep).stop == optimize::Stop::gradient);
    CHECK(std::hypot(descent.x()[0], descent.x()[1]) < 1e-270);
  }
}

TEST_CASE("a minimiser goes on alike from before its first evaluation, and when scaled",
          "[optimize]") {
  const Scratch folder;
  Descent<double> whole(world(), {-1.2, 1}, {.iterations = 8});
  whole.run(scaled_rosenbrock(700));
  for (const bool has_begun : {false, true}) {
    Descent<double> first(world(), {-1.2, 1}, {.iterations = 4});
    if (has_begun) {
      first.run(scaled_rosenbrock(700));
    }
    io::RunFileWriter writer(world(), folder / "run.h5", "test");
    first.minimizer.save(writer);
    writer.commit();
    const io::RunFileReader reader(world(), folder / "run.h5", "test");
    CHECK(reader.has_array("minimizer/gradient") == has_begun);
    Descent<double> resumed(world(), {0, 0}, {.iterations = 8});
    resumed.minimizer.load(reader);
    CHECK(resumed.run(scaled_rosenbrock(700)).iterations == 8);
    CHECK(resumed.x() == whole.x());
  }
}

TEST_CASE("two minimisers can run at once", "[optimize]") {
  const comm::Context context = alone();
  const optimize::Settings settings{.iterations = 10};
  Descent<double> undisturbed(context, {-1.2, 1}, settings);
  undisturbed.run(rosenbrock);

  // The inner minimiser takes an iteration in the middle of each of the outer one's trials.
  Descent<double> outer(context, {-1.2, 1}, settings);
  Descent<double> inner(context, {-1.2, 1}, settings);
  inner.progress = [](const optimize::Status&) { return false; };
  outer.run([&](const Numbers& x, Numbers& gradient) {
    inner.run(rosenbrock);
    return rosenbrock(x, gradient);
  });
  CHECK(outer.x() == undisturbed.x());
  CHECK(inner.x() == undisturbed.x());
}

TEST_CASE("a minimiser allocates nothing between evaluations", "[optimize]") {
  for (const optimize::Method method : kMethods) {
    Descent<float> descent(world(), rosenbrock_start(kLength),
                           {.method = method, .history = 3, .iterations = 6}, kGrain);
    std::vector<std::uint64_t> made;
    made.reserve(100);
    const std::uint64_t peak = world().device().peak_bytes();
    descent.at_border = [&] { made.push_back(allocations()); };
    descent.run(rosenbrock);
    REQUIRE(made.size() > 12);
    CHECK(made[0] < made[1]);  // The test's own function does allocate.
    for (std::size_t i = 3; i + 1 < made.size(); i += 2) {
      CHECK(made[i] == made[i + 1]);
    }
    CHECK(world().device().peak_bytes() == peak);
  }
}

TEST_CASE("a pass combines and multiplies as plain loops do", "[optimize][kernels]") {
  const comm::Context context = alone(2);
  const random::Stream stream(4, "test.pass");
  for (std::uint64_t round = 0; round < 12; ++round) {
    const auto length = static_cast<std::int64_t>(1 + stream.bits({round})[0] % 3000);
    const auto grain = static_cast<std::int64_t>(1 + stream.bits({round})[1] % 1200);
    CAPTURE(length, grain);
    // With small whole numbers, every order of summation gives the same.
    std::vector<float> a(length);
    std::vector<float> b(length);
    std::vector<float> combined(length);
    for (std::uint64_t i = 0; i < a.size(); ++i) {
      a[i] = static_cast<float>(stream.bits({i, round, 1})[0] % 2001) - 1000;
      b[i] = static_cast<float>(stream.bits({i, round, 1})[1] % 2001) - 1000;
      combined[i] = 3 * a[i] - b[i] / 2;
    }
    const exec::Buffer<float> first(context.device(), a);
    const exec::Buffer<float> second(context.device(), b);
    optimize::VectorAlgebra<float> run(context, {length, grain});
    const optimize::DotProducts dots = run(optimize::LinearCombination<float>()
                                               .add(3, first.data())
                                               .add(-0.5, second.data())
                                               .store(first.data())
                                               .dot(second.data())
                                               .square());
    const Numbers wide(combined.begin(), combined.end());
    CHECK(first.download() == combined);
    CHECK(dots[0] == std::inner_product(wide.begin(), wide.end(), b.begin(), 0.0));
    CHECK(dots[1] == std::inner_product(wide.begin(), wide.end(), wide.begin(), 0.0));
  }
}

TEST_CASE("layouts and chunks count past 2^32", "[optimize]") {
  const optimize::Layout layout{(std::uint64_t{1} << 40) + 5, 1000};
  const reduce::Block own = layout.own(world().ranks());
  CHECK(own.start[0] % 1000 == 0);
  CHECK(own.start[0] == world().ranks().offsets(own.size())[world().ranks().rank()]);
  CHECK(world().ranks().sum(own.size()) == layout.length);

  const optimize::Chunks chunks{static_cast<std::int64_t>(own.size()), 1000};
  const auto [begin, size] = chunks[chunks.count() - 1];
  CHECK(size > 0);
  CHECK(begin + size == chunks.length);
}

}  // namespace
}  // namespace lockstep::test
