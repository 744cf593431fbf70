#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "lockstep/error.hpp"
#include "lockstep/potts/job.hpp"
#include "tools/old_command.hpp"

namespace lockstep::app {
namespace {

/// CCMpred's -d and -t, of which the later says whether to use the GPU.
class DeviceFlags {
 public:
  void declare(io::Parameters& parameters) {
    constexpr int kMax = 1024;
    io::Binding device = io::whole(gpu_, {0, kMax});
    device.expected = "a GPU's number from 0, or -1";
    device.read = [this, read = device.read](std::string_view text) {
      on_cpu_ = text == "-1";
      return on_cpu_ || read(text);
    };
    io::Binding threads = io::whole(threads_, {0, kMax});
    threads.read = [this, read = threads.read](std::string_view text) {
      const bool is_valid = read(text);
      on_cpu_ = on_cpu_ || threads_ > 0;
      return is_valid;
    };
    parameters.insert(
        parameters.end(),
        {{"device", "The GPU of a node's first rank; -1 is the CPU", device, io::Role::local, 'd'},
         {"cpu-threads", "Use the CPU, with this many threads a rank; 0 doesn't", threads,
          io::Role::local, 't'}});
  }

  void apply(comm::ContextOptions& options) const {
    options.first_gpu = gpu_;
    if (on_cpu_) {
      if (options.backend == comm::BackendChoice::cuda) {
        throw InputError("-t and -d -1 turn the GPU off, and --backend cuda asks for it");
      }
      options.backend = comm::BackendChoice::cpu;
      options.threads = threads_ > 0 ? threads_ : options.threads;
    }
  }

 private:
  int gpu_ = 0;
  bool on_cpu_ = false;
  int threads_ = 0;
};

void add_precision(const std::vector<potts::Precision>& entries, Report& report) {
  std::map<int, std::vector<std::string>> cells;
  for (const auto& [separation, divisor, pairs, contacts] : entries) {
    const std::string top = divisor == 1 ? "L" : fmt::format("L/{}", divisor);
    const double share = contacts / static_cast<double>(pairs);
    report.json["precision"].push_back({{"separation", separation},
                                        {"top", top},
                                        {"pairs", pairs},
                                        {"contacts", contacts},
                                        {"precision", share}});
    cells[separation].push_back(pairs > 0
                                    ? fmt::format("{} {:.3f} ({}/{})", top, share, contacts, pairs)
                                    : fmt::format("{} - (no such pairs)", top));
  }
  for (const auto& [separation, row] : cells) {
    report.table.push_back(
        {fmt::format("precision, {}+ apart", separation), fmt::format("{}", fmt::join(row, ", "))});
  }
}

Report describe_fit(potts::JobResult& done) {
  const potts::Alignment& alignment = done.alignment;
  potts::FitResult& result = done.fit;
  Report report;
  report.add("sequences", alignment.depth());
  report.add("columns", alignment.length());
  report.add("neff", result.neff);
  report.add("method", io::to_text(bind(result.settings.method.storage()).value()));
  report.add("objective_start", result.objectives.front());
  report.add("objective", result.status.value);
  report.add("iterations", result.status.iterations);
  report.add("evaluations", result.status.evaluations);
  report.add("stop", to_string(result.status.stop));
  report.json["source"] = alignment.source;
  report.json["states"] = letters(alignment.alphabet);
  report.json["numbering"] = to_string(alignment.numbering);
  report.add_run(result.effort, parameters_of(done.job));
  add_precision(done.precision, report);
  report.add("digest", result.digest.hex());
  return report;
}

class PottsFit final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"ALIGNMENT", "PSICOV, FASTA, A2M, A3M, Stockholm, CSV or TSV, gzipped or not",
             &job_.alignment},
            {"SCORES", "The matrix of contact scores to write, as CCMpred's .mat",
             &job_.outputs.scores}};
  }

  io::Parameters parameters() override {
    io::Parameters parameters = parameters_of(job_);
    parameters.push_back({"msgpack", "CCMpred's binary model, which is not supported",
                          io::text(msgpack_, "a file's name"), io::Role::local, 'b'});
    device_.declare(parameters);
    return parameters;
  }

  void adjust(comm::ContextOptions& options) override { device_.apply(options); }

  Report run(const Invocation& invocation) override {
    if (!msgpack_.empty()) {
      throw InputError(
          "-b: the MessagePack format is not supported; use -r for text, or --model for HDF5");
    }
    potts::JobResult result = fit(*invocation.context, job_, invocation.console);
    return describe_fit(result);
  }

 private:
  potts::FitJob job_;
  DeviceFlags device_;
  std::string msgpack_;
};

}  // namespace

std::unique_ptr<Command> make_potts_fit() { return std::make_unique<PottsFit>(); }

}  // namespace lockstep::app
