// The extension module citation_sim._core. _core.pyi lists what it exports.
#include <pybind11/stl.h>

#include "fleet.hpp"
#include "replay.hpp"

namespace citation {
namespace {

std::shared_ptr<Model> make_model(const py::handle& values) {
  Coefficients coefficients;
  const Array<double> checked = finite_array(values, "coefficients", {sizeof coefficients / sizeof(double)});
  std::memcpy(&coefficients, checked.data(), sizeof coefficients);
  return std::make_shared<Model>(coefficients);
}

void raise_as_input_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::invalid_argument& error) {
    PyErr_SetString(py::module_::import("citation_sim.errors").attr("InputError").ptr(), error.what());
  }
}

void bind_values(py::module_& module) {
  py::class_<Damage>(module, "Damage").def(py::init<double, double, double, PerEngine>());
  py::class_<Servos>(module, "Servos").def(py::init<double, Vector, double>());
  py::class_<Gust>(module, "Gust").def(py::init<double, double, Vector>());
  py::class_<Wind>(module, "Wind").def(py::init<Vector, double, std::vector<Gust>>());
  py::class_<Inputs>(module, "Inputs")
      .def(py::init([](Vector deflection, Damage damage, double speed_setpoint,
                       std::optional<PerEngine> levers) {
        return Inputs{deflection, damage, speed_setpoint, {}, levers ? Throttles{*levers, 1} : Throttles{}};
      }));
  py::class_<MovingServos>(module, "MovingServos")
      .def(py::init<Servos, Vector>())
      .def("move", &MovingServos::move);
  py::class_<MovingAir>(module, "MovingAir")
      .def(py::init<Wind, std::uint64_t>())
      .def("advance", &MovingAir::advance);
}

void bind_model(py::module_& module) {
  py::class_<Model, std::shared_ptr<Model>>(module, "Model")
      .def(py::init(&make_model))
      .def("replay", &replay)
      .def("throttle_range",
           [](const Model& model, double altitude, double airspeed) {
             const ThrottleRange range = Inlet(standard_atmosphere(altitude), airspeed).throttle_range(model);
             return std::pair(range.idle, range.full);
           })
      .def("rates", [](const Model& model, const State& state, const Inputs& inputs) {
        return to_array(motion(model, state, inputs, standard_atmosphere(state[kAltitude])).rate.data(),
                        kStates);
      });
}

void bind_fleet(py::module_& module) {
  py::class_<Fleet>(module, "Fleet")
      .def(py::init<std::shared_ptr<Model>, py::ssize_t>())
      .def("reset", &Fleet::reset)
      .def("start", &Fleet::start)
      .def("damage", &Fleet::damage)
      .def("hold_airspeed", &Fleet::hold_airspeed)
      .def("first_motion", &Fleet::first_motion)
      .def("step_first", &Fleet::step_first)
      .def("step_all", &Fleet::step_all)
      .def("snapshot", &Fleet::snapshot)
      .def("restore", &Fleet::restore)
      .def("grounded", &Fleet::grounded)
      .def("states", [](const Fleet& f) { return f.table<kOutputs>(std::mem_fn(&Aircraft::state)); })
      .def("surfaces", [](const Fleet& f) { return f.table<3>(std::mem_fn(&Aircraft::surfaces)); })
      .def("velocities", [](const Fleet& f) { return f.table<3>(std::mem_fn(&Aircraft::velocity)); })
      .def("specific_forces",
           [](const Fleet& f) {
             return f.table<3>([&](const Aircraft& a) { return a.specific_force(f.model()); });
           })
      .def("first_grounded", [](const Fleet& f) { return f.first().grounded(); })
      .def("first_time", [](const Fleet& f) { return static_cast<double>(f.first().steps) * kTimeStep; });
}

}  // namespace
}  // namespace citation

PYBIND11_MODULE(_core, module) {
  using namespace citation;
  py::register_local_exception_translator(&raise_as_input_error);
  bind_values(module);
  bind_model(module);
  bind_fleet(module);
  module.attr("TIME_STEP") = kTimeStep;
  module.attr("THROTTLE_PER_SPEED_ERROR") = kThrottlePerSpeedError;
  module.attr("YAW_DAMPER_GAIN") = kYawDamperGain;
  module.attr("YAW_DAMPER_WASHOUT") = kYawDamperWashout;
  module.attr("ENGINE_ARM") = kEngineArm;
  module.attr("SNAPSHOT_VERSION") = kSnapshotVersion;
  module.attr("SURFACE_MIN") = py::tuple(py::cast(kSurfaceMin));
  module.attr("SURFACE_MAX") = py::tuple(py::cast(kSurfaceMax));
  module.attr("COEFFICIENT_NAMES") = py::tuple(py::cast(coefficient_names()));
}
