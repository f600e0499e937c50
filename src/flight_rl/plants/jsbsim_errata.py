"""Corrections to five of JSBSim's own aeroplanes, whose engines give no useful thrust as they are shipped.

Each replaces a piece of text in a file of that name, so it reaches a user's copy, and spares a mended file.
"""

from pathlib import Path

_MANIFOLD_PRESSURE_GAUGE = b"""<system name="gauge"><channel name="gauge"><pure_gain name="gauge">
  <input>propulsion/engine/map-inhg</input> <gain>1</gain> <output>/engines/engine/mp-inhg</output>
</pure_gain></channel></system>"""
_SUPERCHARGER = b"""<numboostspeeds>1</numboostspeeds> <ratedboost1 unit="INHG">18</ratedboost1>
  <ratedpower1>1200</ratedpower1> <ratedrpm1>2500</ratedrpm1> <ratedaltitude1>5000</ratedaltitude1>"""

_ERRATA = {
    # The B-17's engine states 48 inHg and 1,200 hp, but has no supercharger to reach them.
    "R-1820-97.xml": (b"</piston_engine>", _SUPERCHARGER + b"</piston_engine>"),
    # The T56 is a table of thrust, which a propeller takes for power.
    "C130.xml": (b'<thruster file="t56_prop">', b'<thruster file="direct">'),
    # The Mustang's boost control reads a gauge that only FlightGear drives.
    "p51d.xml": (
        b'<system file="autothrottle"/>',
        _MANIFOLD_PRESSURE_GAUGE + b'<system file="autothrottle"/>',
    ),
    # The Fokker 50's torque limiter stops at 150 of 2,500 hp. This is the torque of all of them.
    "PW125BX.xml": (b"> 640 ", b"> 11000 "),
    # The L410's propeller measures 99 inches, and a length without a unit is in feet.
    "vrtule2.xml": (b"<diameter>   99 ", b'<diameter unit="IN"> 99 '),
}
CORRECTED_FILES = tuple(_ERRATA)


def corrected(file: Path) -> bytes:
    """The file's text, with its correction if it has one."""
    return file.read_bytes().replace(*_ERRATA.get(file.name, (b"", b"")))
