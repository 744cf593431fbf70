/// Implements `RunFileWriter`, with a digest as each array's checksum.
///
/// Only the root opens the file through HDF5, since parallel HDF5 hangs if a rank fails to write
/// metadata. The other ranks write their pieces of an array straight to its place in the file.

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>

#include "exec/share.hpp"
#include "io/hdf5/run_format.hpp"
#include "io/parallel/shared_file.hpp"
#include "io/parallel/two_phase.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/io/run_file.hpp"
#include "lockstep/version.hpp"

namespace lockstep::io {
namespace {

/// The space reserved for everything but the arrays. HDF5 releases the unused part on closing the
/// file.
constexpr std::uint64_t kMetadataBytes = 1 << 16;

double element_count(const std::vector<std::uint64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0,
                         [](double all, std::uint64_t n) { return all * static_cast<double>(n); });
}

}  // namespace

struct RunFileWriter::State {
  State(const comm::Context& context, const std::string& path)
      : context(&context), pending(context.ranks(), path) {
    // The arrays are not known yet, but they come from the devices' memory.
    const std::uint64_t expected_bytes = context.ranks().sum(context.device().peak_bytes());
    on_root([&] {
      const auto self = comm::Communicator::duplicate(MPI_Comm_c2f(MPI_COMM_SELF));
      file = std::make_unique<hdf5::File>(
          hdf5::File::create(self, pending.temporary_path(), expected_bytes));
    });
  }

  [[nodiscard]] std::string prefix() const { return pending.path() + ": could not be written"; }

  /// Runs HDF5 calls on the root, and reports their failure on all ranks.
  void on_root(const std::function<void()>& work) const {
    context->ranks().on_root([&] { translate_errors<Error>(prefix(), work); });
  }

  void write_array(const std::string& name, const reduce::Block& block, hid_t type,
                   std::span<const std::byte> bytes) {
    const std::uint64_t element_bytes = H5Tget_size(type);
    const auto total = static_cast<std::uint64_t>(element_count(block.shape)) * element_bytes;
    const std::uint64_t padding = total >= hdf5::kAlignedFromBytes ? hdf5::kAlignmentBytes : 0;
    pending.reserve(kMetadataBytes + padding + total);
    std::optional<hdf5::Handle> dataset;
    on_root([&] { dataset.emplace(hdf5::create_dataset(*file, name, block.shape, type)); });
    const std::uint64_t offset = context->ranks().sum(dataset ? hdf5::dataset_offset(*dataset) : 0);
    const auto write_piece = [&](const reduce::Block& piece, std::span<const std::byte> memory) {
      if (dataset) {
        translate_errors<Error>(prefix(),
                                [&] { hdf5::write_dataset(*dataset, piece, type, memory.data()); });
      } else {
        shared.write_at(offset + piece.position(0) * element_bytes, memory);
      }
    };
    write_two_phase(context->ranks(), block, bytes, {.element_bytes = element_bytes}, write_piece);
  }

  template <class T>
  void write(const std::string& name, const reduce::Block& block, std::span<const T> values,
             reduce::Digest checksum) {
    write_array(name, block, native_type<T>(), std::as_bytes(values));
    on_root([&] { hdf5::write_attribute(*file, name, "checksum", checksum.hex()); });
  }

  const comm::Context* context;
  exec::TraceRange range{"io.write"};
  PendingFile pending;
  std::unique_ptr<hdf5::File> file;  ///< Null on all ranks but the root.
  SharedFile shared{pending};
};

RunFileWriter::RunFileWriter(const comm::Context& context, const std::string& path,
                             const std::string& application)
    : state_(std::make_unique<State>(context, path)) {
  set("format", kFormatName);
  set("format_version", kRunFormatVersion);
  set("application", application);
  set("version", build().version);
  set("backend", to_string(context.device().backend()));
  set("device", context.ranks().broadcast(context.device().name()));
}

RunFileWriter::~RunFileWriter() = default;

void RunFileWriter::set(const std::string& name, const Value& value) {
  state_->on_root([&] {
    const auto [object, attribute] = split_attribute_path(name);
    if (!hdf5::has_object(*state_->file, object)) {
      hdf5::create_group(*state_->file, object);
    }
    hdf5::write_attribute(*state_->file, object, attribute, value);
  });
}

void RunFileWriter::set(const Parameters& parameters) {
  for (const Parameter& parameter : parameters) {
    if (parameter.role != Role::local) {
      set("parameters/" + parameter.name, parameter.binding.value());
    }
  }
}

reduce::Digest RunFileWriter::write(const std::string& name, std::span<const double> values) {
  const auto checksum = reduce::Digest::of(name, values);
  const std::uint64_t own = state_->context->ranks().is_root() ? values.size() : 0;
  state_->write(name, {{values.size()}, {0}, {own}}, values, checksum);
  return checksum;
}

reduce::Digest RunFileWriter::write(const std::string& name, const reduce::Block& block,
                                    std::span<const double> values) {
  const auto checksum = reduce::Digest::of(*state_->context, name, block, values);
  state_->write(name, block, values, checksum);
  return checksum;
}

reduce::Digest RunFileWriter::write_floats(const std::string& name, const reduce::Block& block,
                                           std::span<const float> values) {
  const auto checksum = reduce::Digest::of_floats(*state_->context, name, block, values);
  state_->write(name, block, values, checksum);
  return checksum;
}

reduce::Digest RunFileWriter::write_integers(const std::string& name, const reduce::Block& block,
                                             std::span<const std::int64_t> values) {
  const auto checksum = reduce::Digest::of_integers(*state_->context, name, block, values);
  state_->write(name, block, values, checksum);
  return checksum;
}

void RunFileWriter::write_texts(const std::string& name, std::span<const std::string> texts) {
  // Parallel HDF5 has no strings of varying length.
  std::size_t width = 1;
  for (const std::string& text : texts) {
    width = std::max(width, text.size());
  }
  const comm::Communicator& ranks = state_->context->ranks();
  const std::uint64_t first = exec::share(texts.size(), ranks.rank(), ranks.size());
  const std::uint64_t count = exec::share(texts.size(), ranks.rank() + 1, ranks.size()) - first;
  state_->context->require_memory({.host = static_cast<double>(count * width)},
                                  "the array of " + name);
  std::string padded(count * width, '\0');
  for (std::uint64_t i = 0; i < count; ++i) {
    texts[first + i].copy(&padded[i * width], width);
  }
  const hdf5::Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, width);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  H5Tset_cset(type, H5T_CSET_UTF8);
  state_->write_array(name, {{texts.size()}, {first}, {count}}, type,
                      std::as_bytes(std::span(padded)));
}

void RunFileWriter::commit(Previous previous) {
  // HDF5 sets the file's length on closing it, so the other ranks' writes must have arrived by
  // then.
  state_->context->ranks().together([&] { state_->shared.close(); });
  state_->on_root([&] { state_->file->close(); });
  state_->pending.commit(previous);
}

}  // namespace lockstep::io
