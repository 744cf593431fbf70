/// Effective masses, and the fit of a constant to their plateau.
#pragma once

#include <functional>
#include <optional>

#include "gauge/ensemble/records.hpp"
#include "lockstep/gauge/correlators.hpp"

namespace lockstep::gauge {

/// The m with which C(t) / C(t + 1) has this ratio. C is cosh(m (T / 2 - t)), where `to_middle` is
/// T / 2 - t; or exp(-m t), without it. The mass is NaN unless the ratio is above 1.
double effective_mass(double ratio, std::optional<int> to_middle);

/// An effective mass at each time from 0 to `last`, as a function of the means of `width` numbers.
struct MassCurve {
  Samples samples;
  std::size_t width;
  int last;
  std::function<double(std::span<const double> means, int t)> at;
  int first = 1;  ///< Earlier masses touch the source, and are never fitted.
};

struct FitWindow {
  std::optional<std::uint64_t> from;
  std::optional<std::uint64_t> to;
};

struct PlateauFit {
  Plateau plateau;
  /// Whether the window is the user's, or begins where the data have levelled off.
  bool is_level = true;
};

/// Takes the mean of the effective masses in a window, weighted by their inverse variances. Its
/// error comes from the jackknife, so it holds their correlations.
///
/// Unless the window is given, it ends before the first mass that is undefined. It begins one slice
/// after the first mass that agrees with the mean of at least two later ones. If none does, or the
/// configurations are too few to tell, it is the last quarter of the defined masses.
PlateauFit fit_plateau(const MassCurve& curve, const FitWindow& window);

}  // namespace lockstep::gauge
