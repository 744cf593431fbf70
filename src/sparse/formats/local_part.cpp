/// Moves parsed entries to the device.
#include "sparse/formats/local_part.hpp"

#include <algorithm>

namespace lockstep::sparse {

void LocalPart::upload(exec::Device& device, const HostEntries& host, const NarrowEntries& narrow) {
  max_ids = {std::max(max_ids.rows, narrow.max_ids.rows),
             std::max(max_ids.columns, narrow.max_ids.columns)};
  has_id_zero |= narrow.has_id_zero;
  for (const Index vertex : host.listed_vertices) {
    max_ids.rows = std::max(max_ids.rows, vertex);
    has_id_zero |= vertex == 0;
  }
  other_vertices.insert(other_vertices.end(), host.listed_vertices.begin(),
                        host.listed_vertices.end());

  if (!host.rows.empty()) {
    chunks.rows.emplace_back(device, narrow.rows);
    chunks.columns.emplace_back(device, narrow.columns);
    chunks.values.emplace_back(device, narrow.values);
  }
}

}  // namespace lockstep::sparse
