/// Piecewise quadratic interpolation of the value function, and its integration against a Gaussian.
#include "inflation/guiding/value_function.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lockstep::inflation {
namespace {

constexpr int kBlockCells = 16;
/// The number of a kernel's pieces per standard deviation.
constexpr double kPiecesPerSigma = 1.2;

/// Returns the argument of smaller magnitude, or 0 if their signs differ.
double minmod(double a, double b) {
  if (a * b <= 0) {
    return 0;
  }
  return std::abs(a) < std::abs(b) ? a : b;
}

/// The integral of exp(-q t) for t from 0 to 1, and its means of t and of t (1 - t) / 2. A series
/// avoids cancellation for small q.
struct ExponentialMoments {
  double area;
  double mean;
  double parabolic;

  explicit ExponentialMoments(double q) {
    if (q < 0.3) {
      area = 1 - q * (1.0 / 2 - q * (1.0 / 6 - q * (1.0 / 24 - q * (1.0 / 120 - q * (1.0 / 720)))));
      parabolic = 1.0 / 12 - q * q * (1.0 / 720);
      mean = 0.5 - q * parabolic;
    } else {
      const double left = std::exp(-q);
      area = (1 - left) / q;
      mean = 1 / q - left / (1 - left);
      parabolic = (0.5 - mean) / q;
    }
  }
};

}  // namespace

struct ValueFunction::Parabola {
  double at_start;
  double slope;
  double precision;

  Parabola(const Cell& cell, Gaussian step) {
    const double step_precision = 1 / (step.sigma * step.sigma);
    const double offset = cell.start - step.mean;
    at_start = cell.value - step_precision * offset * offset / 2;
    slope = cell.slope - step_precision * offset;
    // A convex product has its maxima at the cell's ends, which a slightly concave parabola through
    // the same ends also finds.
    precision = std::max(step_precision - cell.curvature, step_precision / 16);
    slope += (precision - step_precision + cell.curvature) * cell.width / 2;
  }

  [[nodiscard]] double at(double t) const { return at_start + t * (slope - precision * t / 2); }
  [[nodiscard]] double peak(double width) const {
    return std::clamp(slope / precision, 0.0, width);
  }
  [[nodiscard]] double height(double width) const { return at(peak(width)); }
};

ValueFunction::ValueFunction(std::span<const double> nodes, std::span<const double> values,
                             Interval allowed) {
  const std::size_t last = nodes.size() - 1;
  const auto secant = [&](std::size_t i) {
    return (values[i + 1] - values[i]) / (nodes[i + 1] - nodes[i]);
  };
  const auto second_derivative = [&](std::size_t i) {
    i = std::clamp<std::size_t>(i, 1, last - 1);
    return 2 * (secant(i) - secant(i - 1)) / (nodes[i + 1] - nodes[i - 1]);
  };
  const double span = nodes[last] - nodes[0];
  cells_.resize(1);
  for (std::size_t i = 0; i < last; ++i) {
    const double width = nodes[i + 1] - nodes[i];
    const double curvature = minmod(second_derivative(i), second_derivative(i + 1));
    cells_.push_back({nodes[i], width, values[i], secant(i) - curvature * width / 2, curvature});
  }
  // The two extrapolated cells are never convex, since that could create a spurious mode.
  const Cell right = cells_.back();
  cells_.push_back({nodes[last], std::clamp(allowed.high - nodes[last], 0.0, span), values[last],
                    right.slope + right.curvature * right.width, std::min(right.curvature, 0.0)});
  const Cell left = cells_[1];
  const double extent = std::min(span, nodes[0] - allowed.low);
  const double curvature = std::min(left.curvature, 0.0);
  cells_[0] = {nodes[0] - extent, extent,
               left.value - extent * (left.slope - curvature * extent / 2),
               left.slope - curvature * extent, curvature};
  for (int first = 0; first < cells(); first += kBlockCells) {
    add_envelope(first, std::min(first + kBlockCells, cells()));
  }
}

