/// The plain reference's weights, start, objective and scores.
#include "potts/reference.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::test::plain {
namespace {

double frobenius(Potts& model, int i, int k) {
  const int q = model.q;
  double mean = 0;
  for (int ab = 0; ab < q * q; ++ab) {
    mean += model.j(i, ab / q, k, ab % q) / (q * q);
  }
  double squares = 0;
  for (int a = 0; a < q - 1; ++a) {
    for (int b = 0; b < q - 1; ++b) {
      squares += std::pow(model.j(i, a, k, b) - mean, 2);
    }
  }
  return std::sqrt(squares);
}

double site_loss(Potts& model, const std::vector<int>& row, int i) {
  std::vector<double> z(model.q);
  for (int a = 0; a < model.q; ++a) {
    z[a] = model.v(i, a);
    for (int k = 0; k < model.length; ++k) {
      z[a] += model.j(i, a, k, row[k]);
    }
  }
  const double top = *std::ranges::max_element(z);
  double total = 0;
  for (const double logit : z) {
    total += std::exp(logit - top);
  }
  return std::log(total) + top - z[row[i]];
}

}  // namespace

Potts::Potts(int length, int q)
    : length(length),
      q(q),
      fields(static_cast<std::size_t>(length) * q),
      couplings(fields.size() * fields.size()) {}

std::vector<double> weights(const Rows& rows, int threshold) {
  std::vector<double> found;
  for (const std::vector<int>& row : rows) {
    int alike = 0;
    for (const std::vector<int>& other : rows) {
      int equal = 0;
      for (std::size_t i = 0; i < row.size(); ++i) {
        equal += row[i] == other[i] ? 1 : 0;
      }
      alike += equal > threshold || &row == &other ? 1 : 0;
    }
    found.push_back(1.0 / alike);
  }
  return found;
}

Potts start(const Rows& rows, int q) {
  Potts model(static_cast<int>(rows[0].size()), q);
  for (int i = 0; i < model.length; ++i) {
    std::vector<double> counts(q, 1);
    for (const std::vector<int>& row : rows) {
      ++counts[row[i]];
    }
    for (int a = 0; a < q; ++a) {
      model.v(i, a) = std::log(counts[a] / counts[q - 1]);
    }
  }
  return model;
}

double objective(const Rows& rows, const std::vector<double>& weights, Potts& model,
                 double field_penalty, double pair_penalty) {
  double value = 0;
  for (std::size_t n = 0; n < rows.size(); ++n) {
    for (int i = 0; i < model.length; ++i) {
      value += weights[n] * site_loss(model, rows[n], i);
    }
  }
  for (const double field : model.fields) {
    value += field_penalty * field * field;
  }
  for (const double coupling : model.couplings) {
    value += pair_penalty / 2 * coupling * coupling;
  }
  return value;
}

double gapless_objective(const Rows& rows, const std::vector<double>& weights, Potts& model,
                         double field_penalty, double pair_penalty) {
  const int gap = model.q - 1;
  double value = objective({}, {}, model, field_penalty, pair_penalty);
  for (std::size_t n = 0; n < rows.size(); ++n) {
    for (int i = 0; i < model.length; ++i) {
      if (rows[n][i] == gap) {
        continue;
      }
      double total = 0;
      for (int a = 0; a < gap; ++a) {
        double z = model.v(i, a);
        for (int k = 0; k < model.length; ++k) {
          z += rows[n][k] != gap ? model.j(i, a, k, rows[n][k]) : 0;
        }
        total += std::exp(z);
        value -= a == rows[n][i] ? weights[n] * z : 0;
      }
      value += weights[n] * std::log(total);
    }
  }
  return value;
}

double group_norms(Potts& model) {
  double sum = 0;
  for (int i = 0; i < model.length; ++i) {
    for (int k = i + 1; k < model.length; ++k) {
      double squares = 0.001;
      for (int ab = 0; ab < model.q * model.q; ++ab) {
        squares += std::pow(model.j(i, ab / model.q, k, ab % model.q), 2);
      }
      sum += std::sqrt(squares);
    }
  }
  return sum;
}

std::vector<double> scores(Potts& model, bool corrected) {
  const int length = model.length;
  std::vector<double> f;
  std::vector<double> means(length);
  double mean = 0;
  for (int ik = 0; ik < length * length; ++ik) {
    f.push_back(frobenius(model, ik / length, ik % length));
    means[ik / length] += f.back() / length;
    mean += f.back() / (length * length);
  }
  if (!corrected) {
    return f;
  }
  double smallest = HUGE_VAL;
  for (int ik = 0; ik < length * length; ++ik) {
    f[ik] -= means[ik / length] * means[ik % length] / mean;
    smallest = ik / length < ik % length ? std::min(smallest, f[ik]) : smallest;
  }
  for (int ik = 0; ik < length * length; ++ik) {
    f[ik] = ik / length == ik % length ? 0 : f[ik] - smallest;
  }
  return f;
}

double log_probability(Potts& model, const std::vector<int>& sequence) {
  double sum = 0;
  for (int i = 0; i < model.length; ++i) {
    sum += model.v(i, sequence[i]);
    for (int k = i + 1; k < model.length; ++k) {
      sum += model.j(i, sequence[i], k, sequence[k]);
    }
  }
  return sum;
}

}  // namespace lockstep::test::plain
