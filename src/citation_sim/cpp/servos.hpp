// Optional surface servos: transport delay, then a first-order lag with a rate limit.
#pragma once

#include <limits>
#include <vector>

#include "maths.hpp"

namespace citation {

struct Servos {
  static constexpr double kUnlimited = std::numeric_limits<double>::infinity();

  double lag = 0.0;                                          // s
  Vector rate_limit = {kUnlimited, kUnlimited, kUnlimited};  // rad/s
  double delay = 0.0;                                        // s

  bool ideal() const {
    return lag == 0.0 && delay == 0.0 &&
           std::min({rate_limit[0], rate_limit[1], rate_limit[2]}) == kUnlimited;
  }

  // How many commands the delay line holds.
  std::size_t memory() const { return delay > 0.0 ? static_cast<std::size_t>(delay / kTimeStep) + 2 : 0; }

  // Moves `deflection` one step towards `command`. `line` holds past commands, newest first.
  void move(Vector& deflection, Vector command, std::vector<Vector>& line) const {
    if (!line.empty()) command = delayed(command, line);
    const double share = lag > 0.0 ? -std::expm1(-kTimeStep / lag) : 1.0;
    for (int i = 0; i < 3; ++i) {
      const double reach = rate_limit[i] * kTimeStep;
      deflection[i] += std::clamp(share * (command[i] - deflection[i]), -reach, reach);
    }
  }

 private:
  // A delay between whole steps interpolates between the two commands around it.
  Vector delayed(const Vector& command, std::vector<Vector>& line) const {
    std::copy_backward(line.begin(), line.end() - 1, line.end());
    line.front() = command;
    const Vector &newer = line[line.size() - 2], &older = line.back();
    const double share = delay / kTimeStep - static_cast<double>(line.size() - 2);
    Vector result;
    for (int i = 0; i < 3; ++i) result[i] = newer[i] + share * (older[i] - newer[i]);
    return result;
  }
};

// Servos at work in an aircraft other than the Citation.
struct MovingServos {
  Servos servos;
  Vector deflection;
  std::vector<Vector> line;

  MovingServos(const Servos& settings, const Vector& held)
      : servos(settings), deflection(held), line(settings.memory(), held) {}

  Vector move(const Vector& command) {
    servos.move(deflection, command, line);
    return deflection;
  }
};

}  // namespace citation
