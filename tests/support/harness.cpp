/// The test suite's `main`, its shared context, and its helpers for files.

#include "support/harness.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "exec/device/machine.hpp"
#include "lockstep/comm/world.hpp"
#include "lockstep/error.hpp"
#include "support/catch_runner.hpp"

namespace lockstep::test {
namespace {

constexpr int kSkipped = 77;

/// The suite's global state. Catch2 gives tests no arguments, so `main` leaves the context here.
struct Suite {
  const comm::Context* world = nullptr;
  bool skipped = false;
};

Suite& suite() {
  static Suite state;
  return state;
}

comm::ContextOptions options() {
  return {.backend = environment("LOCKSTEP_TEST_BACKEND") == "cuda" ? comm::BackendChoice::cuda
                                                                    : comm::BackendChoice::cpu,
          .transport = environment("LOCKSTEP_TEST_TRANSPORT") == "nccl"
                           ? comm::TransportChoice::nccl
                           : comm::TransportChoice::mpi};
}

/// Runs `work` on the root after a barrier, or directly if the suite runs without MPI.
void on_root(const std::function<void()>& work) {
  if (suite().world != nullptr) {
    world().ranks().barrier();
    world().ranks().on_root(work);
  } else {
    work();
  }
}

int exit_status(bool failed) {
  if (failed) {
    return 1;
  }
  return suite().skipped ? kSkipped : 0;
}

/// Whether a context failed only because this machine has no GPU, or too few for NCCL.
bool lacks_gpus(const InputError& error) {
  return options().backend == comm::BackendChoice::cuda &&
         (!exec::open_gpu(0, 0, 1).present ||
          std::string_view(error.what()).starts_with("transport nccl was asked for"));
}

int run_on(const comm::Communicator& ranks, int argc, char** argv) {
  std::unique_ptr<comm::Context> context;
  try {
    context = std::make_unique<comm::Context>(ranks, options());
  } catch (const InputError& error) {
    if (!lacks_gpus(error)) {
      throw;
    }
    skip(error.what());
    return kSkipped;
  }
  suite().world = context.get();
  return exit_status(ranks.any(run_catch(argc, argv) != 0));
}

}  // namespace

std::string environment(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : otherwise;
}

const comm::Context& world() {
  if (suite().world == nullptr) {
    throw Error("this test needs MPI: unset LOCKSTEP_TEST_PROGRAM");
  }
  return *suite().world;
}

comm::Context context_on(const comm::Communicator& ranks, int threads) {
  comm::ContextOptions chosen = options();
  chosen.threads = threads;
  return {ranks, chosen};
}

comm::Context alone(int threads) {
  return context_on(world().ranks().split(world().ranks().rank()), threads);
}

std::vector<comm::Coords> all_grids(const comm::Coords& size) {
  const int ranks = world().ranks().size();
  std::vector<comm::Coords> grids;
  for (int x = 1; x <= size[0]; ++x) {
    for (int y = 1; y <= size[1]; ++y) {
      for (int z = 1; z <= size[2]; ++z) {
        if (ranks % (x * y * z) == 0 && ranks / (x * y * z) <= size[3]) {
          grids.push_back({x, y, z, ranks / (x * y * z)});
        }
      }
    }
  }
  return grids;
}

void skip(const std::string& reason) {
  std::cout << "SKIPPED: " << reason << '\n';
  suite().skipped = true;
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "lockstep-test-XXXXXX";
  on_root([&] {
    if (mkdtemp(name.data()) == nullptr) {
      throw Error("could not make " + name);
    }
  });
  folder_ = suite().world != nullptr ? world().ranks().broadcast(name) : name;
}

Scratch::~Scratch() {
  on_root([&] {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  });
}

std::string Scratch::write(const std::string& name, const std::string& bytes) const {
  on_root([&] { std::ofstream(folder_ / name, std::ios::binary) << bytes; });
  return *this / name;
}

std::string Scratch::write_gzip(const std::string& name, const std::string& bytes) const {
  on_root([&] {
    gzFile file = gzopen((*this / name).c_str(), "wb");
    gzfwrite(bytes.data(), 1, bytes.size(), file);
    gzclose(file);
  });
  return *this / name;
}

std::vector<std::string> Scratch::names() const {
  std::vector<std::string> found;
  on_root([] {});
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    found.push_back(entry.path().filename());
  }
  on_root([] {});
  std::ranges::sort(found);
  return found;
}

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::map<std::string, std::string>> read_table(const std::string& path) {
  std::ifstream in(path);
  std::string heading;
  while (std::getline(in, heading) && heading.starts_with('#')) {
  }
  std::vector<std::map<std::string, std::string>> rows;
  for (std::string line; std::getline(in, line);) {
    std::istringstream names(heading);
    std::istringstream cells(line);
    auto& row = rows.emplace_back();
    for (std::string name; std::getline(names, name, '\t');) {
      std::getline(cells, row[name], '\t');
    }
  }
  return rows;
}

std::string replaced(const std::string& text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  if (at == std::string::npos) {
    throw Error("the test's text lacks " + from);
  }
  return text.substr(0, at).append(to).append(text, at + from.size());
}

}  // namespace lockstep::test

int main(int argc, char** argv) {
  using namespace lockstep;
  if (!test::environment("LOCKSTEP_TEST_PROGRAM").empty()) {
    return test::exit_status(test::run_catch(argc, argv) != 0);
  }
  return comm::run_program(
      "tests", [&](const comm::Communicator& ranks) { return test::run_on(ranks, argc, argv); });
}
