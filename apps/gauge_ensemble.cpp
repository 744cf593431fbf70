/// `gauge flow` and `gauge loops`, which measure one file or a list.
#include "gauge_common.hpp"
#include "outputs.hpp"
#include "progress.hpp"

namespace lockstep::app {
namespace {

class GaugeEnsemble : public Command {
 public:
  std::vector<Argument> arguments() final {
    return {{.name = "FILE",
             .help = std::string(kGaugeFileHelp) +
                     ". Several, in their chain's order, give means and errors",
             .values = &settings_.paths}};
  }

  io::Parameters parameters() final {
    io::Parameters all = with_file_parameters(own_parameters(), settings_.hints, settings_.split);
    std::ranges::move(io::parameters_of(settings_.checkpoints), std::back_inserter(all));
    return all;
  }

  Report run(const Invocation& invocation) final {
    check_apart(invocation, settings_.paths, {settings_.checkpoints.output});
    settings_.unset = invocation.unset;
    choose(settings_);
    Progress progress(invocation.context->ranks().is_root(), "measurements");
    const gauge::EnsembleResult result = gauge::measure_files(
        *invocation.context, settings_,
        {.notify = [&](const std::string& notice) { invocation.notify(notice); },
         .progress = [&](std::uint64_t done, std::uint64_t total) { progress.show(done, total); }});
    Report report = describe(result);
    add_lattice(report, result.theory);
    report.json["resumed_at"] = result.resumed_at;
    report.json["seconds"] = progress.seconds();
    return report;
  }

 private:
  virtual io::Parameters own_parameters() = 0;
  virtual void choose(gauge::EnsembleSettings& settings) const = 0;
  [[nodiscard]] virtual Report describe(const gauge::EnsembleResult& result) const = 0;

  gauge::EnsembleSettings settings_;
};

class GaugeFlow final : public GaugeEnsemble {
  io::Parameters own_parameters() override {
    io::Parameters own = parameters_of(flow_);
    own.push_back({"slices", "Report each time slice too", io::on_off(with_slices_)});
    return own;
  }

  void choose(gauge::EnsembleSettings& settings) const override { settings.flow = flow_; }

  [[nodiscard]] Report describe(const gauge::EnsembleResult& result) const override {
    return result.flow ? flow_report(*result.flow, with_slices_) : Report();
  }

  gauge::FlowSettings flow_;
  bool with_slices_ = false;
};

class GaugeLoops final : public GaugeEnsemble {
  io::Parameters own_parameters() override { return parameters_of(loops_); }

  void choose(gauge::EnsembleSettings& settings) const override { settings.loops = loops_; }

  [[nodiscard]] Report describe(const gauge::EnsembleResult& result) const override {
    Report report = result.loops ? loop_report(*result.loops) : Report();
    add_polyakov(report, result.polyakov);
    return report;
  }

  gauge::LoopSettings loops_;
};

}  // namespace

std::unique_ptr<Command> make_gauge_flow() { return std::make_unique<GaugeFlow>(); }
std::unique_ptr<Command> make_gauge_loops() { return std::make_unique<GaugeLoops>(); }

}  // namespace lockstep::app
