/// Chooses each rank's threads, device and transport, and checks that a problem fits in memory.

#include "lockstep/comm/context.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "comm/launcher.hpp"
#include "comm/mpi.hpp"
#include "comm/transport/meter.hpp"
#include "comm/transport/transports.hpp"
#include "exec/device/machine.hpp"
#include "lockstep/error.hpp"

namespace lockstep::comm {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

/// Returns this rank's place among the ranks of its host. Ranks that are only a part of the job
/// can't ask the others, so they go by the launcher's word, or each part would take the first GPU.
PlaceOnHost place_of(const Communicator& ranks, const Communicator& node) {
  int job_ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &job_ranks);
  const PlaceOnHost own{node.rank(), node.size()};
  return ranks.size() < job_ranks ? place_on_host().value_or(own) : own;
}

/// Returns this rank's share of the node's CPUs. Each CPU is divided equally among the ranks that
/// may run on it, whatever their binding.
int thread_share(const Communicator& node, int host_ranks) {
  const std::vector<int> cpus = exec::allowed_cpus();
  std::vector<std::uint64_t> users(CPU_SETSIZE);
  for (const int cpu : cpus) {
    users[cpu] = 1;
  }
  node.sum(users);
  double share = 0;
  for (const int cpu : cpus) {
    share += 1.0 / static_cast<double>(users[cpu]);
  }
  if (host_ranks > node.size()) {
    share = std::min(share, static_cast<double>(exec::allowed_cpus(getppid()).size()) / host_ranks);
  }
  if (const auto quota = exec::cpu_quota()) {
    share = std::min(share, *quota / host_ranks);
  }
  constexpr double kRounding = 1e-9;
  return std::max(1, static_cast<int>(share + kRounding));
}

int thread_count(const Communicator& node, int host_ranks, int asked) {
  const int share = thread_share(node, host_ranks);
  const auto set =
      static_cast<int>(std::strtol(environment("OMP_NUM_THREADS").c_str(), nullptr, 10));
  if (asked > 0) {
    return asked;
  }
  return set > 0 ? set : share;
}

/// Whether a scheduler has given this job GPUs. SLURM counts them, as in 4 or a100:4, and lists
/// them. Other schedulers only list them, for CUDA.
bool was_granted_gpus() {
  const auto is_set = [](const char* name) { return !environment(name).empty(); };
  const auto counts_some = [](const char* name) {
    const std::string count = environment(name);
    return std::strtol(count.substr(count.rfind(':') + 1).c_str(), nullptr, 10) > 0;
  };
  const std::string visible = environment("CUDA_VISIBLE_DEVICES");
  const bool lists_some = visible.find_first_of("0123456789") == 0 || visible.starts_with("GPU-") ||
                          visible.starts_with("MIG-");
  return std::ranges::any_of(std::array{"SLURM_GPUS_ON_NODE", "SLURM_GPUS", "SLURM_GPUS_PER_NODE",
                                        "SLURM_GPUS_PER_SOCKET", "SLURM_GPUS_PER_TASK"},
                             counts_some) ||
         is_set("SLURM_JOB_GPUS") || is_set("SLURM_STEP_GPUS") ||
         (lists_some && std::ranges::any_of(std::array{"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                                       "FLUX_JOB_ID", "SGE_TASK_ID"},
                                            is_set));
}

/// Whether Open MPI has bound this rank to one core, as it does by default for one or two ranks,
/// although the launcher may use at least twice as many CPUs as the node's ranks were given.
bool is_bound_to_one_core(int host_ranks, int asked_threads) {
  constexpr std::size_t kMaxCoreThreads = 2;
  const std::size_t own = exec::allowed_cpus().size();
  return asked_threads == 0 && environment("OMP_NUM_THREADS").empty() &&
         !environment("OMPI_COMM_WORLD_SIZE").empty() && own <= kMaxCoreThreads &&
         2 * own * host_ranks <= exec::allowed_cpus(getppid()).size();
}

/// Broadcasts the text of the lowest rank that has a text. Every rank makes the call.
std::optional<std::string> first_message(const Communicator& ranks,
                                         const std::optional<std::string>& own) {
  const auto first = static_cast<int>(ranks.min(own ? ranks.rank() : ranks.size()));
  if (first == ranks.size()) {
    return std::nullopt;
  }
  return ranks.broadcast(own.value_or(""), first);
}

int count_equal(const Communicator& ranks, const std::string& own) {
  return static_cast<int>(std::ranges::count(ranks.gather(own), own));
}

}  // namespace

