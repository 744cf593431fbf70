/// Estimates the time of each task from its sizes, and turns a plan into a schedule.
#include "potts/plan/costs.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "lockstep/reduce/exact_sum.hpp"

namespace lockstep::potts {
namespace {

constexpr int kProteinBlockSize = state_count(Alphabet::protein) * state_count(Alphabet::protein);

/// Times in microseconds. A pair's times are for a protein's block of couplings.
struct Rates {
  double ramp;   ///< For a kernel to fill the device and to drain, beyond its launch.
  double terms;  ///< For each pair, as are the next four.
  double maxima;
  double quantize;
  double halo_gradient;
  double vector_gradient;  ///< This half also reads a block of a vector.
  double segment;          ///< For each segment of columns that a feature sums in turn.
  double likelihood;       ///< For each feature and sequence.
  /// For one stage of one tile on the GPU, and for one row of a tile on the CPU.
  double energies;
  double moments;
};

/// The H100's rates are fitted to each task's time on an H200, which computes as fast, at the
/// shapes of 1 to 1,024 ranks.
constexpr Rates kH100{3, 0.86e-3, 0.7e-3, 1.19e-3, 2.75e-3, 3.65e-3, 0.03, 2.72e-6, 0.616, 0.951};
constexpr Rates kOneCore{0, 0.7, 0.35, 0.9, 1.4, 1.8, 0, 3.3e-3, 3.3e-3, 3.3e-3};

class Scheduler {
 public:
  explicit Scheduler(const Plan& plan)
      : plan_(&plan),
        blocking_(&plan.blocking),
        rates_(plan.blocking.shape.on_gpu ? kH100 : kOneCore),
        schedule_{.rank = plan.blocking.rank},
        operations_(plan.exchanges.size()) {}

  comm::Schedule finish() {
    for (const Task& task : plan_->tasks) {
      add(task);
    }
    kernel("fold the objective", kLeastWork);
    if (blocking_->ranks > 1) {
      schedule_.add_collective("objective", sizeof(std::uint64_t) * 2 * reduce::kLimbs);
    }
    return std::move(schedule_);
  }

 private:
  using enum Task::Kind;
  /// The work of a kernel that costs no more than its launch.
  static constexpr double kLeastWork = 0.5;

  void kernel(const char* name, double work, double copied_bytes = 0) {
    last_kernel_ = schedule_.add_kernel(name, work, std::exchange(awaited_, {}));
    schedule_.operations.back().copied_bytes = copied_bytes;
  }

  /// Adds a kernel that fills the device.
  void wide_kernel(const char* name, double work, double copied_bytes = 0) {
    kernel(name, work + (work + copied_bytes > 0 ? rates_.ramp : 0), copied_bytes);
  }

  void add(const Task& task) {
    const Range range = task.piece.arc;
    const double blocks =
        range.size() * 4.0 * static_cast<double>(blocking_->partition.block_size());
    switch (task.kind) {
      case mark:
        marked_ = last_kernel_;
        break;
      case post:
        add_exchange(task.index);
        break;
      case await:
        awaited_.push_back(operations_[task.index]);
        break;
      case pack:
        kernel("pack", 0, 2 * blocks);
        break;
      case pack_with_maxima:
        kernel("clear the maxima", 0, 8.0 * blocking_->features());
        kernel("pack", 0, 2 * blocks);
        break;
      case penalties:
        kernel("penalties", kLeastWork);
        break;
      case unpack:
        kernel("unpack", 0, 3 * blocks);
        break;
      default:
        add_panel_task(task);
    }
  }

  void add_exchange(int index) {
    constexpr std::array kNames{"maxima", "couplings", "gradient", "operand", "moments"};
    const Exchange& exchange = plan_->exchanges[index];
    operations_[index] = schedule_.add_exchange(kNames.at(static_cast<int>(exchange.kind)),
                                                exchange.sent, exchange.received, {marked_});
    if (!blocking_->shape.on_gpu) {  // MPI moves long messages only while the host waits for them.
      awaited_.push_back(operations_[index]);
    }
  }

