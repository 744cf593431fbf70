/// Implements `RunFileWriter` and `RunFileReader` on parallel HDF5, with a digest as each array's
/// checksum.

#include "lockstep/io/run_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "exec/share.hpp"
#include "io/files/input_file.hpp"
#include "io/files/pending_file.hpp"
#include "io/hdf5/hdf5.hpp"
#include "io/replicas/set_ending.hpp"
#include "io/text/strings.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/version.hpp"

namespace lockstep::io {
namespace {

constexpr const char* kFormatName = "lockstep run";

/// The space reserved for everything but the arrays. HDF5 releases the unused part on closing the
/// file.
constexpr std::uint64_t kMetadataBytes = 1 << 16;

/// Splits "object/name" into the object that holds an attribute, and the attribute's own name.
std::pair<std::string, std::string> split_attribute_path(const std::string& name) {
  const std::size_t slash = name.rfind('/');
  if (slash == std::string::npos) {
    return {".", name};
  }
  return {name.substr(0, slash), name.substr(slash + 1)};
}

/// Runs HDF5 calls, and turns their failure into a `Thrown` that names the file.
template <class Thrown, class Work>
auto translate_errors(const std::string& prefix, const Work& work) {
  try {
    return work();
  } catch (const hdf5::Failed& failure) {
    throw Thrown(fmt::format("{}: {}", prefix, failure.what()));
  }
}

template <class T>
hid_t native_type() {
  if (std::is_integral_v<T>) {
    return H5T_NATIVE_INT64;
  }
  return std::is_same_v<T, float> ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

double element_count(const std::vector<std::uint64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0,
                         [](double all, std::uint64_t n) { return all * static_cast<double>(n); });
}

}  // namespace

struct RunFileWriter::State {
  State(const comm::Context& context, const std::string& path)
      : context(&context),
        pending(context.ranks(), path),
        file(translate_errors<Error>(prefix(), [&] {
          return hdf5::File::create(context.ranks(), pending.temporary_path());
        })) {}

  [[nodiscard]] std::string prefix() const { return pending.path() + ": could not be written"; }

  /// A rank whose write fails doesn't wait for the others, which may be stuck in that write.
  void guard(const std::function<void()>& work) const { translate_errors<Error>(prefix(), work); }

  template <class T>
  void write(const std::string& name, const reduce::Block& block, std::span<const T> values,
             reduce::Digest checksum) {
    // Open MPI's collective write hangs if it fails, so it is used only where the space is
    // preallocated.
    const bool collective = pending.reserve(
        kMetadataBytes + static_cast<std::uint64_t>(element_count(block.shape)) * sizeof(T));
    guard([&] {
      hdf5::write_dataset(file, name, block, {values.data(), native_type<T>()}, collective);
    });
    guard([&] { hdf5::write_attribute(file, name, "checksum", checksum.hex()); });
  }

  const comm::Context* context;
  exec::TraceRange range{"io.write"};
  PendingFile pending;
  hdf5::File file;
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
  state_->guard([&] {
    const auto [object, attribute] = split_attribute_path(name);
    if (!hdf5::has_object(state_->file, object)) {
      hdf5::create_group(state_->file, object);
    }
    hdf5::write_attribute(state_->file, object, attribute, value);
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
  const bool collective = state_->pending.reserve(kMetadataBytes + texts.size() * width);
  state_->guard([&] {
    const hdf5::Handle type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, width);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    hdf5::write_dataset(state_->file, name, {{texts.size()}, {first}, {count}},
                        {padded.data(), type}, collective);
  });
}

void RunFileWriter::commit(Previous previous) {
  state_->guard([&] { state_->file.close(); });
  state_->pending.commit(previous);
}

struct RunFileReader::State {
  /// All ranks read the same bytes on opening a file, so they fail together.
  State(const comm::Context& context, const std::string& path)
      : context(&context), path(path), file(translate_errors<DamagedFile>(path + ": damaged", [&] {
          return hdf5::File::open(context.ranks(), path);
        })) {}

  /// Runs HDF5 calls, and reports damage on all ranks, so that all can turn to the previous
  /// checkpoint.
  void guard(const std::function<void()>& work) const {
    context->ranks().together([&] { translate_errors<DamagedFile>(path + ": damaged", work); });
  }

  template <class T>
  [[nodiscard]] std::vector<T> read(const std::string& name, const reduce::Block& block) const {
    std::vector<std::uint64_t> shape;
    guard([&] { shape = hdf5::dataset_shape(file, name); });
    if (shape != block.shape) {
      throw DamagedFile(fmt::format("{}: damaged: {} has the wrong shape", path, name));
    }
    std::vector<T> values;
    guard([&] { values = exec::host_vector<T>(context->device(), block.size()); });
    guard([&] { hdf5::read_dataset(file, name, block, native_type<T>(), values.data()); });
    return values;
  }

