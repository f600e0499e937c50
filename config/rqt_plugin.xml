<library path=".">
  <class name="FlightPlot" type="flight_rl.ros.viewing.rqt_plugin.FlightPlot" base_class_type="rqt_gui_py::Plugin">
    <description>Tracking and surfaces of a flight_rl flight.</description>
    <qtgui>
      <group><label>Visualization</label></group>
      <label>Flight</label>
      <statustip>Tracking and surfaces over the last 40 s of simulated time.</statustip>
    </qtgui>
  </class>
</library>
