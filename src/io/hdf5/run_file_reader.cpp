/// Implements `RunFileReader` and `ArrayStream`. The root reads the metadata, and the arrays are
/// read in two phases and checked against their digests.

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "io/files/input_file.hpp"
#include "io/hdf5/array_stream.hpp"
#include "io/hdf5/run_format.hpp"
#include "io/parallel/two_phase.hpp"
#include "io/replicas/set_ending.hpp"
#include "io/text/strings.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::io {
namespace {

/// Returns the root's value on every rank. A letter for the type precedes the text or the number's
/// bits.
Value broadcast_value(const comm::Communicator& ranks, const Value& value) {
  std::string packed;
  if (const auto* real = std::get_if<double>(&value)) {
    packed = fmt::format("r{}", std::bit_cast<std::uint64_t>(*real));
  } else if (const auto* whole = std::get_if<std::uint64_t>(&value)) {
    packed = fmt::format("w{}", *whole);
  } else {
    packed = "t" + std::get<std::string>(value);
  }
  packed = ranks.broadcast(packed);
  if (packed.front() == 't') {
    return packed.substr(1);
  }
  const std::uint64_t bits = std::stoull(packed.substr(1));
  return packed.front() == 'r' ? Value(std::bit_cast<double>(bits)) : Value(bits);
}

hdf5::Handle open_on_all(const comm::Communicator& ranks, const std::string& path) {
  std::vector<hdf5::Handle> opened;
  ranks.together([&] {
    translate_errors<DamagedFile>(path + ": damaged",
                                  [&] { opened.push_back(hdf5::open_to_read(path)); });
  });
  return std::move(opened.front());
}

void require_shape(const std::string& path, const std::string& name,
                   const std::vector<std::uint64_t>& found, const reduce::Block& block) {
  if (found != block.shape) {
    throw DamagedFile(fmt::format("{}: damaged: {} has the wrong shape", path, name));
  }
}

template <class T>
ReadPiece dataset_reader(hid_t file, const std::string& path, const std::string& name) {
  return [=](const reduce::Block& piece, std::span<std::byte> memory) {
    translate_errors<DamagedFile>(path + ": damaged", [&] {
      hdf5::read_dataset(file, name, piece, native_type<T>(), memory.data());
    });
  };
}

void require_checksum(const std::string& path, const std::string& name, const Value& stored,
                      reduce::Digest found) {
  if (to_text(stored) != found.hex()) {
    throw DamagedFile(
        fmt::format("{}: wrong checksum on {}: the file says {}, and the data give {}", path, name,
                    to_text(stored), found.hex()));
  }
}

}  // namespace

struct RunFileReader::State {
  State(const comm::Context& context, const std::string& path)
      : context(&context), path(path), file(open_on_all(context.ranks(), path)) {}

  /// Runs HDF5 calls on the root alone, so that the ranks don't all read the same metadata; several
  /// releases of HDF5 1.10 ignore a request to do this themselves. Damage is reported on all ranks,
  /// so that all can turn to the previous checkpoint.
  void on_root(const std::function<void()>& work) const {
    context->ranks().on_root([&] { translate_errors<DamagedFile>(path + ": damaged", work); });
  }

  [[nodiscard]] std::vector<std::uint64_t> shape(const std::string& name) const {
    std::vector<std::uint64_t> extents;
    on_root([&] { extents = hdf5::dataset_shape(file, name); });
    extents.resize(context->ranks().sum(extents.size()));
    context->ranks().sum(extents);
    return extents;
  }

  template <class T>
  [[nodiscard]] std::vector<T> read(const std::string& name, const reduce::Block& block) const {
    require_shape(path, name, shape(name), block);
    std::vector<T> values;
    context->ranks().together(
        [&] { values = exec::host_vector<T>(context->device(), block.size()); });
    read_two_phase(context->ranks(), block, std::as_writable_bytes(std::span(values)),
                   {.element_bytes = sizeof(T)}, dataset_reader<T>(file, path, name));
    return values;
  }

  const comm::Context* context;
  std::string path;
  hdf5::Handle file;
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
  state_->on_root([&] {
    const auto [object, attribute] = split_attribute_path(name);
    found = hdf5::has_attribute(state_->file, object, attribute);
  });
  return state_->context->ranks().any(found);
}

Value RunFileReader::get(const std::string& name) const {
  if (!has(name)) {
    throw DamagedFile(fmt::format("{}: damaged: attribute {} is missing", path(), name));
  }
  Value value;
  state_->on_root([&] {
    const auto [object, attribute] = split_attribute_path(name);
    value = hdf5::read_attribute(state_->file, object, attribute);
  });
  return broadcast_value(state_->context->ranks(), value);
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
  return state_->shape(name);
}

