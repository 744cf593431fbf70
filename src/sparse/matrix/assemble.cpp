/// Assembly for callers without a launcher, and the check of its memory.
#include "sparse/matrix/assemble.hpp"

#include <fmt/format.h>

#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "sparse/matrix/compress.hpp"

namespace lockstep::sparse {

Coo local_entries(const Matrix& matrix) {
  return exec::with_launcher(matrix.context().device(),
                             [&](auto launcher) { return expand(launcher, matrix.data()); });
}

Matrix assemble(const comm::Context& context, Coo entries, Shape shape, Type type,
                Assembly assembly) {
  return exec::with_launcher(context.device(), [&](auto launcher) {
    return assemble(launcher, context, std::move(entries), shape, type, assembly);
  });
}

Coo join_chunks(exec::Device& device, CooChunks chunks, Shape shape) {
  return exec::with_launcher(
      device, [&](auto launcher) { return join_chunks(launcher, std::move(chunks), shape); });
}

Matrix with_shape(const Matrix& matrix, Shape shape) {
  const Coo old = local_entries(matrix);
  // The new shape may need indices of another width.
  Coo entries = join_chunks(matrix.context().device(), {{old.rows}, {old.columns}}, shape);
  entries.values = old.values;
  return assemble(matrix.context(), std::move(entries), shape, matrix.type(), Assembly::presorted);
}

void require_room(const comm::Context& context, double entries, Shape shape,
                  const std::string& subject) {
  // Sorting holds two copies of the indices, and a value and an offset for each entry.
  constexpr int kValueAndOffsetBytes = 16;
  const int entry_bytes =
      2 * (index_width(shape.rows) + index_width(shape.columns)) + kValueAndOffsetBytes;
  const double local = entries / context.ranks().size();
  if (local > exec::kMaxArraySize) {
    throw InputError(fmt::format(
        "{} is too big: a rank would hold {:.0f} entries, and the limit is {}; use more ranks",
        subject, local, exec::kMaxArraySize));
  }
  context.require_memory({.device = local * entry_bytes}, subject);
}

}  // namespace lockstep::sparse
