#include <cmath>

#include "sparse/commands/common.hpp"

namespace lockstep::app {
namespace {

using sparse::BuiltIn;
using sparse::MaskKind;
using sparse::Type;

class SparseMultiply final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"A", "Matrix Market or a table, gzip or not", &task_.a}, {"B", "The same", &task_.b}};
  }

  io::Parameters parameters() override {
    const io::Parameters parameters{
        {"mask", "The entries of C to compute; it is required",
         io::text(task_.mask, "a file's name")},
        {"mask-kind", "A valued mask leaves out its stored zeros",
         io::choice(task_.options.mask_kind,
                    {{"structural", MaskKind::structural}, {"valued", MaskKind::valued}})},
        {"semiring", "How terms are added, and how they are formed",
         io::choice(task_.semiring, {{"plus_times", BuiltIn::plus_times},
                                     {"plus_pair", BuiltIn::plus_pair},
                                     {"plus_first", BuiltIn::plus_first},
                                     {"plus_second", BuiltIn::plus_second},
                                     {"min_plus", BuiltIn::min_plus},
                                     {"max_plus", BuiltIn::max_plus},
                                     {"max_min", BuiltIn::max_min},
                                     {"min_max", BuiltIn::min_max},
                                     {"or_and", BuiltIn::or_and},
                                     {"any_pair", BuiltIn::any_pair}})},
        {"type",
         "Of C, to which A and B are cast first; auto is bool for or_and, double if A or B is "
         "real, and else int64",
         io::choice_or_auto(task_.type, {{"bool", Type::boolean},
                                         {"int32", Type::int32},
                                         {"int64", Type::int64},
                                         {"float", Type::fp32},
                                         {"double", Type::fp64},
                                         {"fp32", Type::fp32},
                                         {"fp64", Type::fp64}})},
        {"plain", "Compute AB instead of A'B", io::on_off(task_.options.plain)}};
    return io::joined(parameters, output_parameters(task_.output, "The file for C"),
                      input_parameters(task_.read, task_.options.sharing));
  }

  Report run(const Invocation& invocation) override {
    const sparse::ProductResult result =
        run_multiply(*invocation.context, task_, invocation.console);
    const auto& [c, workload] = result.product;
    Report report;
    report.add("rows", c.shape().rows);
    report.add("columns", c.shape().columns);
    report.add("type", to_string(c.type()));
    report.add("mask_entries",
               workload.empty + workload.both_short + workload.merged + workload.looked_up);
    report.add("entries", c.entry_count());
    const double sum = c.sum();
    const bool is_whole = !is_real(c.type()) && std::abs(sum) < 0x1p53;
    report.add("sum", is_whole ? Json(static_cast<std::int64_t>(sum)) : Json(sum));
    add_workload(workload, report);
    add_ending(result, report);
    return report;
  }

 private:
  sparse::ProductTask task_;
};

}  // namespace

std::unique_ptr<Command> make_sparse_multiply() { return std::make_unique<SparseMultiply>(); }

}  // namespace lockstep::app
