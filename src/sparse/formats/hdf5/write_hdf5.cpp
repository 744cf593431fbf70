/// Writes a matrix to HDF5 in coordinate form, with one dataset for each index and one of values.
#include <numeric>

#include "io/files/progress_meter.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/io/run_file.hpp"
#include "sparse/formats/writers.hpp"
#include "sparse/matrix/cast.hpp"
#include "sparse/matrix/compress.hpp"

namespace lockstep::sparse {
namespace {

/// This rank's block of a dataset to which each rank gives `size` elements, in the ranks' order.
reduce::Block local_block(const comm::Communicator& ranks, Index size) {
  const std::vector<Index> offsets = ranks.offsets(size);
  return {{offsets.back()}, {offsets[ranks.rank()]}, {size}};
}

/// Downloads an array of the given type, casts each element to T, and adds `added`.
template <class T>
std::vector<T> values_as(const exec::Device& device, const Array& values, Type type, T added = 0) {
  exec::HostWords words;
  values.download(words);
  auto converted = exec::host_vector<T>(device, words.size());
  exec::parallel_for(device, std::ssize(converted), [&](Index begin, Index end) {
    for (Index p = begin; p < end; ++p) {
      converted[p] = added == 0 ? value_as<T>(words[p], type) : value_as<T>(words[p], type) + added;
    }
  });
  return converted;
}

/// Writes what the values are, and what makes the file read back as its origin would.
void write_origin(io::RunFileWriter& file, const WriteOptions& options) {
  if (!options.quantity.empty()) {
    file.set("quantity", options.quantity);
  }
  if (options.is_edge_list || options.is_array) {
    file.set("made_from", options.is_array ? kMadeFromArray : kMadeFromList);
  }
  if (options.other_vertices && options.other_vertices->entry_count() > 0 && !options.names) {
    const comm::Context& context = options.other_vertices->row().context();
    const Array ids = local_entries(options.other_vertices->row()).columns;
    file.write_integers(
        kOtherVertices, local_block(context.ranks(), ids.size()),
        values_as<std::int64_t>(context.device(), ids, Type::int64, options.first_id));
  }
}

}  // namespace

void write_hdf5(const Matrix& matrix, const Coo& entries, const std::string& path,
                const WriteOptions& options, const io::Observer& observer) {
  const exec::Device& device = matrix.context().device();
  const reduce::Block block = local_block(matrix.context().ranks(), entries.size());
  io::RunFileWriter file(matrix.context(), path, "sparse");
  file.set("content", std::string(kContentNames.at(static_cast<int>(options.content))));
  file.set("type", to_string(matrix.type()));
  file.set("rows", matrix.shape().rows);
  file.set("columns", matrix.shape().columns);
  file.set("first_id", static_cast<Index>(options.first_id));
  file.set("digest", matrix.digest().hex());
  write_origin(file, options);
  const std::vector<IndexList> lists = index_lists(entries, options);
  const Index datasets = lists.size() + (options.content == Content::edges ? 0 : 1);
  io::ProgressMeter meter(
      matrix.context().ranks(), observer,
      io::megabytes_of(path, datasets * block.shape[0] * sizeof(Word), "written"));
  Index own_bytes = 0;
  for (const auto& [name, list] : lists) {
    file.write_integers(name, block,
                        values_as<std::int64_t>(device, list, Type::int64, options.first_id));
    meter.report(own_bytes += entries.size() * sizeof(Word));
  }
  if (options.content != Content::edges) {
    if (is_real(matrix.type())) {
      file.write("value", block, values_as<double>(device, entries.values, matrix.type()));
    } else {
      file.write_integers("value", block,
                          values_as<std::int64_t>(device, entries.values, matrix.type()));
    }
  }
  if (options.names) {
    file.write_texts("names", *options.names);
  }
  if (!options.profile.empty()) {
    std::vector<double> k(options.profile.size());
    std::iota(k.begin(), k.end(), 2);
    file.write("profile_k", k);
    file.write("profile_edges",
               std::vector<double>(options.profile.begin(), options.profile.end()));
  }
  file.commit();
  meter.finish();
}

}  // namespace lockstep::sparse
