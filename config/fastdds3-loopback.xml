<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS 3 (Kilted) on 127.0.0.1 alone. It needs ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>loopback</transport_id>
        <type>UDPv4</type>
        <!-- Linux's default overflows while a node waits for a processor. It grants up to net.core.rmem_max. -->
        <receiveBufferSize>4194304</receiveBufferSize>
        <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
        <!-- A ROS domain has ports for 120 participants on a machine. -->
        <maxInitialPeersRange>120</maxInitialPeersRange>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="flight_rl_loopback" is_default_profile="true">
      <rtps>
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports><transport_id>loopback</transport_id></userTransports>
        <builtin>
          <!-- Naming a unicast locator turns multicast off. -->
          <metatrafficUnicastLocatorList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </metatrafficUnicastLocatorList>
          <initialPeersList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </initialPeersList>
          <!-- A tool that looks by multicast finds the flight only by these announcements. -->
          <discovery_config>
            <leaseAnnouncement><sec>0</sec><nanosec>400000000</nanosec></leaseAnnouncement>
          </discovery_config>
          <mutation_tries>120</mutation_tries>
        </builtin>
      </rtps>
    </participant>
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