void ValueFunction::add_envelope(int first, int end) {
  const auto end_value = [](const Cell& cell) {
    return cell.value + cell.width * (cell.slope + cell.curvature * cell.width / 2);
  };
  Cell envelope = cells_[first];
  const Cell& last = cells_[end - 1];
  envelope.width = last.start + last.width - envelope.start;
  envelope.slope = envelope.width > 0 ? (end_value(last) - envelope.value) / envelope.width : 0;
  envelope.curvature = 0;
  double excess = 0;
  for (const Cell& cell : std::span(cells_).subspan(first, end - first)) {
    const double line = envelope.value + envelope.slope * (cell.start - envelope.start);
    const double ends =
        std::max(cell.value - line, end_value(cell) - line - envelope.slope * cell.width);
    excess = std::max(excess, ends + std::abs(cell.curvature) * cell.width * cell.width / 8);
  }
  envelope.value += excess;
  envelopes_.push_back(envelope);
}

double ValueFunction::max_in_block(Gaussian step, std::size_t block) const {
  double log_max = -HUGE_VAL;
  const auto first = static_cast<int>(block) * kBlockCells;
  for (int cell = first; cell < std::min(first + kBlockCells, cells()); ++cell) {
    log_max = std::max(log_max, Parabola(cells_[cell], step).height(cells_[cell].width));
  }
  return log_max;
}

void ValueFunction::add_pieces(int cell, Gaussian step, double log_max, double depth,
                               std::vector<KernelPiece>& pieces) const {
  const Cell& source = cells_[cell];
  const Parabola product(source, step);
  const double peak = product.peak(source.width);
  const double headroom = product.at(peak) - log_max + depth;
  if (!(headroom > 0) || source.width <= 0) {
    return;
  }
  const double fall = std::abs(product.slope - product.precision * peak);
  const double extent =
      2 * headroom / (fall + std::sqrt(fall * fall + 2 * headroom * product.precision));
  const double first = std::max(0.0, peak - extent);
  const double length = std::min(source.width, peak + extent) - first;
  const int count = 1 + static_cast<int>(length * std::sqrt(product.precision) * kPiecesPerSigma);
  const double width = length / count;
  for (int k = 0; k < count && width > 0; ++k) {
    // The piece's mass is that of the exponential through its ends, times the mean correction for
    // the parabola above that.
    const double start = first + k * width;
    const double rise = product.at(start + width) - product.at(start);
    const ExponentialMoments exponential(std::abs(rise));
    const double parabolic = product.precision * width * width * exponential.parabolic;
    const double correction = 1 + parabolic * (1 + parabolic * (0.6 + parabolic / 4));
    const double mean = start + width * (rise > 0 ? 1 - exponential.mean : exponential.mean);
    const double high = product.at(start) + std::max(rise, 0.0) - log_max;
    pieces.push_back({cell, source.start + start, source.start + start + width,
                      width * std::exp(high) * exponential.area * correction, source.start + mean,
                      width * width / (12 + rise * rise), product.at(mean) - log_max,
                      source.slope + source.curvature * mean, source.curvature});
  }
}

double ValueFunction::integrate(Gaussian step, double depth,
                                std::vector<KernelPiece>& pieces) const {
  const auto bound = [&](const Cell& envelope) {
    return Parabola(envelope, step).height(envelope.width);
  };
  const auto likeliest = static_cast<std::size_t>(std::ranges::max_element(envelopes_, {}, bound) -
                                                  envelopes_.begin());
  double log_max = max_in_block(step, likeliest);
  for (std::size_t block = 0; block < envelopes_.size(); ++block) {
    if (block != likeliest && bound(envelopes_[block]) > log_max) {
      log_max = std::max(log_max, max_in_block(step, block));
    }
  }
  pieces.clear();
  for (int first = 0; first < cells(); first += kBlockCells) {
    if (bound(envelopes_[first / kBlockCells]) > log_max - depth) {
      for (int cell = first; cell < std::min(first + kBlockCells, cells()); ++cell) {
        add_pieces(cell, step, log_max, depth, pieces);
      }
    }
  }
  double total = 0;
  for (const KernelPiece& piece : pieces) {
    total += piece.probability;
  }
  const double log_total = std::log(total);
  for (KernelPiece& piece : pieces) {
    piece.probability /= total;
    piece.log_density -= log_total;
  }
  return log_max + log_total - std::log(std::sqrt(2 * std::numbers::pi) * step.sigma);
}

}  // namespace lockstep::inflation
