// Mass, geometry and surface travel. Only ratios can be identified from flight records, so mass and
// geometry are fixed at the published values of the Citation 500.
#pragma once

#include "maths.hpp"

namespace citation {

inline constexpr double kMass = 4547.8;    // kg
inline constexpr double kWingArea = 24.2;  // m2
inline constexpr double kChord = 2.022;    // m
inline constexpr double kSpan = 13.36;     // m

// From the centre line to each engine. The records hold no uneven thrust, so this is an assumption.
inline constexpr double kEngineArm = 1.3;  // m

using PerEngine = std::array<double, 2>;  // left, right

enum Surface { kElevator, kAileron, kRudder };
// Travel, rad.
inline constexpr Vector kSurfaceMin = {-20.0 * kDegree, -37.0 * kDegree, -0.38};
inline constexpr Vector kSurfaceMax = {14.9 * kDegree, 37.0 * kDegree, 0.38};

inline Vector limit_travel(Vector deflection) {
  for (int i = 0; i < 3; ++i) deflection[i] = std::clamp(deflection[i], kSurfaceMin[i], kSurfaceMax[i]);
  return deflection;
}

// rudder = command + gain * s T / (s T + 1) * r
inline constexpr double kYawDamperGain = 1.0;     // s
inline constexpr double kYawDamperWashout = 4.0;  // s

struct Damage {
  double cg_shift = 0.0;    // m aft
  double tail_loss = 0.0;   // fraction of the horizontal tail
  double icing = 0.0;       // 0 clean, 1 fully iced
  PerEngine engine_loss{};  // fraction of each engine's thrust
};

}  // namespace citation