  void add_panel_task(const Task& task) {
    const Range panel = blocking_->own_panel(task.index, blocking_->rank);
    const int own = panel.size();
    const int pooled = blocking_->group_panel(task.index, blocking_->rank).size();
    const int length = blocking_->shape.length;
    const double on_arc = pairs(1.0 * own * task.piece.arc.size());
    const double least = own > 0 ? kLeastWork : 0;
    const double column_values = 1.0 * blocking_->gap() * blocking_->features();
    const double pooled_values = blocking_->batches() > 0 ? pooled * column_values : 0;
    const Range last_batch = blocking_->batch_at(blocking_->batches() - 1);
    switch (task.kind) {
      case local_terms:
        wide_kernel("pair terms", on_arc * (rates_.terms + rates_.maxima));
        break;
      case scales:
        kernel("merge the maxima", least,
               16.0 * static_cast<double>(plan_->words().received_maxima));
        kernel("scales", least);
        break;
      case pair_terms:
        wide_kernel("pair terms", on_arc * rates_.terms);
        break;
      case logit_maps:
        wide_kernel("sum segments", pairs(1.0 * own * length) * rates_.terms / 8);
        wide_kernel("logit maps", own > 0 ? length / 16.0 * rates_.segment : 0);
        break;
      case quantize:
        wide_kernel("quantize", on_arc * rates_.quantize);
        break;
      case field_gradient:
        kernel("field gradient", least);
        break;
      case halo_gradient:
        wide_kernel("halo gradient", on_arc * rates_.halo_gradient);
        break;
      case own_gradient:
        wide_kernel("owned gradient", pairs(own * (length / 2.0)) * rates_.vector_gradient);
        wide_kernel("local gradient", pairs(local_pairs(panel)) * rates_.vector_gradient);
        break;
      case energies:
        wide_kernel("energies", energy_work(pooled, blocking_->batch_at(0), task.piece),
                    carried_bytes(pooled, task.piece));
        break;
      case likelihood:
        wide_kernel("likelihood", likelihood_work(pooled, blocking_->batch_at(0)));
        break;
      case further_batches:
        kernel("further batches", further_work(pooled, last_batch));
        break;
      case moments:
        wide_kernel("moments", moment_work(pooled, last_batch, task.piece));
        break;
      case export_operand:
        wide_kernel("quantize", pairs(1.0 * own * length) * rates_.quantize);
        kernel("export the logit maps", least);
        break;
      case import_operand:
        kernel("import the operand", 0, 8 * pooled_values);
        break;
      case export_moments:
        kernel("export the moments", 0, 16 * pooled_values);
        break;
      default:
        kernel("import the moments", 0,
               8 * own * column_values * (blocking_->group_of(blocking_->rank).size() + 1));
    }
  }

  /// Returns a number of pairs in units of a protein's.
  [[nodiscard]] double pairs(double count) const {
    return count * static_cast<double>(blocking_->partition.block_size()) / kProteinBlockSize;
  }

  /// Returns the pairs of a panel's columns that another column of this rank owns.
  [[nodiscard]] double local_pairs(Range panel) const {
    const ColumnPartition& partition = blocking_->partition;
    const int half = partition.blocks_per_column();
    double count = 0;
    for (int i = panel.begin; i < panel.end; ++i) {
      count += std::min(i - partition.own.begin, half) +
               std::max(0, partition.own.end - (i + partition.length - half));
    }
    return count;
  }

  [[nodiscard]] double gpu_stages(int row_tiles, int columns, int stages) const {
    return tiles::Waves::best(row_tiles * blocking_->column_tiles(columns), stages,
                              tiles::kPlannedMultiprocessors, blocking_->resources())
        .duration(tiles::kPlannedMultiprocessors);
  }

  [[nodiscard]] double energy_work(int columns, Range batch, const Piece& piece) const {
    return rates_.energies *
           (blocking_->shape.on_gpu
                ? gpu_stages(exec::ceil_div(batch.size(), tiles::kRows), columns, piece.arc.size())
                : 1.0 * blocking_->column_tiles(columns) * batch.size() * piece.arc.size());
  }

  /// Returns the bytes of the partial energies that pass from one piece to the next.
  [[nodiscard]] double carried_bytes(int columns, const Piece& piece) const {
    return 8.0 * blocking_->column_tiles(columns) * tiles::kColumns *
           blocking_->batch_at(0).size() * ((piece.is_first ? 0 : 1) + (piece.is_last ? 0 : 1));
  }

  [[nodiscard]] double likelihood_work(int columns, Range batch) const {
    return rates_.likelihood * columns * blocking_->gap() * batch.size();
  }

  [[nodiscard]] double moment_work(int columns, Range batch, const Piece& piece) const {
    const int rows = batch.size() > 0 ? piece.arc.size() + (piece.is_first ? 1 : 0) : 0;
    return rates_.moments *
           (blocking_->shape.on_gpu
                ? gpu_stages(rows, columns, exec::ceil_div(batch.size(), tiles::kDepth))
                : 1.0 * blocking_->column_tiles(columns) * batch.size() * rows);
  }

  [[nodiscard]] double further_work(int columns, Range last_batch) const {
    const int further = blocking_->batches() - 1;
    if (further < 1) {
      return 0;
    }
    const auto forward = [&](Range batch) {
      return energy_work(columns, batch, {{0, blocking_->depth_grains()}}) +
             likelihood_work(columns, batch);
    };
    const Range full = blocking_->batch_at(0);
    return further * moment_work(columns, full, {{0, blocking_->row_grains()}}) +
           (further - 1) * forward(full) + forward(last_batch);
  }

  const Plan* plan_;
  const Blocking* blocking_;
  Rates rates_;
  comm::Schedule schedule_;
  std::vector<int> operations_;  ///< The operation of each exchange.
  std::vector<int> awaited_;     ///< What the next kernel waits for.
  int last_kernel_ = 0;
  int marked_ = 0;
};

}  // namespace

comm::Schedule schedule_of(const Plan& plan) { return Scheduler(plan).finish(); }

}  // namespace lockstep::potts