  void verify(const std::string& name, const Value& stored, reduce::Digest found) const {
    if (to_text(stored) != found.hex()) {
      throw DamagedFile(
          fmt::format("{}: wrong checksum on {}: the file says {}, and the data give {}", path,
                      name, to_text(stored), found.hex()));
    }
  }

  const comm::Context* context;
  std::string path;
  hdf5::File file;
};

RunFileReader::RunFileReader(const comm::Context& context, const std::string& path,
                             const std::string& application) {
  context.ranks().on_root([&] {
    InputFile file(path);
    if (!looks_like_hdf5(file.head(kHdf5Signature.size()))) {
      throw DamagedFile(path + ": not a run file: it doesn't start with HDF5's signature");
    }
    if (file.is_gzipped()) {
      throw InputError(path + ": HDF5 can't be read through gzip; unpack the file first");
    }
  });
  state_ = std::make_unique<State>(context, path);
  if (!has("format") || to_text(get("format")) != kFormatName) {
    throw InputError(path + ": an HDF5 file, but not a Lockstep run file");
  }
  if (const std::uint64_t version = whole("format_version"); version > kRunFormatVersion) {
    throw InputError(fmt::format(
        "{}: has format version {}, and this Lockstep reads up to version {}; upgrade it", path,
        version, kRunFormatVersion));
  }
  const std::string found = to_text(get("application"));
  if (found == application + kSetEnding) {
    throw InputError(path +
                     ": is the run file of a set of replicas; name one replica's own run file "
                     "beside it, or give --replicas to start a set from it");
  }
  if (application == found + kSetEnding) {
    throw InputError(path +
                     ": holds a single run, which can't become a set; start the set from it, under "
                     "another --output");
  }
  if (!application.empty() && found != application) {
    throw InputError(
        fmt::format("{}: holds a run of {}, not of '{}'", path, in_quotes(found), application));
  }
}

RunFileReader::~RunFileReader() = default;

const std::string& RunFileReader::path() const { return state_->path; }

bool RunFileReader::has(const std::string& name) const {
  bool found = false;
  state_->guard([&] {
    const auto [object, attribute] = split_attribute_path(name);
    found = hdf5::has_attribute(state_->file, object, attribute);
  });
  return found;
}

Value RunFileReader::get(const std::string& name) const {
  if (!has(name)) {
    throw DamagedFile(fmt::format("{}: damaged: attribute {} is missing", path(), name));
  }
  Value value;
  state_->guard([&] {
    const auto [object, attribute] = split_attribute_path(name);
    value = hdf5::read_attribute(state_->file, object, attribute);
  });
  return value;
}

std::uint64_t RunFileReader::whole(const std::string& name) const {
  const Value value = get(name);
  if (const auto* number = std::get_if<std::uint64_t>(&value)) {
    return *number;
  }
  throw DamagedFile(fmt::format("{}: damaged: attribute {} is not a whole number", path(), name));
}

bool RunFileReader::has_array(const std::string& name) const { return has(name + "/checksum"); }

std::vector<std::uint64_t> RunFileReader::shape(const std::string& name) const {
  std::vector<std::uint64_t> shape;
  state_->guard([&] { shape = hdf5::dataset_shape(state_->file, name); });
  return shape;
}

std::vector<double> RunFileReader::read(const std::string& name) const {
  constexpr std::uint64_t kMaxSeriesLength = std::uint64_t{1} << 28;
  const std::vector<std::uint64_t> found = shape(name);
  if (found.size() != 1 || found[0] > kMaxSeriesLength) {
    throw DamagedFile(
        fmt::format("{}: damaged: {} is not a series of at most 2^28 values", path(), name));
  }
  std::vector<double> values = state_->read<double>(name, {{found[0]}, {0}, {found[0]}});
  state_->verify(name, get(name + "/checksum"), reduce::Digest::of(name, values));
  return values;
}

std::vector<double> RunFileReader::read(const std::string& name, const reduce::Block& block) const {
  std::vector<double> values = state_->read<double>(name, block);
  state_->verify(name, get(name + "/checksum"),
                 reduce::Digest::of(*state_->context, name, block, values));
  return values;
}

std::vector<float> RunFileReader::read_floats(const std::string& name,
                                              const reduce::Block& block) const {
  std::vector<float> values = state_->read<float>(name, block);
  state_->verify(name, get(name + "/checksum"),
                 reduce::Digest::of_floats(*state_->context, name, block, values));
  return values;
}

}  // namespace lockstep::io
