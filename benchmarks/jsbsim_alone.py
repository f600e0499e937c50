"""JSBSim's global5000 with nothing of ours. `python -m benchmarks.jsbsim_alone STEPS` flies that many."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

COMMAND = (-0.03, 0.001, 0.001)

_STEPS_ALOFT = 2000  # With nobody at the controls, it is put back after this many.
_INPUTS = ("fcs/elevator-cmd-norm", "fcs/aileron-cmd-norm", "fcs/rudder-cmd-norm")
_OUTPUTS = (
    *(f"velocities/{rate}-rad_sec" for rate in "pqr"),
    "velocities/vt-fps",
    *(f"aero/{angle}-rad" for angle in ("alpha", "beta")),
    *(f"attitude/{angle}-rad" for angle in ("phi", "theta", "psi")),
    *(f"position/{name}" for name in ("h-sl-meters", "lat-gc-rad", "long-gc-rad")),
)


@contextmanager
def global5000() -> Iterator[tuple[Callable[[], object], Callable[[], list[float]]]]:
    """Its reset, and a step of 0.01 s that sets three surfaces and reads twelve states."""
    import jsbsim

    jsbsim.set_logger(jsbsim.FGLogger())  # which discards the complaints about the disabled output file
    with tempfile.TemporaryDirectory() as scratch:
        fdm = jsbsim.FGFDMExec(None)
        fdm.set_debug_level(0)
        fdm.set_output_path(scratch)
        fdm.load_model("global5000")
        fdm.disable_output()
        fdm.set_dt(0.01)
        for name, value in {"ic/h-sl-ft": 15_000, "ic/vc-kts": 250, "propulsion/set-running": -1}.items():
            fdm[name] = value
        node = fdm.get_property_manager().get_node
        setters = [node(name).set_double_value for name in _INPUTS]
        getters = [node(name).get_double_value for name in _OUTPUTS]

        def step() -> list[float]:
            for setter, value in zip(setters, COMMAND, strict=True):
                setter(value)
            fdm.run()
            return [getter() for getter in getters]

        yield fdm.run_ic, step


if __name__ == "__main__":
    with global5000() as (reset, step):
        for count in range(int(sys.argv[1])):
            if not count % _STEPS_ALOFT:
                reset()
            step()
