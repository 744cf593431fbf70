/// The points at which a model is probed for its fingerprint.
#include "inflation/sampling/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "lockstep/random/stream.hpp"

namespace lockstep::inflation {
namespace {

constexpr int kProfileSums = 32;
constexpr int kProfilePoints = 4096;

std::vector<double> numbers_near_start(const detail::Process& process) {
  const auto& [lower, upper] = process.barriers;
  std::vector<double> numbers{static_cast<double>(lower.kind), lower.at,
                              static_cast<double>(upper.kind), upper.at};
  std::ranges::copy(process.table_digest, std::back_inserter(numbers));
  for (int perturbed = -1; perturbed < process.components; ++perturbed) {
    detail::Point x = process.start;
    if (perturbed >= 0) {
      x[perturbed] += x[perturbed] == 0 ? 1e-3 : x[perturbed] / 128;
      x[0] = detail::clamp_to_barriers(process.barriers, x[0]);
    }
    const detail::Coefficients at = process.coefficients(x);
    for (int c = 0; c < process.components; ++c) {
      numbers.insert(numbers.end(), {x[c], at.drift[c], at.noise[c]});
    }
    numbers.push_back(at.rate);
  }
  return numbers;
}

/// Returns probe point `i`. Half of the points cover the first component's range uniformly, where a
/// side without a barrier ends as far from the start as the other barrier or zero is. Every other
/// coordinate lies at a random distance from the start, from a thousandth to thirty times its
/// scale.
detail::Point profile_point(const detail::Process& process, const random::Stream& stream, int i) {
  const auto& [lower, upper] = process.barriers;
  const double start = process.start[0];
  const bool has_lower = lower.kind != Barrier::Kind::none;
  const bool has_upper = upper.kind != Barrier::Kind::none;
  const double extent = std::max(
      {std::abs(start), has_lower ? start - lower.at : 0, has_upper ? upper.at - start : 0});
  detail::Point x = process.start;
  for (int c = 0; c < process.components; ++c) {
    constexpr int kOctaves = 16;
    constexpr int kMinOctave = -10;
    const std::array<double, 2> u =
        stream.uniforms({static_cast<std::uint64_t>(i), static_cast<std::uint64_t>(c)});
    const double scale = c == 0 ? extent : std::abs(x[c]);
    x[c] += std::ldexp((scale == 0 ? 1 : scale) * (2 * u[0] - 1),
                       kMinOctave + static_cast<int>(kOctaves * u[1]));
  }
  if (i % 2 == 0) {
    x[0] = std::lerp(has_lower ? lower.at : start - extent, has_upper ? upper.at : start + extent,
                     (i + 1.0) / kProfilePoints);
  }
  x[0] = detail::clamp_to_barriers(process.barriers, x[0]);
  return x;
}

/// A piecewise linear log2 of the magnitude, plus an offset for the sign. In a sum of these, the
/// relative change at every point counts equally.
double signed_log_magnitude(double value) {
  constexpr double kNonFiniteCode = 0.3;
  constexpr double kNegativeOffset = 0.7;
  if (!std::isfinite(value) || value == 0) {
    return value == 0 ? 0 : kNonFiniteCode;
  }
  int exponent = 0;
  const double mantissa = std::frexp(std::abs(value), &exponent);
  return exponent + 2 * mantissa + (value < 0 ? kNegativeOffset : 0);
}

std::vector<double> profile_of(const detail::Process& process) {
  const random::Stream stream(0, "inflation.profile");
  std::vector<double> sums(kProfileSums);
  for (int i = 0; i < kProfilePoints; ++i) {
    const detail::Coefficients at = process.coefficients(profile_point(process, stream, i));
    // Unequal factors keep a change in one coefficient from cancelling a change in another.
    double term = signed_log_magnitude(at.rate);
    for (int c = 0; c < process.components; ++c) {
      term += (1.13 + 0.29 * c) * signed_log_magnitude(at.drift[c]) +
              (0.87 - 0.07 * c) * signed_log_magnitude(at.noise[c]);
    }
    sums[i * kProfileSums / kProfilePoints] += term;
  }
  return sums;
}

}  // namespace

std::vector<double> leading_bits(std::vector<double> numbers) {
  constexpr int kKeptBits = 32;
  for (double& number : numbers) {
    int exponent = 0;
    const double mantissa = std::frexp(std::isnan(number) ? 0 : number, &exponent);
    number = std::ldexp(std::round(std::ldexp(mantissa, kKeptBits)), exponent - kKeptBits);
  }
  return numbers;
}

std::vector<double> halves_of(reduce::Digest digest) {
  return {static_cast<double>(digest.value >> 32), static_cast<double>(digest.value & 0xffffffff)};
}

ModelFingerprint ModelFingerprint::of(const detail::Process& process) {
  std::vector<double> near_start = numbers_near_start(process);
  if (process.orientation < 0) {
    near_start.push_back(process.orientation);
  }
  return {near_start, profile_of(process)};
}

ModelFingerprint ModelFingerprint::stored(const io::RunFileReader& file) {
  return {file.read("model_fingerprint"),
          file.has_array("model_profile") ? file.read("model_profile") : std::vector<double>()};
}

void ModelFingerprint::write(io::RunFileWriter& file) const {
  file.write("model_fingerprint", near_start);
  file.write("model_profile", profile);
}

bool ModelFingerprint::matches(const ModelFingerprint& found) const {
  const auto is_same_number = [](double a, double b) {
    return a == b || std::abs(a - b) <= 1e-12 * std::abs(a) || (std::isnan(a) && std::isnan(b));
  };
  const auto is_same_sum = [](double a, double b) { return std::abs(a - b) <= 1e-8; };
  return std::ranges::equal(near_start, found.near_start, is_same_number) &&
         (profile.empty() || std::ranges::equal(profile, found.profile, is_same_sum));
}

reduce::Digest ModelFingerprint::digest() const {
  return reduce::Digest::of("near_start", leading_bits(near_start)) +
         reduce::Digest::of("profile", leading_bits(profile));
}

}  // namespace lockstep::inflation
