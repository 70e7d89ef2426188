// Moves, selections, packing, and conversions between address spaces.
#include <algorithm>

#include "instructions/floats.hpp"

namespace clutch::sim {
namespace {

void copy_predicate(Warp& warp, const Instruction& instruction, Mask lanes) {
  warp.set_predicate(instruction.rows[0], warp.predicate(instruction.rows[1]), lanes);
}

template <class T>
void unpack(Warp& warp, const Instruction& instruction, Mask lanes) {
  const size_t count = instruction.rows[1].size / sizeof(T);
  const T* from = warp.values<T>(instruction.rows[1]) + instruction.immediate;
  T* to = warp.values<T>(instruction.rows[0]);
  for_each_lane(lanes, [&](unsigned lane) { to[lane] = from[lane * count]; });
}

template <class T>
void pack(Warp& warp, const Instruction& instruction, Mask lanes) {
  const size_t count = instruction.rows[0].size / sizeof(T);
  for (size_t i = 0; i < count; ++i) {
    const T* from = warp.values<T>(instruction.rows[i + 1]);
    T* to = warp.values<T>(instruction.rows[0]) + i;
    for_each_lane(lanes, [&](unsigned lane) { to[lane * count] = from[lane]; });
  }
}

void emit_unpack(Decoder& d, Row to, Row packed, uint32_t index) {
  d.emit(by_any_integer({Kind::bits, to.size}, []<class T>() { return unpack<std::make_unsigned_t<T>>; }), {to, packed})
      .immediate = index;
}

void decode_move(Decoder& d) {
  const Type type = d.take_type();
  const size_t parts = std::max(d.elements(0).size(), d.elements(1).size());
  if (parts == 1) {
    const Row from = d.source(d.elements(1)[0], type);
    return deliver(d, d.destination(d.elements(0)[0], type), from);
  }
  d.require(type.kind == Kind::bits && (parts == 2 || parts == 4) && type.size >= parts);
  const Type part{Kind::bits, static_cast<uint32_t>(type.size / parts)};
  if (d.elements(0).size() == parts) {
    const Row packed = d.source(1, type);
    for (uint32_t i = 0; i < parts; ++i) emit_unpack(d, d.destination(d.elements(0)[i], part), packed, i);
    return;
  }
  std::array<Row, 4> rows;
  for (size_t i = 0; i < parts; ++i) rows[i] = d.source(d.elements(1)[i], part);
  emit_pack(d, d.destination(0, type), std::span(rows).first(parts));
}

void emit_selection(Decoder& d, Type type, Row condition) {
  d.emit(by_size(type.size, OPERATION((T a, T b, bool first) { return first ? a : b; })),
         {d.destination(0, type), d.source(1, type), d.source(2, type), condition});
}

void decode_select_by_sign(Decoder& d) {
  const Type type = d.take_type();
  const Type tested = d.take_type();
  d.require(tested.size == 4);
  Row value = d.source(3, tested);
  if (d.take("ftz")) value = flushed(d, value);
  const Handler test =
      tested == f32 ? lanewise<[](float c) { return c >= 0; }> : lanewise<[](int32_t c) { return c >= 0; }>;
  emit_selection(d, type, d.compute(test, 0, {value}));
}

// Global and constant addresses are their own generic addresses.
uint64_t take_window(Decoder& d) {
  constexpr uint64_t windows[] = {0, 0, shared_window, shared_window, local_window, parameter_window};
  return windows[d.take_one({"global", "const", "shared", "shared::cta", "local", "param"})];
}

void decode_address_conversion(Decoder& d) {
  const uint64_t window = take_window(d);
  d.require(d.take("u64"));
  const Row from = d.source(1, b64);
  if (window == 0) {
    d.take("to");
    return deliver(d, d.destination(0, b64), from);
  }
  // An address from elsewhere, such as null, has no defined result. The worst is that of a real variable.
  constexpr auto into_window = [](uint64_t address, uint64_t start, uint64_t first_variable) {
    return address - start + INT32_MAX <= UINT32_MAX ? address - start : first_variable;
  };
  d.emit(d.take("to") ? lanewise<into_window> : add_handler(8),
         {d.destination(0, b64), from, d.constant(window, 8),
          d.constant(window == shared_window ? first_shared_address : first_local_address, 8)});
}

void decode_space_test(Decoder& d) {
  constexpr auto is_constant = [](uint64_t address) {
    const std::shared_ptr<Region> region = region_at(address);
    return region != nullptr && region->kind == RegionKind::constant;
  };
  constexpr auto is_in = [](uint64_t address, uint64_t window) { return (address ^ window) >> window_shift == 0; };
  if (d.take("const")) {
    d.emit(lanewise<is_constant>, {d.destination(0, pred), d.source(1, b64)});
  } else {
    d.emit(lanewise<is_in>, {d.destination(0, pred), d.source(1, b64), d.constant(take_window(d), 8)});
  }
}

constexpr Opcode opcodes[] = {
    {"mov", decode_move},
    {"selp", [](Decoder& d) { emit_selection(d, d.take_type(), d.source(3, pred)); }},
    {"slct", decode_select_by_sign},
    {"cvt", decode_conversion},
    {"cvta", decode_address_conversion},
    {"isspacep", decode_space_test},
};

}  // namespace

std::span<const Opcode> move_opcodes() { return opcodes; }

Handler copy_handler(uint32_t size) {
  if (size == 16) return lanewise<[](unsigned __int128 a) { return a; }>;
  return size == 0 ? copy_predicate : resize_handler(size, size, false);
}

Row element_of(Decoder& d, Row packed, uint32_t size, uint32_t index) {
  const Row element = d.temporary(size);
  emit_unpack(d, element, packed, index);
  return element;
}

void emit_pack(Decoder& d, Row to, std::span<const Row> elements) {
  const Handler run =
      by_any_integer({Kind::bits, elements[0].size}, []<class T>() { return pack<std::make_unsigned_t<T>>; });
  std::copy(elements.begin(), elements.end(), d.emit(run, {to}).rows.begin() + 1);
}

}  // namespace clutch::sim
