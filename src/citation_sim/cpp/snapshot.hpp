// Everything that an aircraft remembers, as bytes and back.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "aircraft.hpp"

namespace citation {

inline constexpr int kSnapshotVersion = 2;

// Hands each field to `archive`, so that saving and loading cannot disagree on the layout. Version 1
// lacks what tells one engine from the other.
template <typename Archive, typename Plane>
void visit_fields(Archive& archive, Plane& aircraft, int version) {
  auto& conditions = aircraft.conditions;
  auto& inputs = aircraft.inputs;
  const auto airframe = [&](auto& damage) { archive(damage.cg_shift, damage.tail_loss, damage.icing); };
  for (int i = 0; i < kSpoolSplit; ++i) archive(aircraft.state[i]);
  archive(inputs.deflection);
  airframe(inputs.damage);
  archive(inputs.speed_setpoint, inputs.wind, aircraft.next_command);
  airframe(aircraft.next_damage);
  airframe(aircraft.ordered_damage);
  archive(aircraft.steps, aircraft.turbulence, aircraft.delay_line, conditions.altitude, conditions.airspeed,
          conditions.seed, conditions.servos, conditions.wind.steady, conditions.wind.turbulence,
          conditions.wind.gusts);
  if (version == 1) return;
  archive(aircraft.state[kSpoolSplit], inputs.throttles, aircraft.next_throttles, inputs.damage.engine_loss,
          aircraft.next_damage.engine_loss, aircraft.ordered_damage.engine_loss);
}

struct Saver {
  std::string bytes;

  template <typename... Fields>
  void operator()(const Fields&... fields) {
    (put(fields), ...);
  }

  template <typename Field>
  void put(const Field& field) {
    static_assert(std::is_trivially_copyable_v<Field>);
    bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
  }

  template <typename Item>
  void put(const std::vector<Item>& items) {
    put(static_cast<std::uint64_t>(items.size()));
    for (const Item& item : items) put(item);
  }
};

struct Loader {
  std::string_view bytes;

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (take(fields), ...);
  }

  template <typename Field>
  void take(Field& field) {
    if (bytes.size() < sizeof field) throw std::invalid_argument("the snapshot is cut short");
    std::memcpy(&field, bytes.data(), sizeof field);
    bytes.remove_prefix(sizeof field);
  }

  template <typename Item>
  void take(std::vector<Item>& items) {
    std::uint64_t count;
    take(count);
    if (count > bytes.size() / sizeof(Item)) throw std::invalid_argument("the snapshot is cut short");
    items.resize(count);
    for (Item& item : items) take(item);
  }
};

inline std::string save(const std::vector<Aircraft>& fleet) {
  Saver saver;
  for (const Aircraft& aircraft : fleet) visit_fields(saver, aircraft, kSnapshotVersion);
  return std::move(saver.bytes);
}

inline std::vector<Aircraft> load(std::string_view bytes, std::size_t count, int version) {
  Loader loader{bytes};
  std::vector<Aircraft> fleet(count);
  for (Aircraft& aircraft : fleet) {
    visit_fields(loader, aircraft, version);
    if (aircraft.delay_line.size() != aircraft.conditions.servos.memory()) {
      throw std::invalid_argument("the snapshot's delay line does not match its servos");
    }
  }
  if (!loader.bytes.empty()) throw std::invalid_argument("the snapshot is longer than its aircraft need");
  return fleet;
}

}  // namespace citation
