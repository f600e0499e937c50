// Any number of aircraft of one model, as Python sees them. `Citation` is a fleet of one.
// Commands are checked here, on the hot path; the Python classes check everything else.
#pragma once

#include <memory>
#include <optional>

#include "aircraft.hpp"
#include "arrays.hpp"
#include "snapshot.hpp"

namespace citation {

class Fleet {
 public:
  Fleet(std::shared_ptr<Model> model, py::ssize_t count) : model_(std::move(model)), aircraft_(count) {}

  // Resets the chosen aircraft. Each condition that is given replaces theirs; arrays have one entry
  // for every aircraft of the fleet.
  void reset(const Array<py::ssize_t>& chosen, const std::optional<Array<double>>& altitude,
             const std::optional<Array<double>>& airspeed, const std::optional<Array<std::uint64_t>>& seed,
             const Servos* servos, const Wind* wind) {
    refuse_while_stepping();
    for (py::ssize_t k = 0; k < chosen.size(); ++k) {
      const py::ssize_t i = chosen.data()[k];
      Conditions& conditions = aircraft_.at(i).conditions;
      if (altitude) conditions.altitude = altitude->at(i);
      if (airspeed) conditions.airspeed = airspeed->at(i);
      if (seed) conditions.seed = seed->at(i);
      if (servos) conditions.servos = *servos;
      if (wind) conditions.wind = *wind;
      aircraft_[i].reset(*model_);
    }
  }

  void start(py::ssize_t index, const State& state, const Inputs& held) {
    refuse_while_stepping();
    aircraft_.at(index).start(state, held);
  }

  void damage(const std::optional<Array<double>>& cg_shift, const std::optional<Array<double>>& tail_loss,
              const std::optional<Array<double>>& icing, const std::optional<Array<double>>& left_engine,
              const std::optional<Array<double>>& right_engine) {
    refuse_while_stepping();
    for (py::ssize_t i = 0; i < size(); ++i) {
      Damage& damage = aircraft_[i].ordered_damage;
      if (cg_shift) damage.cg_shift = cg_shift->at(i);
      if (tail_loss) damage.tail_loss = tail_loss->at(i);
      if (icing) damage.icing = icing->at(i);
      if (left_engine) damage.engine_loss[0] = left_engine->at(i);
      if (right_engine) damage.engine_loss[1] = right_engine->at(i);
    }
  }

  void hold_airspeed(const Array<double>& airspeed) {
    refuse_while_stepping();
    for (py::ssize_t i = 0; i < size(); ++i) aircraft_[i].inputs.speed_setpoint = airspeed.at(i);
  }

  Array<double> step_first(const py::handle& command, const py::handle& throttle) {
    Aircraft& aircraft = aircraft_.front();
    const Throttles throttles =
        throttle.is_none() ? Throttles{} : manual(read<2>(throttle, "throttle").data());
    aircraft.step(*model_, read<3>(command, "command").data(), throttles);
    return to_array(aircraft.state.data(), kOutputs);
  }

  // The deflections, the specific force and the velocity over the ground.
  Array<double> first_motion() const {
    const Aircraft& aircraft = first();
    const std::array<Vector, 3> parts = {aircraft.surfaces(), aircraft.specific_force(*model_),
                                         aircraft.velocity()};
    std::array<double, 9> values;
    double* next = values.data();
    for (const Vector& part : parts) next = std::copy(part.begin(), part.end(), next);
    return to_array(values.data(), values.size());
  }

  Array<double> step_all(const py::handle& commands, int repeat, const py::handle& throttle) {
    const Array<double> checked = finite_array(commands, "commands", {size(), 3});
    std::optional<Array<double>> levers;
    if (!throttle.is_none()) levers = finite_array(throttle, "throttle", {size(), 2});
    const double* lever = levers ? levers->data() : nullptr;
    Array<double> states({size(), py::ssize_t{kOutputs}});
    const double* command = checked.data();
    double* row = states.mutable_data();
    refuse_while_stepping();
    stepping_ = true;
    {
      py::gil_scoped_release release;
      for (Aircraft& aircraft : aircraft_) {
        const Throttles throttles = lever ? manual(lever) : Throttles{};
        for (int k = 0; k < repeat; ++k) aircraft.step(*model_, command, throttles);
        row = std::copy_n(aircraft.state.begin(), kOutputs, row);
        command += 3;
        if (lever) lever += 2;
      }
    }
    stepping_ = false;
    return states;
  }

  // One row for each aircraft, filled from what `read` returns for it.
  template <int Columns, typename Read>
  Array<double> table(Read read) const {
    refuse_while_stepping();
    Array<double> result({size(), py::ssize_t{Columns}});
    double* row = result.mutable_data();
    for (const Aircraft& aircraft : aircraft_) row = std::copy_n(read(aircraft).begin(), Columns, row);
    return result;
  }

  Array<bool> grounded() const {
    refuse_while_stepping();
    Array<bool> result(size());
    std::transform(aircraft_.begin(), aircraft_.end(), result.mutable_data(),
                   std::mem_fn(&Aircraft::grounded));
    return result;
  }

  py::bytes snapshot() const {
    refuse_while_stepping();
    return save(aircraft_);
  }

  void restore(std::string_view bytes, int version) {
    refuse_while_stepping();
    aircraft_ = load(bytes, aircraft_.size(), version);
  }

  const Model& model() const { return *model_; }
  const Aircraft& first() const { return aircraft_.front(); }

 private:
  py::ssize_t size() const { return static_cast<py::ssize_t>(aircraft_.size()); }

  // `stepping_` is read and written only under the GIL.
  void refuse_while_stepping() const {
    if (stepping_)
      throw std::invalid_argument("another thread is stepping this batch; give each thread its own");
  }

  // Like a surface, a lever stops at the end of its travel.
  static Throttles manual(const double* levers) {
    return {{std::clamp(levers[0], 0.0, 1.0), std::clamp(levers[1], 0.0, 1.0)}, 1};
  }

  // Floats in a list, a tuple or a plain array are read directly: converting them costs more than the step.
  template <int Count>
  static std::array<double, Count> read(const py::handle& given, const char* name) {
    std::array<double, Count> values;
    values.fill(std::nan(""));
    PyObject* object = given.ptr();
    if ((PyList_CheckExact(object) || PyTuple_CheckExact(object)) &&
        PySequence_Fast_GET_SIZE(object) == Count) {
      PyObject** items = PySequence_Fast_ITEMS(object);
      for (int i = 0; i < Count && PyFloat_Check(items[i]); ++i) values[i] = PyFloat_AS_DOUBLE(items[i]);
    } else if (Array<double>::check_(given)) {
      const auto array = py::reinterpret_borrow<Array<double>>(given);
      if (array.ndim() == 1 && array.size() == Count) std::copy_n(array.data(), Count, values.begin());
    }
    if (!std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); })) {
      std::copy_n(finite_array(given, name, {Count}).data(), Count, values.begin());
    }
    return values;
  }

  std::shared_ptr<const Model> model_;
  std::vector<Aircraft> aircraft_;
  bool stepping_ = false;
};

}  // namespace citation
