/// Each answer is computed from its definition, with no regard for speed.
#include "sparse/reference.hpp"

#include <optional>

namespace lockstep::test::plain {
namespace {

std::optional<double> dot(const std::map<Id, double>& left, const std::map<Id, double>& right,
                          const Operation& add, const Operation& multiply) {
  std::optional<double> sum;
  for (const auto& [k, unused] : left.size() < right.size() ? left : right) {
    if (left.contains(k) && right.contains(k)) {
      const double term = multiply(left.at(k), right.at(k));
      sum = sum ? add(*sum, term) : term;
    }
  }
  return sum;
}

}  // namespace

Matrix product(const Matrix& a, const Matrix& b, const Matrix& mask, const Operation& add,
               const Operation& multiply) {
  Matrix c;
  for (const auto& [j, wanted] : mask) {
    for (const auto& [i, ignored] : wanted) {
      if (const auto sum = a.contains(i) && b.contains(j) ? dot(a.at(i), b.at(j), add, multiply)
                                                          : std::nullopt) {
        c[j][i] = *sum;
      }
    }
  }
  return c;
}

Matrix product(const Matrix& a, const Matrix& b, const Operation& add, const Operation& multiply) {
  const Matrix rows = transposed(a);
  Matrix mask;
  for (const auto& [j, column] : b) {
    for (const auto& [k, unused] : column) {
      if (rows.contains(k)) {
        mask[j].insert(rows.at(k).begin(), rows.at(k).end());
      }
    }
  }
  return product(a, b, mask, add, multiply);
}

bool has(const Matrix& matrix, Id row, Id column) {
  return matrix.contains(column) && matrix.at(column).contains(row);
}

Matrix filtered(const Matrix& matrix, const std::function<bool(Id, Id, double)>& holds) {
  Matrix kept;
  for (const auto& [j, column] : matrix) {
    for (const auto& [i, value] : column) {
      if (holds(i, j, value)) {
        kept[j][i] = value;
      }
    }
  }
  return kept;
}

Matrix united(Matrix a, const Matrix& b, const Operation& combine) {
  for (const auto& [j, column] : b) {
    for (const auto& [i, value] : column) {
      const double combined = has(a, i, j) ? combine(a[j][i], value) : value;
      a[j][i] = combined;
    }
  }
  return a;
}

double random_value(std::mt19937_64& random) {
  return random() % 10 == 0 ? 0 : static_cast<double>(random() >> 11) * 0x1p-52 - 1;
}

Matrix random_matrix(Places places, double share, std::mt19937_64& random) {
  Matrix matrix;
  for (Id j = 0; j < places.columns; ++j) {
    for (Id i = 0; i < places.rows; ++i) {
      if (static_cast<double>(random() >> 11) * 0x1p-53 < share) {
        matrix[j * places.stride][i * places.stride] = random_value(random);
      }
    }
  }
  return matrix;
}

Matrix transposed(const Matrix& matrix) {
  Matrix turned;
  for (const auto& [j, column] : matrix) {
    for (const auto& [i, value] : column) {
      turned[i][j] = value;
    }
  }
  return turned;
}

Matrix mapped(const Matrix& matrix, const std::function<double(double)>& change) {
  Matrix changed = matrix;
  for (auto& [j, column] : changed) {
    for (auto& [i, value] : column) {
      value = change(value);
    }
  }
  return changed;
}

Graph graph_of(const Matrix& matrix) {
  Graph graph;
  for (const auto& [u, column] : matrix) {
    for (const auto& [v, value] : column) {
      if (u != v) {
        graph[u].insert(v);
        graph[v].insert(u);
      }
    }
  }
  return graph;
}

Matrix supports(const Graph& graph) {
  Matrix counts;
  for (const auto& [u, neighbours] : graph) {
    for (auto v = neighbours.upper_bound(u); v != neighbours.end(); ++v) {
      double& count = counts[u][*v];
      for (const Id w : graph.at(*v)) {
        count += neighbours.contains(w) ? 1 : 0;
      }
    }
  }
  return counts;
}

Matrix vertex_triangles(const Graph& graph) {
  Matrix counts;
  for (const auto& [u, neighbours] : graph) {
    double& count = counts[u][0];
    for (const Id v : neighbours) {
      for (const Id w : neighbours) {
        count += v < w && graph.at(v).contains(w) ? 1 : 0;
      }
    }
  }
  return counts;
}

Graph truss(Graph graph, int k) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [u, column] : supports(graph)) {
      for (const auto& [v, count] : column) {
        if (count < k - 2) {
          graph[u].erase(v);
          graph[v].erase(u);
          changed = true;
        }
      }
    }
  }
  std::erase_if(graph, [](const auto& vertex) { return vertex.second.empty(); });
  return graph;
}

}  // namespace lockstep::test::plain
