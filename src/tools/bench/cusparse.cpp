/// cuSPARSE takes compressed rows, so it sees each of our matrices as its transpose.
#include "tools/bench/cusparse.hpp"

#include "lockstep/error.hpp"

#if LOCKSTEP_WITH_CUDA && __has_include(<cusparse.h>)
#include <cusparse.h>
#endif

// The preprocessing of a product with a vector came with this version.
#if defined(CUSPARSE_VERSION) && CUSPARSE_VERSION >= 12300

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "sparse/matrix/storage.hpp"
#include "tools/bench/bench.hpp"

/// Calls a function of the library, and throws if it fails.
#define LOCKSTEP_CUSPARSE(name, ...) check(find<decltype(&(name))>(#name)(__VA_ARGS__), #name)

namespace lockstep::tools {
namespace {

using exec::Array;
using Scratch = exec::Buffer<std::byte>;

constexpr cusparseOperation_t kAsItIs = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr float kOne = 1;
constexpr float kZero = 0;
constexpr int kPeerSamples = 9;
constexpr double kNever = std::numeric_limits<double>::infinity();

/// An algorithm needs more memory than there is, or than it can address.
class TooLarge : public Error {
 public:
  using Error::Error;
};

/// A descriptor of the library, with the function that destroys it.
template <class Pointer>
using Owned = std::shared_ptr<std::remove_pointer_t<Pointer>>;

double sum_of(exec::Device& device, const Array& floats) {
  const std::vector<float> values =
      exec::download(device, std::span(floats.data<float>(), floats.size()));
  return std::accumulate(values.begin(), values.end(), 0.0);
}

class Cusparse final : public SparsePeer {
 public:
  explicit Cusparse(const comm::Context& context)
      : context_(&context),
        library_(dlopen(fmt::format("libcusparse.so.{}", CUSPARSE_VER_MAJOR).c_str(), RTLD_NOW)) {
    cusparseHandle_t handle = nullptr;
    LOCKSTEP_CUSPARSE(cusparseCreate, &handle);
    handle_ = {handle, find<decltype(&cusparseDestroy)>("cusparseDestroy")};
    LOCKSTEP_CUSPARSE(cusparseSetStream, handle,
                      static_cast<cudaStream_t>(device().native(exec::Stream::compute)));
  }

  PeerResult square(const sparse::Matrix& a) override {
    const Csr given = csr_of(a, a.data().local.values);
    PeerResult best{kNever};
    for (const auto& [name, algorithm, share] : {std::tuple{"ALG1", CUSPARSE_SPGEMM_ALG1, 1.0F},
                                                 {"ALG2", CUSPARSE_SPGEMM_ALG2, 1.0F},
                                                 {"ALG3, by halves", CUSPARSE_SPGEMM_ALG3, 0.5F},
                                                 {"ALG3, by fifths", CUSPARSE_SPGEMM_ALG3, 0.2F}}) {
      try {
        Array values;
        const double ms = median_ms(*context_, 3, [&, algorithm = algorithm, share = share] {
          values = {};
          values = spgemm(given, algorithm, share);
        });
        if (ms < best.ms) {
          best = {ms, name, values.size(), sum_of(device(), values)};
        }
      } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the next may need less.
      }
    }
    if (best.ms == kNever) {
      throw Error("none of cuSPARSE's algorithms has the memory to square this matrix");
    }
    return best;
  }

  PeerResult sampled_product(const sparse::Matrix& a, const sparse::Matrix& b,
                             const sparse::Matrix& mask) override {
    const Array values(device(), mask.entry_count(), sizeof(float));
    const Csr c = csr_of(mask, values);
    const auto inner = static_cast<std::int64_t>(a.shape().rows);
    const auto left = dense(b, {c.order, inner}, CUSPARSE_ORDER_ROW);
    const auto right = dense(a, {inner, c.order}, CUSPARSE_ORDER_COL);
    const auto call = [&](auto function, auto last) {
      return function(handle_.get(), kAsItIs, kAsItIs, &kOne, left.get(), right.get(), &kZero,
                      c.matrix.get(), CUDA_R_32F, CUSPARSE_SDDMM_ALG_DEFAULT, last);
    };
    const double ms = time_prepared<decltype(&cusparseSDDMM_bufferSize), decltype(&cusparseSDDMM)>(
        "cusparseSDDMM", call);
    return {ms, "default", values.size(), sum_of(device(), values)};
  }

