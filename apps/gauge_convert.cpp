#include "command.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/files.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::app {
namespace {

/// Such a name would promise what the file isn't, or be the run file that is being read.
void refuse_misleading_name(const std::string& path) {
  for (const char* ending :
       {".h5", ".hdf5", ".previous", ".gz", ".ildg", ".lime", ".scidac", ".milc", ".openqcd"}) {
    if (path.ends_with(ending)) {
      throw InputError(path + ": the output is plain NERSC, so its name can't end in " + ending);
    }
  }
}

class GaugeConvert final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"IN", "A NERSC file, gzip or not, or a run file", &from_},
            {"OUT", "The file to write", &to_}};
  }

  io::Parameters parameters() override {
    return {{"format", "The format to write", io::choice(format_, {{"nersc", Format::nersc}})},
            {"precision", "Of the numbers written", gauge::bind(options_.precision)},
            {"compact", "Leave out each matrix's last row", io::on_off(options_.compact)},
            {"overwrite", "Replace an existing file", io::on_off(overwrite_)},
            gauge::grid_parameter(split_)};
  }

  Report run(const Invocation& invocation) override {
    const comm::Context& context = *invocation.context;
    refuse_misleading_name(to_);
    io::check_output(context.ranks(), to_, overwrite_);
    const gauge::LoadedFile file = gauge::read_configuration(context, from_, split_);
    for (const std::string& notice : file.notices) {
      invocation.notify(notice);
    }
    const reduce::Digest digest = gauge::write_nersc(context, to_, file.configuration, options_);
    Report report;
    report.add("output", to_);
    report.add("format", "nersc");
    report.add("group", to_string(file.configuration.group));
    report.add("size", file.configuration.lattice.global());
    report.add("plaquette", file.observables.plaquette);
    report.add("digest", digest.hex());
    return report;
  }

 private:
  enum class Format : std::uint8_t { nersc };

  std::string from_;
  std::string to_;
  Format format_ = Format::nersc;
  gauge::NerscOptions options_;
  bool overwrite_ = false;
  comm::Split split_;
};

}  // namespace

std::unique_ptr<Command> make_gauge_convert() { return std::make_unique<GaugeConvert>(); }

}  // namespace lockstep::app
