/// `WilsonLoops` for one back end and group.
///
/// A loop grows by one step at a time, from its neighbour's shorter loop, so a halo of one site
/// serves any size. In pass k, each link mu starts the loops with side R along mu and side T along
/// mu ^ k.
#pragma once

#include <utility>

#include "gauge/field_engine.hpp"
#include "gauge/loop_shapes.hpp"

namespace lockstep::gauge {

struct LoopPass {
  int k;
  int lanes;  ///< A bit for each mu that takes part.

  [[nodiscard]] LOCKSTEP_HD bool has(int mu) const { return (lanes >> mu & 1) != 0; }
};

/// From R - 1 to R: the line from x to x + R mu, and the link along nu at its end.
template <class Group>
struct WidenLoops {
  static constexpr exec::Shape kShape = kStreaming;
  Box box;
  LoopPass pass;
  bool is_first;
  Links<Group> u, lines, posts;
  LinkView<Group> new_lines, new_posts;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    if (pass.has(mu)) {
      const Site here = box.site(x);
      const Site ahead = here + box.axis(x, mu)[1];
      new_lines.store(here, mu, (is_first ? u(here, mu) : u(here, mu) * lines(ahead, mu)).pack());
      new_posts.store(here, mu, (is_first ? u(ahead, mu ^ pass.k) : posts(ahead, mu)).pack());
    }
  }
};

/// From T - 1 to T: the arch from x up along nu, across and down to x + R mu. The line closes it.
/// Bound by memory: four matrices read and one written, for two products.
template <class Group>
struct RaiseLoops {
  static constexpr exec::Shape kShape = kStreaming;
  using LaneReal = double;
  Box box;
  LoopPass pass;
  Links<Group> u, lines, posts, arches;
  LinkView<Group> new_arches;

  template <class Where>
  LOCKSTEP_HD std::array<At<double, Where>, 1> operator()(const Where& x, int mu) const {
    if (!pass.has(mu)) {
      return {};
    }
    const int nu = mu ^ pass.k;
    const auto here = site_of(box, x);
    const auto arch =
        u(here, nu) * arches(here + axis_of(box, x, nu)[1], mu) * adjoint(posts(here, mu));
    store(new_arches, here, mu, arch.pack());
    return {overlap(lines(here, mu), arch)};
  }
};

template <class Launcher, class G>
class LoopEngine final : public WilsonLoops, public FieldEngine<Launcher, G> {
 public:
  LoopEngine(const comm::Context& context, const Theory& theory, const comm::Decomposition& lattice,
             const LoopShapes& shapes)
      : Base(context, theory, lattice, loop_storage(shapes.count())),
        shapes_(shapes),
        momenta_(context.device(), box()),
        loop_sums_(context, shapes.count()) {}

  std::vector<double> smear_and_measure() override {
    const exec::TraceRange range("gauge.loops");
    smear();
    for (int k = 1; k < kDirections; ++k) {
      LoopPass pass{k, 0};
      for (int mu = 0; mu < kDirections; ++mu) {
        pass.lanes |= static_cast<int>(shapes_.has_plane(mu, mu ^ k)) << mu;
      }
      if (pass.lanes != 0) {
        add_loops(pass);
      }
    }
    std::vector<double> means = loop_sums_.take();
    for (int i = 0; i < shapes_.count(); ++i) {
      means[i] /= G::kColours * shapes_.loops(1 + i / shapes_.t_max(), 1 + i % shapes_.t_max());
    }
    return means;
  }

 private:
  using Base = FieldEngine<Launcher, G>;
  using Base::box;
  using Base::field;

  /// A step of stout smearing (Morningstar and Peardon, hep-lat/0311018) is an Euler step of the
  /// Wilson flow.
  void smear() {
    const LoopSettings& settings = shapes_.settings();
    Box smeared = box();
    smeared.axes &= ~(static_cast<int>(*settings.stout_in_space) << kTime);
    const double kick = 2 * settings.stout_rho;
    for (int step = 0; step < settings.stout_steps; ++step) {
      if (!smeared.is_regular()) {
        // The links that a leap leaves out must be there already, in place of old lines.
        this->halo().finish();
        this->launcher().device->copy(field(1).data(), field(0).data(),
                                      box().places * Base::LinkField::kSiteBytes,
                                      exec::Stream::compute);
      }
      this->wilson_leap(smeared, {momenta_.view(), momenta_.view(), true, kick, kick, 1, true});
    }
    this->halo().finish();
  }

  void add_loops(const LoopPass& pass) {
    const Links<G> u{field(0).view()};
    auto* lines = &field(1);
    auto* posts = &field(2);
    auto* old = &field(3);
    auto* spare = &field(4);
    int slot = 0;
    for (int r = 1; r <= shapes_.r_max(); ++r) {
      this->each_site(WidenLoops<G>{
          box(), pass, r == 1, u, {lines->view()}, {posts->view()}, old->view(), spare->view()});
      std::swap(lines, old);
      std::swap(posts, spare);
      this->halo().exchange(lines->data());
      this->halo().exchange(posts->data());
      for (int t = 1; t <= shapes_.t_max(); ++t) {
        const RaiseLoops<G> raise{box(),
                                  pass,
                                  u,
                                  {lines->view()},
                                  {posts->view()},
                                  {(t == 1 ? lines : old)->view()},
                                  spare->view()};
        add_sites(this->launcher(), loop_sums_, slot++, box().owned(), raise);
        std::swap(old, spare);
        if (t < shapes_.t_max()) {
          this->halo().exchange(old->data());
        }
      }
    }
  }

  LoopShapes shapes_;
  comm::Field<typename G::Algebra, kDirections> momenta_;
  reduce::Sums loop_sums_;
};

}  // namespace lockstep::gauge