std::vector<double> RunFileReader::read(const std::string& name) const {
  constexpr std::uint64_t kMaxSeriesLength = std::uint64_t{1} << 28;
  const std::vector<std::uint64_t> found = shape(name);
  if (found.size() != 1 || found[0] > kMaxSeriesLength) {
    throw DamagedFile(
        fmt::format("{}: damaged: {} is not a series of at most 2^28 values", path(), name));
  }
  std::vector<double> values = state_->read<double>(name, {{found[0]}, {0}, {found[0]}});
  verify(name, reduce::Digest::of(name, values));
  return values;
}

std::vector<double> RunFileReader::read(const std::string& name, const reduce::Block& block) const {
  std::vector<double> values = state_->read<double>(name, block);
  verify(name, reduce::Digest::of(*state_->context, name, block, values));
  return values;
}

std::vector<float> RunFileReader::read_floats(const std::string& name,
                                              const reduce::Block& block) const {
  std::vector<float> values = state_->read<float>(name, block);
  verify(name, reduce::Digest::of_floats(*state_->context, name, block, values));
  return values;
}

std::vector<std::int64_t> RunFileReader::read_integers(const std::string& name,
                                                       const reduce::Block& block) const {
  std::vector<std::int64_t> values = state_->read<std::int64_t>(name, block);
  verify(name, reduce::Digest::of_integers(*state_->context, name, block, values));
  return values;
}

void RunFileReader::read_unchecked(const std::string& name, const reduce::Block& piece,
                                   bool as_doubles, std::span<std::byte> memory) const {
  const auto reader = as_doubles ? dataset_reader<double> : dataset_reader<std::int64_t>;
  reader(state_->file, path(), name)(piece, memory);
}

void RunFileReader::verify(const std::string& name, reduce::Digest found) const {
  require_checksum(path(), name, get(name + "/checksum"), found);
}

std::vector<std::string> RunFileReader::read_texts(const std::string& name) const {
  constexpr std::uint64_t kMaxBytes = 1 << 30;
  std::string padded;
  std::uint64_t width = 0;
  state_->on_root([&] {
    if (!hdf5::has_object(state_->file, name)) {
      return;
    }
    const hdf5::Handle dataset(H5Dopen2(state_->file, name.c_str(), H5P_DEFAULT));
    const hdf5::Handle type(H5Dget_type(dataset));
    const std::vector<std::uint64_t> found = hdf5::dataset_shape(state_->file, name);
    width = H5Tget_size(type);
    if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 || found.size() != 1 ||
        found[0] > kMaxBytes / width) {
      throw DamagedFile(fmt::format("{}: damaged: {} is not a list of texts", path(), name));
    }
    padded.resize(found[0] * width);
    hdf5::read_dataset(state_->file, name, {found, {0}, found}, type, padded.data());
  });
  const comm::Communicator& ranks = state_->context->ranks();
  width = ranks.sum(width);
  padded = ranks.ask_root([&] { return padded; });
  std::vector<std::string> texts;
  for (std::size_t first = 0; first < padded.size(); first += width) {
    texts.emplace_back(padded.substr(first, width).c_str());  // NOLINT(*-string-cstr): ends at NUL.
  }
  return texts;
}

ArrayStream::ArrayStream(const comm::Communicator& ranks, const std::string& path, std::string name,
                         reduce::Block block)
    : ranks_(&ranks),
      path_(path),
      name_(std::move(name)),
      block_(std::move(block)),
      file_(std::make_shared<hdf5::Handle>(open_on_all(ranks, path))) {
  ranks.on_root([&] {
    translate_errors<DamagedFile>(path_ + ": damaged", [&] {
      require_shape(path_, name_, hdf5::dataset_shape(*file_, name_), block_);
    });
  });
}

void ArrayStream::read(const TakePart& take) const {
  stream_two_phase(*ranks_, std::span(&block_, 1), {.element_bytes = sizeof(double)},
                   dataset_reader<double>(*file_, path_, name_), take);
}

void ArrayStream::verify(reduce::Digest found) const {
  ranks_->on_root([&] {
    translate_errors<DamagedFile>(path_ + ": damaged", [&] {
      require_checksum(path_, name_, hdf5::read_attribute(*file_, name_, "checksum"), found);
    });
  });
}

}  // namespace lockstep::io
