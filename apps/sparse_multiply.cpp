#include <cmath>
#include <map>

#include "lockstep/error.hpp"
#include "sparse_common.hpp"

namespace lockstep::app {
namespace {

using sparse::BuiltIn;
using sparse::MaskKind;
using sparse::MatrixFile;
using sparse::Type;

/// An edge list states no shape, so it grows to fit the others. A'B has three dimensions, each of
/// which two operands share.
std::array<sparse::Matrix, 3> fit_shapes(const std::array<const MatrixFile*, 3>& files,
                                         bool plain) {
  enum Dimension : std::uint8_t { kInner, kRows, kColumns };
  const std::array<std::array<Dimension, 2>, 3> axes{
      {{plain ? kRows : kInner, plain ? kInner : kRows}, {kInner, kColumns}, {kRows, kColumns}}};
  std::array<std::uint64_t, 3> sizes{};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const sparse::Shape shape = files[i]->matrix.shape();
    sizes[axes[i][0]] = std::max(sizes[axes[i][0]], shape.rows);
    sizes[axes[i][1]] = std::max(sizes[axes[i][1]], shape.columns);
  }
  const auto fitted = [&](std::size_t i) {
    const sparse::Matrix& matrix = files[i]->matrix;
    return files[i]->source.is_edge_list ? matrix.enlarged({sizes[axes[i][0]], sizes[axes[i][1]]})
                                         : matrix;
  };
  return {fitted(0), fitted(1), fitted(2)};
}

class SparseMultiply final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"A", "Matrix Market or an edge list, gzip or not", &a_}, {"B", "The same", &b_}};
  }

  io::Parameters parameters() override {
    io::Parameters parameters{
        {"mask", "The entries of C to compute; it is required", io::text(mask_, "a file's name")},
        {"mask-kind", "A valued mask leaves out its stored zeros",
         io::choice(options_.mask_kind,
                    {{"structural", MaskKind::structural}, {"valued", MaskKind::valued}})},
        {"semiring", "How terms are added, and how they are formed",
         io::choice(semiring_, {{"plus_times", BuiltIn::plus_times},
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
         io::choice_or_auto(type_, {{"bool", Type::boolean},
                                    {"int32", Type::int32},
                                    {"int64", Type::int64},
                                    {"float", Type::fp32},
                                    {"double", Type::fp64},
                                    {"fp32", Type::fp32},
                                    {"fp64", Type::fp64}})},
        {"plain", "Compute AB instead of A'B", io::on_off(options_.plain)}};
    output_.declare(parameters, "The file for C");
    input_.declare(parameters);
    return parameters;
  }

  Report run(const Invocation& invocation) override {
    if (mask_.empty()) {
      throw InputError("--mask is required: only the entries of a mask are computed");
    }
    output_.check(invocation, {a_, b_, mask_});
    const std::map<std::string, MatrixFile> files = read_files(invocation);
    const auto [a, b, mask] =
        fit_shapes({&files.at(a_), &files.at(b_), &files.at(mask_)}, options_.plain);
    options_.sharing = input_.sharing;
    const auto [c, workload] = sparse::multiply(a, b, mask, semiring_, options_, type_);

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
    output_.write(c, {.first_id = files.at(mask_).source.first_id}, report);
    report.add("digest", c.digest().hex());
    return report;
  }

 private:
  /// A file that is named twice is read once. An id means the same in all edge lists, so if one
  /// counts from 0, all do.
  [[nodiscard]] std::map<std::string, MatrixFile> read_files(const Invocation& invocation) const {
    std::map<std::string, MatrixFile> files;
    bool from_zero = false;
    for (const std::string& path : {a_, b_, mask_}) {
      if (!files.contains(path)) {
        files.emplace(path, sparse::read_matrix(*invocation.context, path, input_.read));
        from_zero |= files.at(path).source.first_id == 0;
      }
    }
    for (auto& [path, file] : files) {
      if (from_zero && file.source.is_edge_list && file.source.first_id != 0) {
        file = sparse::read_matrix(*invocation.context, path, {.first_id = 0});
      }
      announce(invocation, path, file.source);
    }
    return files;
  }

  std::string a_;
  std::string b_;
  std::string mask_;
  BuiltIn semiring_ = BuiltIn::plus_times;
  std::optional<Type> type_;
  sparse::ProductOptions options_;
  SparseInput input_;
  SparseOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_sparse_multiply() { return std::make_unique<SparseMultiply>(); }

}  // namespace lockstep::app