Context::Context(Communicator ranks, const ContextOptions& options)
    : ranks_(options.node_ranks > 0 ? ranks.with_node_ranks(options.node_ranks) : std::move(ranks)),
      host_(exec::host_name()) {
  const Communicator node = ranks_.node();
  open_device(node, options);
  device_->limit_bytes(options.device_memory);
  open_transport(node, options.transport);
  transport_ = with_meter(ranks_, std::move(transport_));

  const std::string model = ranks_.broadcast(device_->name());
  std::optional<std::string> mixed;
  if (model != device_->name()) {
    mixed = fmt::format(
        "mixed hardware: rank 0 has {}, and rank {} has {}; the bits may depend on the rank count",
        model, ranks_.rank(), device_->name());
  }
  if (const auto notice = first_message(ranks_, mixed)) {
    warnings_.push_back(*notice);
  }
}

Context::Context(Communicator group, const Context& whole, std::shared_ptr<exec::Device> device)
    : ranks_(std::move(group)),
      host_(whole.host_),
      bus_id_(whole.bus_id_),
      node_ranks_(whole.node_ranks_),
      gpu_ranks_(whole.gpu_ranks_),
      device_(std::move(device)),
      transport_(ranks_.size() > 1 && whole.transport_->name() == "nccl"
                     ? make_nccl_transport(ranks_, *device_)
                     : make_mpi_transport(ranks_, *device_)) {}

Context Context::split(int colour) const { return {ranks_.split(colour), *this, device_}; }

Context Context::concurrent(exec::TakeTurns take_turns) const {
  const std::shared_ptr<exec::Device> own = device_->sibling();
  own->share_thread(*device_, std::move(take_turns));
  return {ranks_.split(ranks_.rank()), *this, own};
}

void Context::open_device(const Communicator& node, const ContextOptions& options) {
  const PlaceOnHost place = place_of(ranks_, node);
  node_ranks_ = place.ranks;
  const int threads = thread_count(node, node_ranks_, options.threads);
  if (options.backend != BackendChoice::cpu) {
    exec::Gpu gpu;
    ranks_.together([&] { gpu = exec::open_gpu(options.first_gpu, place.rank, threads); });
    std::optional<std::string> own;
    if (!gpu.device) {
      own = fmt::format("rank {} on {} has no usable GPU: {}", ranks_.rank(), host_, gpu.obstacle);
    }
    const auto obstacle = first_message(ranks_, own);
    if (!obstacle) {
      device_ = std::move(gpu.device);
      bus_id_ = gpu.bus_id;
      gpu_ranks_ = count_equal(node, gpu.uuid);
      return;
    }
    if (options.backend == BackendChoice::cuda) {
      throw InputError(fmt::format("backend cuda was asked for, but {}", *obstacle));
    }
    // The CPU would take a hundred times as long, and go on from a checkpoint with other bits.
    if (ranks_.any(gpu.present || was_granted_gpus())) {
      throw InputError(
          fmt::format("this job has GPUs, but {}; --backend cpu runs without them", *obstacle));
    }
  }
  if (ranks_.any(is_bound_to_one_core(node_ranks_, options.threads))) {
    notices_.emplace_back(
        "the launcher has bound each rank to one core, and others are idle; give mpirun --bind-to "
        "none to use them");
  }
  device_ = exec::open_cpu(threads);
}

