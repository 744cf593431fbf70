/// Converts a configuration, and chooses the output's format from its name.
#include "lockstep/gauge/convert.hpp"

#include <fmt/format.h>

#include <array>

#include "gauge/run/provenance.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"

namespace lockstep::gauge {
namespace {

struct Ending {
  const char* text;
  /// It is empty if the ending names a format that isn't written.
  std::optional<Format> format;
};

constexpr std::array<Ending, 11> kEndings{{{".nersc", Format::nersc},
                                           {".ildg", Format::ildg},
                                           {".lime", Format::ildg},
                                           {".openqcd", Format::openqcd},
                                           {".scidac"},
                                           {".milc", Format::milc},
                                           {".ddamg"},
                                           {".h5"},
                                           {".hdf5"},
                                           {".previous"},
                                           {".gz"}}};

/// Chooses the output's format. It refuses an ending that belongs to another format, which also
/// keeps a run file from being overwritten.
Format format_for(const std::string& path, std::optional<Format> asked) {
  const std::string name = io::lower_case(path);
  for (const Ending& ending : kEndings) {
    if (name.ends_with(ending.text)) {
      const Format format = asked.value_or(ending.format.value_or(Format::nersc));
      if (format != ending.format) {
        throw InputError(
            fmt::format("{}: the output is plain {}, so its name can't end in {}; --format takes "
                        "nersc, ildg, openqcd or milc",
                        path, to_string(format), ending.text));
      }
      return format;
    }
  }
  return asked.value_or(Format::nersc);
}

/// Names the options that a file without labels must later be given.
void note_lost_settings(const Configuration& configuration, Format format, const io::Log& log) {
  const Labels labels = with_geometry(configuration.labels, configuration.geometry);
  std::string options;
  for (const char* name : {"beta", "c0", "boundary", "background", "eta", "nu", "cg"}) {
    if (const std::string text = stated(labels, name); !text.empty()) {
      options += fmt::format(" --{} {}", name, text);
    }
  }
  if (!options.empty()) {
    log.note(
        fmt::format("{} file has no place for beta, the action or the ends, so a run from it must "
                    "be told them:{}",
                    format == Format::milc ? "a MILC" : "an openQCD", options));
  }
}

}  // namespace

ConvertResult convert(const comm::Context& context, const ConvertSettings& settings,
                      const io::Observer& observer) {
  const io::Log log(observer);
  const Format format = format_for(settings.to, settings.format);
  const io::OutputClaim claim(context.ranks(), settings.to, settings.overwrite, log);
  const LoadedFile file =
      read_configuration(context, settings.from, settings.split, settings.hints);
  log.warn(file.warnings);
  const reduce::Digest digest = write_configuration(context, settings.to, file.configuration,
                                                    {format, settings.precision, settings.compact});
  if (format == Format::openqcd || format == Format::milc) {
    note_lost_settings(file.configuration, format, log);
  }
  return {format, theory_of(file.configuration), file.observables.plaquette, digest,
          log.warnings()};
}

}  // namespace lockstep::gauge
