/// A library for LD_PRELOAD that simulates faulty hardware. The rank numbered in FAULTY_MATHS
/// computes a slightly wrong `log`, and the rank numbered in FAULTY_LINK flips a bit in long
/// messages to rank 0.
#include <dlfcn.h>
#include <mpi.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace {

bool is_faulty(const char* part) {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  const char* faulty = std::getenv(part);
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  // NOLINTEND(concurrency-mt-unsafe)
  return faulty != nullptr && rank != nullptr && std::string(faulty) == rank;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" double log(double x) noexcept {
  static const auto true_log = reinterpret_cast<double (*)(double)>(dlsym(RTLD_NEXT, "log"));
  static const double factor = is_faulty("FAULTY_MATHS") ? 1 + 1e-15 : 1;
  return factor * true_log(x);
}

extern "C" int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag,
                         MPI_Comm ranks, MPI_Request* request) {
  static std::vector<char> garbled;
  if (to == 0 && type == MPI_BYTE && count > 1'000'000 && is_faulty("FAULTY_LINK")) {
    garbled.assign(static_cast<const char*>(data), static_cast<const char*>(data) + count);
    garbled[count / 2] ^= 1;
    data = garbled.data();
  }
  return PMPI_Isend(data, count, type, to, tag, ranks, request);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
