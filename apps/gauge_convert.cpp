#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "gauge_common.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::app {
namespace {

struct Ending {
  const char* text;
  std::optional<gauge::Format> format;  ///< None: we don't write what it promises.
};

constexpr std::array<Ending, 11> kEndings{{{".nersc", gauge::Format::nersc},
                                           {".ildg", gauge::Format::ildg},
                                           {".lime", gauge::Format::ildg},
                                           {".openqcd", gauge::Format::openqcd},
                                           {".scidac"},
                                           {".milc"},
                                           {".ddamg"},
                                           {".h5"},
                                           {".hdf5"},
                                           {".previous"},
                                           {".gz"}}};

/// Refuses a name that would promise what the file isn't, or be the run file that is being read.
gauge::Format format_for(const std::string& path, std::optional<gauge::Format> asked) {
  std::string name = path;
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  for (const Ending& ending : kEndings) {
    if (name.ends_with(ending.text)) {
      const gauge::Format format = asked.value_or(ending.format.value_or(gauge::Format::nersc));
      if (format != ending.format) {
        throw InputError(
            fmt::format("{}: the output is plain {}, so its name can't end in {}; --format takes "
                        "nersc, ildg or openqcd",
                        path, to_string(format), ending.text));
      }
      return format;
    }
  }
  return asked.value_or(gauge::Format::nersc);
}

class GaugeConvert final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"IN", kGaugeFileHelp, &from_}, {"OUT", "The file to write", &to_}};
  }

  io::Parameters parameters() override {
    return with_file_parameters(
        {{"format", "The format to write; auto goes by OUT's ending, and is otherwise nersc",
          io::choice_or_auto(format_, {{"nersc", gauge::Format::nersc},
                                       {"ildg", gauge::Format::ildg},
                                       {"openqcd", gauge::Format::openqcd}})},
         {"precision", "Of the numbers written", gauge::bind(options_.precision)},
         {"compact", "Leave out each matrix's last row, in NERSC", io::on_off(options_.compact)},
         io::overwrite_parameter(overwrite_)},
        hints_, split_);
  }

  Report run(const Invocation& invocation) override {
    const comm::Context& context = *invocation.context;
    options_.format = format_for(to_, format_);
    io::check_output(context.ranks(), to_, overwrite_);
    const gauge::LoadedFile file = gauge::read_configuration(context, from_, split_, hints_);
    for (const std::string& notice : file.notices) {
      invocation.notify(notice);
    }
    const reduce::Digest digest =
        gauge::write_configuration(context, to_, file.configuration, options_);
    Report report;
    report.add("output", to_);
    report.add("format", to_string(options_.format));
    add_lattice(report, theory_of(file.configuration));
    report.add("plaquette", file.observables.plaquette);
    report.add("digest", digest.hex());
    return report;
  }

 private:
  std::string from_;
  std::string to_;
  std::optional<gauge::Format> format_;
  gauge::FileHints hints_;
  gauge::WriteOptions options_;
  bool overwrite_ = false;
  comm::Split split_;
};

}  // namespace

std::unique_ptr<Command> make_gauge_convert() { return std::make_unique<GaugeConvert>(); }

}  // namespace lockstep::app