  PeerResult vector_product(const sparse::Matrix& a, const sparse::Vector& x) override {
    const Array y(device(), a.shape().columns, sizeof(float));
    const auto from = dense(x.row().data().local.values);
    const auto to = dense(y);
    PeerResult best{kNever};
    for (const auto& [name, algorithm] :
         {std::pair{"CSR_ALG1", CUSPARSE_SPMV_CSR_ALG1}, {"CSR_ALG2", CUSPARSE_SPMV_CSR_ALG2}}) {
      const Csr own = csr_of(a, a.data().local.values);
      const auto call = [&, algorithm = algorithm](auto function, auto last) {
        return function(handle_.get(), kAsItIs, &kOne, own.matrix.get(), from.get(), &kZero,
                        to.get(), CUDA_R_32F, algorithm, last);
      };
      const double ms = time_prepared<decltype(&cusparseSpMV_bufferSize), decltype(&cusparseSpMV)>(
          "cusparseSpMV", call);
      if (ms < best.ms) {
        best = {ms, name, y.size(), sum_of(device(), y)};
      }
    }
    return best;
  }

 private:
  struct Csr {
    std::int64_t order;
    Array starts;
    Owned<cusparseSpMatDescr_t> matrix;
  };

  [[nodiscard]] exec::Device& device() const { return context_->device(); }

  template <class Function>
  [[nodiscard]] Function find(const std::string& symbol) const {
    void* address = library_ != nullptr ? dlsym(library_, symbol.c_str()) : nullptr;
    if (address == nullptr) {
      throw Error(fmt::format("libcusparse.so.{}, with {}, is not on the library path",
                              CUSPARSE_VER_MAJOR, symbol));
    }
    return reinterpret_cast<Function>(address);
  }

  static void check(cusparseStatus_t status, std::string_view call) {
    if (status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES ||
        status == CUSPARSE_STATUS_ALLOC_FAILED) {
      throw TooLarge(fmt::format("{} lacks memory", call));
    }
    if (status != CUSPARSE_STATUS_SUCCESS) {
      throw Error(fmt::format("{} failed with the status {}", call, static_cast<int>(status)));
    }
  }

  [[nodiscard]] Scratch scratch(std::size_t bytes) const {
    constexpr std::size_t kLarge = std::size_t{1} << 30;
    if (bytes > kLarge && bytes > context_->free_device_bytes() / 10 * 9) {
      throw TooLarge("cuSPARSE asks for more memory than is free");
    }
    return {device(), bytes + 1, exec::Memory::pooled};
  }

