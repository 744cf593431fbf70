#include <limits>

#include "lockstep/error.hpp"
#include "lockstep/potts/fit.hpp"
#include "outputs.hpp"
#include "potts_precision.hpp"

namespace lockstep::app {
namespace {

/// Pipelines that want only the model give this for the scores.
constexpr std::string_view kNowhere = "/dev/null";

/// CCMpred's -d and -t, of which the later says whether to use the GPU.
class DeviceFlags {
 public:
  void declare(io::Parameters& parameters) {
    constexpr int kMost = 1024;
    io::Binding device = io::whole(gpu_, {0, kMost});
    device.expected = "a GPU's number from 0, or -1";
    device.read = [this, read = device.read](std::string_view text) {
      on_cpu_ = text == "-1";
      return on_cpu_ || read(text);
    };
    io::Binding threads = io::whole(threads_, {0, kMost});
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

Report describe_fit(const potts::Alignment& alignment, potts::FitResult& result) {
  Report report;
  report.add("sequences", alignment.depth());
  report.add("columns", alignment.length());
  report.add("neff", result.neff);
  report.add("method", io::to_text(bind(result.settings.method).value()));
  report.add("objective_start", result.objectives.front());
  report.add("objective", result.status.value);
  report.add("iterations", result.status.iterations);
  report.add("evaluations", result.status.evaluations);
  report.add("stop", to_string(result.status.stop));
  report.json["source"] = alignment.source;
  report.json["states"] = letters(alignment.alphabet);
  report.add_run(result.effort, parameters_of(result.settings));
  return report;
}

class PottsFit final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"ALIGNMENT", "PSICOV, FASTA, A2M, A3M or Stockholm, gzipped or not", &alignment_},
            {"SCORES", "The matrix of contact scores to write, as CCMpred's .mat", &scores_}};
  }

  io::Parameters parameters() override {
    io::Parameters parameters = io::joined(parameters_of(settings_), parameters_of(reading_));
    const auto file = [](std::string& path) { return io::text(path, "a file's name"); };
    parameters.insert(
        parameters.end(),
        {{"raw", "Write the model as CCMpred's .raw", file(raw_), io::Role::local, 'r'},
         {"model", "Write the model and the scores in HDF5", file(model_)},
         {"ranked", "Write the pairs, best first", file(ranked_)},
         {"separation", "The least difference of residue numbers in that list",
          io::whole(separation_, {1, std::numeric_limits<int>::max()})},
         {"mutations", "Write the effect of each single mutation of the focus", file(mutations_)},
         {"msgpack", "CCMpred's binary model, which is not supported", file(msgpack_),
          io::Role::local, 'b'}});
    precision_.declare(parameters);
    device_.declare(parameters);
    return parameters;
  }

  void adjust(comm::ContextOptions& options) override { device_.apply(options); }

  Report run(const Invocation& invocation) override {
    const comm::Context& context = *invocation.context;
    check_outputs(invocation);
    const io::Notify& notify = invocation.console.notify;
    const potts::LoadedAlignment loaded = read_alignment(context, alignment_, reading_);
    const potts::Alignment& alignment = loaded.alignment;
    std::ranges::for_each(loaded.notices, notify);
    if (!mutations_.empty() && reading_.focus.empty()) {
      notify(
          "the mutations are the first sequence's, numbered by column; --focus gives residue "
          "numbers");
    }
    precision_.read(invocation, loaded);

    potts::FitResult result = fit(context, alignment, settings_, invocation.console);
    write_outputs(context, alignment, result);

    Report report = describe_fit(alignment, result);
    precision_.add(result.scores, alignment, report);
    report.add("digest", result.digest.hex());
    return report;
  }

 private:
  void check_outputs(const Invocation& invocation) {
    const comm::Communicator& ranks = invocation.context->ranks();
    if (!msgpack_.empty()) {
      throw InputError(
          "-b: the MessagePack format is not supported; use -r for text, or --model for HDF5");
    }
    io::CheckpointSettings& run = settings_.checkpoints;
    prepare_run(invocation, run, {alignment_, precision_.path()},
                {scores_, raw_, model_, ranked_, mutations_});
    // Only -r may replace the start.
    prepare_run(invocation, run, {settings_.start}, {scores_, model_, ranked_, mutations_});
    // Job scripts always pass --resume, so it excuses nothing until there is a run.
    const bool may_replace =
        run.overwrite || (run.resume && (io::exists(ranks, run.output) ||
                                         io::exists(ranks, io::previous_path(run.output))));
    for (const std::string* path : {&scores_, &raw_, &model_, &ranked_, &mutations_}) {
      if (path == &scores_ ? scores_ != kNowhere : !path->empty()) {
        // CCMpred replaces its outputs, so pipelines expect that.
        const bool is_ccmpreds = path == &scores_ || path == &raw_;
        io::check_output(ranks, *path,
                         may_replace || (is_ccmpreds && potts::holds_numbers(ranks, *path)));
      }
    }
  }

  void write_outputs(const comm::Context& context, const potts::Alignment& alignment,
                     const potts::FitResult& result) const {
    if (scores_ != kNowhere) {
      write_scores(context, result.scores, scores_);
    }
    if (!ranked_.empty()) {
      write_ranking(context.ranks(), rank_pairs(result.scores, alignment, separation_), alignment,
                    ranked_);
    }
    if (!mutations_.empty()) {
      write_mutations(context, result.model, alignment, mutations_);
    }
    if (!model_.empty()) {
      write_model(context, alignment, result, model_);
    }
    if (!raw_.empty()) {
      write_raw(context, result.model, raw_);
    }
  }

  potts::FitSettings settings_;
  potts::ReadOptions reading_;
  ContactPrecision precision_;
  DeviceFlags device_;
  std::string alignment_;
  std::string scores_;
  std::string raw_;
  std::string model_;
  std::string ranked_;
  std::string mutations_;
  std::string msgpack_;
  int separation_ = potts::kUsualSeparation;
};

}  // namespace

std::unique_ptr<Command> make_potts_fit() { return std::make_unique<PottsFit>(); }

}  // namespace lockstep::app
