// The six aerodynamic coefficients, with damage.
#pragma once

#include "airframe.hpp"
#include "atmosphere.hpp"
#include "model.hpp"

namespace citation {

struct Flow {
  double alpha, beta;  // rad
  double mach;
  Vector rates;       // p b/2V, q c/V, r b/2V
  Vector deflection;  // rad
  double thrust;      // thrust / (dynamic pressure * wing area)
};

// Body axes, about the centre of gravity.
struct Loads {
  Vector force, moment;
};

// The part of `x` beyond +-`threshold`.
inline double excess(double x, double threshold) { return x - std::clamp(x, -threshold, threshold); }

// `incidence` is the sine and cosine of `flow.alpha`.
inline Loads aerodynamic_coefficients(const Model& model, const Flow& flow, const Angle& incidence,
                                      const Damage& damage) {
  using std::abs;
  // The variables of terms.hpp. Those that appear in products level off outside the records.
  const double alpha = soft_limit(flow.alpha, -0.15, 0.19, 0.05);
  const double stall = soft_limit(std::max(flow.alpha - 10.5 * kDegree, 0.0), 0.0, 0.13, 0.02);
  const double slow = soft_limit(std::max(0.15 - flow.mach, 0.0), 0.0, 0.05, 0.02);
  const double beta = soft_limit(flow.beta, -0.2, 0.2, 0.2);
  const double mach = mach_variable(flow.mach), thrust = flow.thrust;
  const auto [p, q, r] = flow.rates;
  const double cg_shift = damage.cg_shift, tail_loss = damage.tail_loss, icing = damage.icing;
  const double elevator = (1.0 - tail_loss) * flow.deflection[kElevator];
  const double elevator_excess = (1.0 - tail_loss) * excess(flow.deflection[kElevator], 5.0 * kDegree);
  const double aileron = flow.deflection[kAileron], rudder = flow.deflection[kRudder];
  const double rudder_excess = excess(rudder, 4.0 * kDegree);

  const CurvePoint curve = model.curves(flow.alpha);
  const double lift = (1.0 - model.icing_lift_loss * icing) *
                      (curve[kLift] + curve[kLiftPerMach] * mach + CITATION_SUM(model.lift, CITATION_LIFT));
  const double drag = curve[kDrag] + curve[kDragPerMach] * mach + CITATION_SUM(model.drag, CITATION_DRAG);
  const double side = CITATION_SUM(model.side, CITATION_SIDE);
  const double normal = lift * incidence.cos + drag * incidence.sin;
  const double pitch = curve[kMoment] + curve[kMomentPerMach] * mach + curve[kMomentPerElevator] * elevator +
                       CITATION_SUM(model.pitch, CITATION_PITCH);
  return {{lift * incidence.sin - drag * incidence.cos, side, -normal},
          {CITATION_SUM(model.roll, CITATION_ROLL), pitch + normal * (cg_shift * (1.0 / kChord)),
           CITATION_SUM(model.yaw, CITATION_YAW) + side * (cg_shift * (1.0 / kSpan))}};
}

}  // namespace citation
