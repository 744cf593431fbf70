#include "inflation/value_function.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lockstep::inflation {
namespace {

constexpr int kBlockCells = 16;
/// Pieces for each standard deviation.
constexpr double kPiecesPerSpread = 1.2;

double milder(double a, double b) {
  if (a * b <= 0) {
    return 0;
  }
  return std::abs(a) < std::abs(b) ? a : b;
}

/// exp(-q t) for t from 0 to 1: its area, and its means of t and of t (1 - t) / 2.
struct Slide {
  double area;
  double mean;
  double bulge;

  explicit Slide(double q) {
    if (q < 0.3) {
      area = 1 - q * (1.0 / 2 - q * (1.0 / 6 - q * (1.0 / 24 - q * (1.0 / 120 - q * (1.0 / 720)))));
      bulge = 1.0 / 12 - q * q * (1.0 / 720);
      mean = 0.5 - q * bulge;
    } else {
      const double left = std::exp(-q);
      area = (1 - left) / q;
      mean = 1 / q - left / (1 - left);
      bulge = (0.5 - mean) / q;
    }
  }
};

}  // namespace

struct ValueFunction::Parabola {
  double at_start;
  double slope;
  double precision;

  Parabola(const Cell& cell, Gaussian step) {
    const double stiffness = 1 / (step.spread * step.spread);
    const double offset = cell.start - step.mean;
    at_start = cell.value - stiffness * offset * offset / 2;
    slope = cell.slope - stiffness * offset;
    // A product that curves upward has its maxima at the cell's ends, and a flat arch finds those.
    precision = std::max(stiffness - cell.curvature, stiffness / 16);
    slope += (precision - stiffness + cell.curvature) * cell.width / 2;
  }

  [[nodiscard]] double at(double t) const { return at_start + t * (slope - precision * t / 2); }
  [[nodiscard]] double peak(double width) const {
    return std::clamp(slope / precision, 0.0, width);
  }
  [[nodiscard]] double height(double width) const { return at(peak(width)); }
};

ValueFunction::ValueFunction(std::span<const double> nodes, std::span<const double> values,
                             double wall) {
  const std::size_t last = nodes.size() - 1;
  const auto chord = [&](std::size_t i) {
    return (values[i + 1] - values[i]) / (nodes[i + 1] - nodes[i]);
  };
  const auto bend = [&](std::size_t i) {
    i = std::clamp<std::size_t>(i, 1, last - 1);
    return 2 * (chord(i) - chord(i - 1)) / (nodes[i + 1] - nodes[i - 1]);
  };
  const double span = nodes[last] - nodes[0];
  cells_.resize(1);
  for (std::size_t i = 0; i < last; ++i) {
    const double width = nodes[i + 1] - nodes[i];
    const double curvature = milder(bend(i), bend(i + 1));
    cells_.push_back({nodes[i], width, values[i], chord(i) - curvature * width / 2, curvature});
  }
  // The two outer cells don't curve upward, which could invent a mode.
  const Cell right = cells_.back();
  cells_.push_back({nodes[last], span, values[last], right.slope + right.curvature * right.width,
                    std::min(right.curvature, 0.0)});
  const Cell left = cells_[1];
  const double reach = std::min(span, nodes[0] - wall);
  const double curvature = std::min(left.curvature, 0.0);
  cells_[0] = {nodes[0] - reach, reach, left.value - reach * (left.slope - curvature * reach / 2),
               left.slope - curvature * reach, curvature};
  for (int first = 0; first < cells(); first += kBlockCells) {
    add_cover(first, std::min(first + kBlockCells, cells()));
  }
}

void ValueFunction::add_cover(int first, int end) {
  const auto end_value = [](const Cell& cell) {
    return cell.value + cell.width * (cell.slope + cell.curvature * cell.width / 2);
  };
  Cell cover = cells_[first];
  const Cell& last = cells_[end - 1];
  cover.width = last.start + last.width - cover.start;
  cover.slope = (end_value(last) - cover.value) / cover.width;
  cover.curvature = 0;
  double excess = 0;
  for (const Cell& cell : std::span(cells_).subspan(first, end - first)) {
    const double line = cover.value + cover.slope * (cell.start - cover.start);
    const double ends =
        std::max(cell.value - line, end_value(cell) - line - cover.slope * cell.width);
    excess = std::max(excess, ends + std::abs(cell.curvature) * cell.width * cell.width / 8);
  }
  cover.value += excess;
  covers_.push_back(cover);
}

double ValueFunction::highest(Gaussian step, std::size_t block) const {
  double top = -HUGE_VAL;
  const auto first = static_cast<int>(block) * kBlockCells;
  for (int cell = first; cell < std::min(first + kBlockCells, cells()); ++cell) {
    top = std::max(top, Parabola(cells_[cell], step).height(cells_[cell].width));
  }
  return top;
}

void ValueFunction::add_pieces(int cell, Gaussian step, double top, double depth,
                               std::vector<Piece>& pieces) const {
  const Cell& own = cells_[cell];
  const Parabola product(own, step);
  const double peak = product.peak(own.width);
  const double room = product.at(peak) - top + depth;
  if (!(room > 0) || own.width <= 0) {
    return;
  }
  const double fall = std::abs(product.slope - product.precision * peak);
  const double reach = 2 * room / (fall + std::sqrt(fall * fall + 2 * room * product.precision));
  const double first = std::max(0.0, peak - reach);
  const double length = std::min(own.width, peak + reach) - first;
  const int count = 1 + static_cast<int>(length * std::sqrt(product.precision) * kPiecesPerSpread);
  const double width = length / count;
  for (int k = 0; k < count && width > 0; ++k) {
    // An exponential between the ends, times the mean of the arch above it.
    const double start = first + k * width;
    const double rise = product.at(start + width) - product.at(start);
    const Slide slide(std::abs(rise));
    const double bulge = product.precision * width * width * slide.bulge;
    const double arch = 1 + bulge * (1 + bulge * (0.6 + bulge / 4));
    const double mean = start + width * (rise > 0 ? 1 - slide.mean : slide.mean);
    const double high = product.at(start) + std::max(rise, 0.0) - top;
    pieces.push_back({cell, own.start + start, own.start + start + width,
                      width * std::exp(high) * slide.area * arch, own.start + mean,
                      width * width / (12 + rise * rise), product.at(mean) - top,
                      own.slope + own.curvature * mean, own.curvature});
  }
}

double ValueFunction::integrate(Gaussian step, double depth, std::vector<Piece>& pieces) const {
  const auto bound = [&](const Cell& cover) { return Parabola(cover, step).height(cover.width); };
  const auto likeliest =
      static_cast<std::size_t>(std::ranges::max_element(covers_, {}, bound) - covers_.begin());
  double top = highest(step, likeliest);
  for (std::size_t block = 0; block < covers_.size(); ++block) {
    if (block != likeliest && bound(covers_[block]) > top) {
      top = std::max(top, highest(step, block));
    }
  }
  pieces.clear();
  for (int first = 0; first < cells(); first += kBlockCells) {
    if (bound(covers_[first / kBlockCells]) > top - depth) {
      for (int cell = first; cell < std::min(first + kBlockCells, cells()); ++cell) {
        add_pieces(cell, step, top, depth, pieces);
      }
    }
  }
  double total = 0;
  for (const Piece& piece : pieces) {
    total += piece.chance;
  }
  const double log_total = std::log(total);
  for (Piece& piece : pieces) {
    piece.chance /= total;
    piece.log_density -= log_total;
  }
  return top + log_total - std::log(std::sqrt(2 * std::numbers::pi) * step.spread);
}

}  // namespace lockstep::inflation
