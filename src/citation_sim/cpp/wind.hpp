// Motion of the air: steady wind, 1-cosine gusts and Dryden turbulence.
#pragma once

#include <cstdint>
#include <vector>

#include "maths.hpp"

namespace citation {

struct Gust {
  double start, duration;  // s
  Vector velocity;         // peak, north east down, m/s
};

struct Wind {
  Vector steady{};          // north east down, m/s
  double turbulence = 0.0;  // standard deviation of each component, m/s
  std::vector<Gust> gusts;

  bool varies() const { return turbulence > 0.0 || !gusts.empty(); }

  // Steady wind plus gusts, north east down.
  Vector at(double time) const {
    Vector total = steady;
    for (const Gust& gust : gusts) {
      const double phase = (time - gust.start) / gust.duration;
      if (phase <= 0.0 || phase >= 1.0) continue;
      const double share = 0.5 - 0.5 * std::cos(2.0 * kPi * phase);
      for (int i = 0; i < 3; ++i) total[i] += share * gust.velocity[i];
    }
    return total;
  }
};

// Dryden turbulence of unit variance along, across and below the heading. It starts from calm.
// With T = L / V, white noise passes through 1 / (1 + T s) along the heading and through
// (1 + sqrt(3) T s) / (1 + T s)^2 on the other two axes.
struct Turbulence {
  static constexpr double kScaleLength = 533.4;  // m: 1,750 ft, for flight above 2,000 ft

  std::uint64_t random = 0;
  Vector first_lag{};
  std::array<double, 2> second_lag{};

  void seed(std::uint64_t value) { *this = {scramble(value), {}, {}}; }

  Vector advance(double airspeed) {
    const double distance = airspeed * kTimeStep / kScaleLength;
    const double share = distance / (1.0 + 0.5 * distance), drive = std::sqrt(share * (2.0 - share));
    const Vector noise = normal_noise();
    for (int i = 0; i < 3; ++i) first_lag[i] += drive * noise[i] - share * first_lag[i];
    Vector velocity = first_lag;
    for (int i = 0; i < 2; ++i) {
      second_lag[i] += share * (first_lag[i + 1] - second_lag[i]);
      velocity[i + 1] = std::sqrt(1.5) * first_lag[i + 1] + (std::sqrt(0.5) - std::sqrt(1.5)) * second_lag[i];
    }
    return velocity;
  }

 private:
  // SplitMix64: its whole state is one word, and it gives the same numbers on every platform.
  static std::uint64_t scramble(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
  }

  // Each is a sum of four 16-bit uniforms, scaled to unit variance. The filters add hundreds of
  // them, so their output is Gaussian.
  Vector normal_noise() {
    Vector noise;
    for (double& value : noise) {
      const std::uint64_t bits = scramble(random += 0x9e3779b97f4a7c15ULL);
      const auto sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
      value = (static_cast<double>(static_cast<int>(sum)) - 2.0 * 65535.0) * (std::sqrt(3.0) / 65536.0);
    }
    return noise;
  }
};

// The velocity of the air after `steps` steps, north east down. Each call advances the turbulence.
inline Vector blow(const Wind& wind, Turbulence& turbulence, std::int64_t steps, double airspeed,
                   const Angle& heading) {
  Vector total = wind.at(static_cast<double>(steps) * kTimeStep);
  if (wind.turbulence > 0.0) {
    const Vector eddy = Attitude{{0.0, 1.0}, {0.0, 1.0}, heading}.to_earth(turbulence.advance(airspeed));
    for (int i = 0; i < 3; ++i) total[i] += wind.turbulence * eddy[i];
  }
  return total;
}

// The air that an aircraft other than the Citation meets.
struct MovingAir {
  Wind wind;
  Turbulence turbulence;
  std::int64_t steps = 0;

  MovingAir(Wind settings, std::uint64_t seed) : wind(std::move(settings)) { turbulence.seed(seed); }

  Vector advance(double airspeed, double heading) {
    return blow(wind, turbulence, ++steps, airspeed, resolve(heading));
  }
};

}  // namespace citation