  [[nodiscard]] Csr make_csr(std::int64_t order, const Array& starts, const Array& columns,
                             const Array& values) const {
    cusparseSpMatDescr_t matrix = nullptr;
    LOCKSTEP_CUSPARSE(cusparseCreateCsr, &matrix, order, order, columns.size(), starts.data(),
                      columns.data(), values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    return {order, starts, {matrix, find<decltype(&cusparseDestroySpMat)>("cusparseDestroySpMat")}};
  }

  /// A square matrix's pattern, with a pointer for every column.
  [[nodiscard]] Csr csr_of(const sparse::Matrix& matrix, const Array& values) const {
    const sparse::Csc& local = matrix.data().local;
    const std::vector<exec::Index> stored = local.starts.download();
    const std::vector<exec::Index> ids = local.ids.download();
    std::vector<exec::Index> starts(matrix.shape().columns + 1);
    for (exec::Index slot = 0; slot < local.slots(); ++slot) {
      starts[(ids.empty() ? local.first_id + slot : ids[slot]) + 1] =
          stored[slot + 1] - stored[slot];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return make_csr(std::ssize(starts) - 1, Array(device(), starts, exec::kOffsetBytes), local.rows,
                    values);
  }

  [[nodiscard]] Owned<cusparseDnVecDescr_t> dense(const Array& values) const {
    cusparseDnVecDescr_t vector = nullptr;
    LOCKSTEP_CUSPARSE(cusparseCreateDnVec, &vector, values.size(), values.data(), CUDA_R_32F);
    return {vector, find<decltype(&cusparseDestroyDnVec)>("cusparseDestroyDnVec")};
  }

  [[nodiscard]] Owned<cusparseDnMatDescr_t> dense(const sparse::Matrix& full,
                                                  std::array<std::int64_t, 2> shape,
                                                  cusparseOrder_t order) const {
    cusparseDnMatDescr_t matrix = nullptr;
    LOCKSTEP_CUSPARSE(cusparseCreateDnMat, &matrix, shape[0], shape[1],
                      static_cast<std::int64_t>(full.shape().rows), full.data().local.values.data(),
                      CUDA_R_32F, order);
    return {matrix, find<decltype(&cusparseDestroyDnMat)>("cusparseDestroyDnMat")};
  }

  /// Times an operation whose three functions differ only in their last argument.
  template <class SizeFunction, class Function, class Call>
  [[nodiscard]] double time_prepared(const std::string& name, const Call& call) const {
    std::size_t bytes = 0;
    check(call(find<SizeFunction>(name + "_bufferSize"), &bytes), name);
    const Scratch buffer = scratch(bytes);
    check(call(find<Function>(name + "_preprocess"), buffer.data()), name);
    const auto run = find<Function>(name);
    return median_ms(*context_, kPeerSamples, [&] { check(call(run, buffer.data()), name); });
  }

  /// Returns the values of AA. `share` is the part of the terms that ALG3 forms at a time.
  [[nodiscard]] Array spgemm(const Csr& a, cusparseSpGEMMAlg_t algorithm, float share) const {
    const Csr c = make_csr(a.order, Array(device(), a.order + 1, exec::kOffsetBytes), {}, {});
    cusparseSpGEMMDescr_t created = nullptr;
    LOCKSTEP_CUSPARSE(cusparseSpGEMM_createDescr, &created);
    const Owned<cusparseSpGEMMDescr_t> plan(
        created, find<decltype(&cusparseSpGEMM_destroyDescr)>("cusparseSpGEMM_destroyDescr"));
    const auto phase = [&]<class Function>(const char* name, Function /*type*/, auto... rest) {
      check(find<Function>(name)(handle_.get(), kAsItIs, kAsItIs, &kOne, a.matrix.get(),
                                 a.matrix.get(), &kZero, c.matrix.get(), CUDA_R_32F, algorithm,
                                 plan.get(), rest...),
            name);
    };
    const decltype(&cusparseSpGEMM_compute) sized = nullptr;
    std::size_t work_bytes = 0;
    phase("cusparseSpGEMM_workEstimation", sized, &work_bytes, nullptr);
    const Scratch work = scratch(work_bytes);
    phase("cusparseSpGEMM_workEstimation", sized, &work_bytes, work.data());
    std::size_t bytes = 0;
    if (algorithm == CUSPARSE_SPGEMM_ALG1) {
      phase("cusparseSpGEMM_compute", sized, &bytes, nullptr);
    } else {
      const decltype(&cusparseSpGEMM_estimateMemory) estimate = nullptr;
      std::size_t estimate_bytes = 0;
      phase("cusparseSpGEMM_estimateMemory", estimate, share, &estimate_bytes, nullptr, nullptr);
      phase("cusparseSpGEMM_estimateMemory", estimate, share, &estimate_bytes,
            scratch(estimate_bytes).data(), &bytes);
    }
    const Scratch buffer = scratch(bytes);
    phase("cusparseSpGEMM_compute", sized, &bytes, buffer.data());

    std::int64_t side = 0;
    std::int64_t entries = 0;
    LOCKSTEP_CUSPARSE(cusparseSpMatGetSize, c.matrix.get(), &side, &side, &entries);
    const Array columns(device(), entries, exec::kOffsetBytes);
    Array values(device(), entries, sizeof(float));
    LOCKSTEP_CUSPARSE(cusparseCsrSetPointers, c.matrix.get(), c.starts.data(), columns.data(),
                      values.data());
    phase("cusparseSpGEMM_copy", decltype(&cusparseSpGEMM_copy){});
    return values;
  }

  const comm::Context* context_;
  void* library_;  ///< It stays loaded for the life of the process.
  Owned<cusparseHandle_t> handle_;
};

}  // namespace

std::unique_ptr<SparsePeer> load_cusparse(const comm::Context& context) {
  return std::make_unique<Cusparse>(context);
}

}  // namespace lockstep::tools

#undef LOCKSTEP_CUSPARSE

#else

std::unique_ptr<lockstep::tools::SparsePeer> lockstep::tools::load_cusparse(
    const comm::Context& /*context*/) {
  throw Error("this build had no header of cuSPARSE 12.3 or later");
}

#endif
