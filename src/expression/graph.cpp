/// Stores the nodes of expressions, each of them once.
#include "lockstep/expression/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::expression {
namespace {

constexpr std::size_t kMaxNodes = 100'000;

bool is_well_formed(const Table& table) {
  if (!table.knots.empty()) {
    return table.values.size() >= 2 && table.knots.size() == table.values.size() &&
           table.slopes.size() == table.values.size() && table.extents.empty() &&
           std::ranges::adjacent_find(table.knots, std::greater_equal()) == table.knots.end();
  }
  if (table.extents.empty()) {
    return table.values.size() >= 2 && table.min < table.max &&
           std::isfinite(table.max - table.min) &&
           (!table.is_periodic || table.values.front() == table.values.back());
  }
  double entries = 1;
  for (const int extent : table.extents) {
    entries *= std::max(extent, 0);
  }
  return table.extents.size() <= 3 && entries > 0 &&
         entries == static_cast<double>(table.values.size());
}

}  // namespace

Graph::Graph(Scope scope) : scope_(std::move(scope)) {
  for (const auto& [name, table] : scope_.tables) {
    if (!is_well_formed(table)) {
      throw InputError(
          fmt::format("the table {} has {} values, which don't fit its sizes, range or period",
                      io::in_quotes(name), table.values.size()));
    }
  }
}

NodeIndex Graph::add(const Node& node) {
  const auto [place, is_new] = known_.emplace(
      Key{node.operation, node.operands, std::bit_cast<std::uint64_t>(node.value), node.name},
      static_cast<NodeIndex>(nodes_.size()));
  if (is_new) {
    nodes_.push_back(node);
  }
  if (nodes_.size() > kMaxNodes) {
    throw InputError(fmt::format("an expression has more than {} operations", kMaxNodes));
  }
  return place->second;
}

std::vector<NodeIndex> Graph::needed_for(const std::vector<NodeIndex>& roots) const {
  std::vector<bool> is_needed(nodes_.size());
  for (const NodeIndex root : roots) {
    is_needed[root] = true;
  }
  std::vector<NodeIndex> needed;
  for (auto index = static_cast<NodeIndex>(nodes_.size()); index-- > 0;) {
    if (is_needed[index]) {
      needed.push_back(index);
      for (const NodeIndex operand : nodes_[index].operands) {
        is_needed[operand < 0 ? index : operand] = true;
      }
    }
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace lockstep::expression