void Context::open_transport(const Communicator& node, TransportChoice choice) {
  if (choice != TransportChoice::mpi) {
    const bool on_gpu = device_->backend() == exec::Backend::cuda;
    // NCCL takes ranks with different NCCL_HOSTID values to be on different hosts.
    const bool shared = count_equal(node, bus_id_ + environment("NCCL_HOSTID")) > 1;
    std::optional<std::string> own = "NCCL needs the cuda back end";
    if (on_gpu) {
      own = shared ? fmt::format("ranks on {} share a GPU, which NCCL refuses", host_)
                   : nccl_obstacle();
    }
    auto obstacle = first_message(ranks_, own);
    if (!obstacle) {
      try {
        transport_ = make_nccl_transport(ranks_, *device_);
        return;
      } catch (const NcclUnusable& error) {
        obstacle = error.what();
      }
    }
    if (choice == TransportChoice::nccl) {
      throw InputError(fmt::format("transport nccl was asked for, but {}", *obstacle));
    }
    if (on_gpu && ranks_.size() > 1) {
      notices_.push_back(fmt::format("messages go by MPI, because {}", *obstacle));
    }
  }
  transport_ = make_mpi_transport(ranks_, *device_);
}

std::uint64_t Context::free_device_bytes() const {
  const std::uint64_t share =
      device_->free_bytes() /
      (device_->backend() == exec::Backend::cuda ? gpu_ranks_ : node_ranks_);
  return std::min(share - std::min(share, transport_->reserved_bytes()),
                  device_->bytes_below_limit());
}

std::uint64_t Context::free_host_bytes() const {
  const std::uint64_t share = exec::free_host_bytes() / node_ranks_;
  return std::min(share, exec::address_space_limit().value_or(share));
}

double Context::memory_share(const MemoryNeed& need) const {
  const auto share = [](double bytes, std::uint64_t free) {
    return bytes / (static_cast<double>(free) + 1);
  };
  if (device_->backend() == exec::Backend::cpu) {
    return std::max(share(need.device, device_->bytes_below_limit()),
                    share(need.device + need.host, free_host_bytes()));
  }
  return std::max(share(need.device, free_device_bytes()), share(need.host, free_host_bytes()));
}

void Context::require_memory(const MemoryNeed& need, std::string_view subject) const {
  const auto require = [&](double bytes, double free, std::string_view kind,
                           std::string_view remedy) {
    if (bytes > free) {
      throw InputError(fmt::format(
          "{} is too big for memory: rank {} of {} needs {} of {} memory, and has {} free; use "
          "more {} or a smaller problem",
          subject, ranks_.rank(), ranks_.size(), exec::in_units(bytes), kind, exec::in_units(free),
          remedy));
    }
  };
  ranks_.barrier();  // Wait until the other ranks have released their memory.
  ranks_.together([&] {
    double host = need.host;
    if (device_->backend() == exec::Backend::cuda) {
      require(need.device, static_cast<double>(free_device_bytes()), "GPU", "GPUs");
    } else {
      require(need.device, static_cast<double>(device_->bytes_below_limit()), "device", "ranks");
      host += need.device;
    }
    require(host, static_cast<double>(free_host_bytes()), "host", "nodes");
  });
}

void Context::sum_in_place(std::span<std::uint64_t> words) const {
  if (ranks_.size() == 1 || transport_->queue_sum(words)) {
    return;
  }
  if (device_->backend() == exec::Backend::cpu) {
    ranks_.sum(words);
    return;
  }
  if (!staged_sums_ || staged_sums_->size() < words.size()) {
    device_->synchronize(exec::Stream::compute);  // The last sum may still be copying from here.
    staged_sums_ =
        std::make_unique<exec::Buffer<std::uint64_t>>(*device_, words.size(), exec::Memory::pinned);
  }
  transport_->sum(words.data(), staged_sums_->span().first(words.size()));
  device_->copy(words.data(), staged_sums_->data(), words.size_bytes(), exec::Stream::compute);
}

bool Context::queues_sums() const { return ranks_.size() == 1 || transport_->queue_sum({}); }

}  // namespace lockstep::comm
