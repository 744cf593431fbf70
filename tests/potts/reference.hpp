/// CCMpred's model in plain serial loops and double precision. It shares no code with the product.
#pragma once

#include <vector>

namespace lockstep::test::plain {

using Rows = std::vector<std::vector<int>>;

/// A model that holds the gap's fields too, and both copies of each coupling.
struct Potts {
  Potts(int length, int q);

  double& v(int i, int a) { return fields[i * q + a]; }
  double& j(int i, int a, int k, int b) { return couplings[((i * q + a) * length + k) * q + b]; }

  int length;
  int q;
  std::vector<double> fields;
  std::vector<double> couplings;
};

/// Sequences that agree in more than `threshold` columns share a weight.
std::vector<double> weights(const Rows& rows, int threshold);

Potts start(const Rows& rows, int q);

double objective(const Rows& rows, const std::vector<double>& weights, Potts& model,
                 double field_penalty, double pair_penalty);

/// plmc's objective under -g, in which gaps have no likelihood and no couplings.
double gapless_objective(const Rows& rows, const std::vector<double>& weights, Potts& model,
                         double field_penalty, double pair_penalty);

/// Returns the sum over the pairs of sqrt(|J_ij|^2 + 0.001), which is plmc's group-L1 penalty.
double group_norms(Potts& model);

/// Returns the matrix of contact scores, row by row.
std::vector<double> scores(Potts& model, bool corrected);

/// Returns a sequence's log-probability, up to a constant.
double log_probability(Potts& model, const std::vector<int>& sequence);

}  // namespace lockstep::test::plain
