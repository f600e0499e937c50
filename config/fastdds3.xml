<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS 3 (Kilted), for a flight that other machines may reach. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <!-- A lost message is resent after the next heartbeat. The default 3 s would look like a frozen node. -->
    <data_writer profile_name="flight_rl" is_default_profile="true">
      <times><heartbeat_period><sec>0</sec><nanosec>200000000</nanosec></heartbeat_period></times>
      <topic><resourceLimitsQos><allocated_samples>1</allocated_samples></resourceLimitsQos></topic>
    </data_writer>
    <!-- Histories grow as needed. By default each of a flight's endpoints sets 100 samples aside. -->
    <data_reader profile_name="flight_rl" is_default_profile="true">
      <topic><resourceLimitsQos><allocated_samples>1</allocated_samples></resourceLimitsQos></topic>
    </data_reader>
  </profiles>
  <!-- Its log goes to stdout by default, where it would spoil a JSON result. -->
  <log>
    <use_default>FALSE</use_default>
    <consumer>
      <class>StdoutErrConsumer</class>
      <property><name>stderr_threshold</name><value>Log::Kind::Info</value></property>
    </consumer>
  </log>
</dds>
