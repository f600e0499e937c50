// The engines and the auto-throttle. An engine's one state, its spool speed, is about 0.3 at idle and 1 at
// full thrust.
#pragma once

#include <cstdint>

#include "airframe.hpp"
#include "atmosphere.hpp"
#include "model.hpp"

namespace citation {

inline constexpr double kThrottlePerSpeedError = 0.5;  // s/m

struct Throttles {
  PerEngine levers{};        // from 0 at idle to 1 at full thrust
  std::uint64_t manual = 0;  // 0 leaves both engines to the auto-throttle; a whole word, for snapshots
};

struct Engine {
  double thrust;      // N, along the body's x axis
  double spool_rate;  // 1/s
};

struct ThrottleRange {
  double idle, full;
};

// The variables of the engine's terms are measured from the middle of the records and level off
// beyond them.
class Inlet {
 public:
  Inlet(const Air& air, double airspeed)
      : mach(mach_variable(airspeed * air.inverse_sound_speed)),
        density(soft_limit(air.density * (1.0 / kSeaLevelDensity), 0.55, 0.88, 0.05) - 0.7),
        pressure_ratio(air.pressure_ratio) {}

  double starting_spool(const Model& model) const {
    return CITATION_SUM(model.spool_start, CITATION_SPOOL_LEVEL);
  }

  ThrottleRange throttle_range(const Model& model) const {
    return {CITATION_SUM(model.spool_idle, CITATION_SPOOL_LEVEL),
            CITATION_SUM(model.spool_full, CITATION_SPOOL_LEVEL)};
  }

  // The auto-throttle's demand is proportional to `speed_error`, the set point minus the airspeed.
  std::array<Engine, 2> run(const Model& model, const PerEngine& spool_speed, const Throttles& throttles,
                            double speed_error) const {
    const auto [idle, full] = throttle_range(model);
    PerEngine demand;
    for (int i = 0; i < 2; ++i) {
      demand[i] = throttles.manual ? idle + throttles.levers[i] * (full - idle)
                                   : std::min(std::max(kThrottlePerSpeedError * speed_error, idle), full);
    }
    const Engine left = run_one(model, spool_speed[0], demand[0]);
    const bool alike = spool_speed[0] == spool_speed[1] && demand[0] == demand[1];
    return {left, alike ? left : run_one(model, spool_speed[1], demand[1])};
  }

 private:
  // The spool follows its demand with a first-order lag, within the limits of the fuel control.
  Engine run_one(const Model& model, double spool_speed, double demand) const {
    using std::abs;
    constexpr double kSlowestRate = 0.005;  // 1/s; no extrapolated limit may hold the spool still
    const double spool = spool_speed - 0.65;
    const auto spool_above = [=](double level) { return std::max(spool_speed - level, 0.0); };
    const double fastest_up = std::max(CITATION_SUM(model.spool_up, CITATION_SPOOL_LIMIT), kSlowestRate);
    const double fastest_down =
        std::max({CITATION_SUM(model.spool_down, CITATION_SPOOL_LIMIT),
                  CITATION_SUM(model.spool_decay, CITATION_SPOOL_DECAY), kSlowestRate});
    return {0.5 * (1e3 * pressure_ratio * CITATION_SUM(model.thrust, CITATION_THRUST)),
            std::clamp(model.spool_bandwidth * (demand - spool_speed), -fastest_down, fastest_up)};
  }

  double mach, density, pressure_ratio;
};

}  // namespace citation
