// The rigid body over a flat earth: the equations of motion and their integration.
#pragma once

#include "aerodynamics.hpp"
#include "engine.hpp"

namespace citation {

// The first twelve are what a step returns. Speed, alpha and beta are relative to the air. The left
// engine's spool speed is kSpool - kSpoolSplit, and the right one's kSpool + kSpoolSplit.
// clang-format off
enum StateIndex {
  kP, kQ, kR, kSpeed, kAlpha, kBeta, kRoll, kPitch, kYaw, kAltitude, kNorth, kEast,
  kWashout, kSpool, kSpoolSplit, kStates
};
// clang-format on
inline constexpr int kOutputs = kWashout;
using State = std::array<double, kStates>;

// Alpha and beta mean nothing at rest, so the top of a tail slide is rounded off at this speed.
inline constexpr double kMinimumSpeed = 1.0;  // m/s

// What is held constant over a step.
struct Inputs {
  Vector deflection{};  // rad, before the yaw damper and the travel limits
  Damage damage;
  double speed_setpoint = 0.0;  // m/s
  Vector wind{};                // north east down, m/s
  Throttles throttles;
};

struct Motion {
  State rate;
  Vector specific_force;  // body axes, m/s2
};

inline Vector actual_surfaces(const State& x, const Inputs& inputs) {
  const auto [elevator, aileron, rudder] = inputs.deflection;
  return limit_travel({elevator, aileron, rudder + kYawDamperGain * (x[kR] - x[kWashout])});
}

inline Attitude attitude_of(const State& x) {
  return {resolve(x[kRoll]), resolve(x[kPitch]), resolve(x[kYaw])};
}

// Velocity through the air, in body axes.
inline Vector air_velocity(double speed, const Angle& alpha, const Angle& beta) {
  return {speed * alpha.cos * beta.cos, speed * beta.sin, speed * alpha.sin * beta.cos};
}

// 1 / cosine, kept finite within 0.6 deg of the poles of pitch and sideslip.
inline double secant(double cosine) { return 1.0 / std::copysign(std::max(std::abs(cosine), 0.01), cosine); }

// Euler's equations: I dw/dt = moment - w x I w.
inline Vector angular_acceleration(const Inertia& I, double p, double q, double r, const Vector& moment) {
  const double roll = moment[0] + (I.yy - I.zz) * q * r + I.xz * p * q;
  const double pitch = moment[1] + (I.zz - I.xx) * p * r + I.xz * (r * r - p * p);
  const double yaw = moment[2] + (I.xx - I.yy) * p * q - I.xz * q * r;
  return {I.inverse_xx * roll + I.inverse_xz * yaw, I.inverse_yy * pitch,
          I.inverse_xz * roll + I.inverse_zz * yaw};
}

inline Motion motion(const Model& model, const State& x, const Inputs& inputs, const Air& air) {
  const double p = x[kP], q = x[kQ], r = x[kR];
  const double speed = std::max(x[kSpeed], kMinimumSpeed), per_speed = 1.0 / speed;
  const Angle alpha = resolve(x[kAlpha]), beta = resolve(x[kBeta]);
  const Attitude attitude = attitude_of(x);
  const Angle &roll = attitude.roll, &pitch = attitude.pitch;

  const double unit_force = 0.5 * kWingArea * air.density * speed * speed;
  const auto [left_engine, right_engine] =
      Inlet(air, speed)
          .run(model, {x[kSpool] - x[kSpoolSplit], x[kSpool] + x[kSpoolSplit]}, inputs.throttles,
               inputs.speed_setpoint - speed);
  const double left_thrust = (1.0 - inputs.damage.engine_loss[0]) * left_engine.thrust;
  const double right_thrust = (1.0 - inputs.damage.engine_loss[1]) * right_engine.thrust;
  const Flow flow = {x[kAlpha],
                     x[kBeta],
                     speed * air.inverse_sound_speed,
                     {0.5 * kSpan * p * per_speed, kChord * q * per_speed, 0.5 * kSpan * r * per_speed},
                     actual_surfaces(x, inputs),
                     (left_thrust + right_thrust) / unit_force};
  const auto [force, moment] = aerodynamic_coefficients(model, flow, alpha, inputs.damage);
  const double unit_acceleration = unit_force * (1.0 / kMass);
  const Vector specific_force = {unit_acceleration * (force[0] + flow.thrust), unit_acceleration * force[1],
                                 unit_acceleration * force[2]};
  const Vector spin =
      angular_acceleration(model.inertia, p, q, r,
                           {unit_force * kSpan * moment[0], unit_force * kChord * moment[1],
                            unit_force * kSpan * moment[2] + kEngineArm * (left_thrust - right_thrust)});

  const double forward = specific_force[0] - air.gravity * pitch.sin;
  const double right = specific_force[1] + air.gravity * pitch.cos * roll.sin;
  const double down = specific_force[2] + air.gravity * pitch.cos * roll.cos;
  const double along = forward * alpha.cos + down * alpha.sin,
               across = down * alpha.cos - forward * alpha.sin;
  const Vector velocity = attitude.to_earth(air_velocity(speed, alpha, beta));

  State rate;
  std::copy(spin.begin(), spin.end(), rate.begin() + kP);
  rate[kSpeed] = along * beta.cos + right * beta.sin;
  rate[kAlpha] = q + (across * per_speed - beta.sin * (p * alpha.cos + r * alpha.sin)) * secant(beta.cos);
  rate[kBeta] = (right * beta.cos - along * beta.sin) * per_speed + p * alpha.sin - r * alpha.cos;
  rate[kYaw] = (q * roll.sin + r * roll.cos) * secant(pitch.cos);
  rate[kRoll] = p + rate[kYaw] * pitch.sin;
  rate[kPitch] = q * roll.cos - r * roll.sin;
  rate[kAltitude] = -(velocity[2] + inputs.wind[2]);
  rate[kNorth] = velocity[0] + inputs.wind[0];
  rate[kEast] = velocity[1] + inputs.wind[1];
  rate[kWashout] = (r - x[kWashout]) * (1.0 / kYawDamperWashout);
  rate[kSpool] = 0.5 * (right_engine.spool_rate + left_engine.spool_rate);
  rate[kSpoolSplit] = 0.5 * (right_engine.spool_rate - left_engine.spool_rate);
  return {rate, specific_force};
}

// Keeps alpha within +-180 deg and beta within +-90 deg, naming the same direction of flow.
inline void wrap_flow_angles(State& x) {
  if (std::abs(x[kBeta]) > 0.5 * kPi) {
    x[kBeta] = std::copysign(kPi, x[kBeta]) - x[kBeta];
    x[kAlpha] += kPi;
  }
  if (std::abs(x[kAlpha]) > kPi) x[kAlpha] = std::remainder(x[kAlpha], 2.0 * kPi);
}

// One step of the midpoint rule. The air hardly changes within a step, so it is looked up once.
inline void integrate(const Model& model, State& x, const Inputs& inputs) {
  const Air air = standard_atmosphere(x[kAltitude]);
  State middle = motion(model, x, inputs, air).rate;
  for (int i = 0; i < kStates; ++i) middle[i] = x[i] + 0.5 * kTimeStep * middle[i];
  const State rate = motion(model, middle, inputs, air).rate;
  for (int i = 0; i < kStates; ++i) x[i] += kTimeStep * rate[i];
  x[kSpeed] = std::max(x[kSpeed], kMinimumSpeed);
  wrap_flow_angles(x);
}

}  // namespace citation
