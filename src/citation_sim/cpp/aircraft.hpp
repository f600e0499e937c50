// One aircraft in flight: the rigid body with its delay, servos, wind and ground contact.
#pragma once

#include "dynamics.hpp"
#include "servos.hpp"
#include "wind.hpp"

namespace citation {

// What a flight starts from; a reset keeps it.
struct Conditions {
  double altitude = 0.0, airspeed = 0.0;  // m, m/s
  std::uint64_t seed = 0;
  Servos servos;
  Wind wind;
};

// The reference plant starts every flight in the same 3 deg descent, with the engines near idle.
inline State initial_state(const Model& model, double altitude, double airspeed) {
  State state{};
  state[kSpeed] = airspeed;
  state[kAlpha] = 0.0559757352;
  state[kPitch] = 0.00367573602;
  state[kAltitude] = altitude;
  state[kSpool] = Inlet(standard_atmosphere(altitude), airspeed).starting_spool(model);
  return state;
}

struct Aircraft {
  State state{};
  Inputs inputs;          // what acted during the last step
  Vector next_command{};  // commands and damage act one step after they are given
  Throttles next_throttles;
  Damage next_damage, ordered_damage;
  std::int64_t steps = 0;
  Conditions conditions;
  Turbulence turbulence;
  std::vector<Vector> delay_line;

  bool grounded() const { return state[kAltitude] <= 0.0; }

  void reset(const Model& model) {
    start(initial_state(model, conditions.altitude, conditions.airspeed),
          {{}, {}, conditions.airspeed, {}, {}});
  }

  // Starts a flight from any state, as if `held` had been acting for ever.
  void start(const State& from, const Inputs& held) {
    state = from;
    inputs = held;
    inputs.wind = conditions.wind.steady;
    next_command = held.deflection;
    next_throttles = held.throttles;
    next_damage = ordered_damage = held.damage;
    steps = 0;
    turbulence.seed(conditions.seed);
    delay_line.assign(conditions.servos.memory(), held.deflection);
  }

  void step(const Model& model, const double* command, const Throttles& throttles = {}) {
    if (grounded()) return;
    if (conditions.servos.ideal()) {
      inputs.deflection = next_command;
    } else {
      conditions.servos.move(inputs.deflection, limit_travel(next_command), delay_line);
    }
    inputs.damage = next_damage;
    inputs.throttles = next_throttles;
    integrate(model, state, inputs);
    ++steps;
    if (conditions.wind.varies()) feel_wind();
    state[kAltitude] = std::max(state[kAltitude], 0.0);
    std::copy_n(command, 3, next_command.begin());
    next_throttles = throttles;
    next_damage = ordered_damage;
  }

  Vector surfaces() const { return actual_surfaces(state, inputs); }

  // Flattened, so that the compiler drops the moments and the rates.
  [[gnu::flatten]] Vector specific_force(const Model& model) const {
    return motion(model, state, inputs, standard_atmosphere(state[kAltitude])).specific_force;
  }

  // Over the ground: north east down, m/s.
  Vector velocity() const {
    Vector total = attitude_of(state).to_earth(body_velocity());
    for (int i = 0; i < 3; ++i) total[i] += inputs.wind[i];
    return total;
  }

 private:
  Vector body_velocity() const {
    return air_velocity(state[kSpeed], resolve(state[kAlpha]), resolve(state[kBeta]));
  }

  // The aircraft's inertia keeps its velocity over the ground, so a change of wind changes its
  // velocity through the air by the opposite amount.
  void feel_wind() {
    const Attitude attitude = attitude_of(state);
    const Vector wind = blow(conditions.wind, turbulence, steps, state[kSpeed], attitude.yaw);
    if (wind == inputs.wind) return;
    const Vector change =
        attitude.to_body({wind[0] - inputs.wind[0], wind[1] - inputs.wind[1], wind[2] - inputs.wind[2]});
    const Vector before = body_velocity();
    const double u = before[0] - change[0], v = before[1] - change[1], w = before[2] - change[2];
    state[kSpeed] = std::max(std::sqrt(u * u + v * v + w * w), kMinimumSpeed);
    state[kAlpha] = std::atan2(w, u);
    state[kBeta] = std::atan2(v, std::sqrt(u * u + w * w));
    inputs.wind = wind;
  }
};

}  // namespace citation
