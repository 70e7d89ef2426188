// cvt, between every two types.
#include <algorithm>
#include <cmath>
#include <limits>

#include "instructions/floats.hpp"

namespace clutch::sim {
namespace {

// Rounds in the current mode to a format with this many bits of fraction, in 16 bits.
template <int fraction_bits>
uint16_t narrow(double value) {
  constexpr int bias = (1 << (14 - fraction_bits)) - 1;
  constexpr uint16_t infinity = (2 * bias + 1) << fraction_bits;
  if (std::isnan(value)) return 0x7FFF;
  const uint16_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7FF) - 1023, 1 - bias);
  if (exponent > bias) {
    // Whether this mode rounds away from zero, for this sign, decides between infinity and the largest number.
    return sign | (std::rint(std::copysign(0.75, value)) != 0 ? infinity : infinity - 1);
  }
  const auto scale = std::bit_cast<double>(static_cast<uint64_t>(1023 + fraction_bits - exponent) << 52);
  const auto steps = static_cast<int>(std::abs(std::rint(value * scale)));
  return sign | (((exponent + bias - 1) << fraction_bits) + steps);
}

// The compiler's own conversion from 64 unsigned bits is right only when rounding to nearest.
template <class T>
T from_unsigned(uint64_t value) {
  if (static_cast<int64_t>(value) >= 0) return static_cast<T>(static_cast<int64_t>(value));
  volatile auto halved = static_cast<int64_t>(value >> 1 | (value & 1));
  return 2 * static_cast<T>(halved);
}

template <class To, class From>
To to_integer(From whole) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(whole)) return sizeof(From) == 8 || sizeof(To) == 8 ? To(uint64_t{1} << (8 * sizeof(To) - 1)) : 0;
  if (whole <= static_cast<From>(Limits::min())) return Limits::min();
  return whole >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(whole);
}

Row rounded_to_whole(Decoder& d, Row row, unsigned mode) {
  const Handler modes[] = {by_float(row.size, OPERATION((T a) { return canonical(std::rint(a)); })),
                           by_float(row.size, OPERATION((T a) { return canonical(std::floor(a)); })),
                           by_float(row.size, OPERATION((T a) { return canonical(std::ceil(a)); })),
                           by_float(row.size, OPERATION((T a) { return canonical(std::trunc(a)); }))};
  return d.compute(modes[mode], row.size, {row});
}

Row as_float(Decoder& d, Row row) {
  return d.compute(lanewise<[](double a) { return canonical<float>(a); }>, 4, {row});
}

Row as_double(Decoder& d, Row row) {
  return row.size == 8 ? row : d.compute(lanewise<[](float a) -> double { return a; }>, 8, {row});
}

Row between_integers(Decoder& d, Row row, Type to, Type from) {
  if (d.take("sat")) {
    const uint64_t most = ~uint64_t{0} >> (64 - 8 * to.size + to.is_signed());
    row = d.resized(row, 8, from.is_signed());
    row = from.is_signed()
              ? d.compute(lanewise<[](int64_t a, int64_t low, int64_t high) { return std::clamp(a, low, high); }>, 8,
                          {row, d.constant(to.is_signed() ? ~most : 0, 8),
                           d.constant(std::min<uint64_t>(most, INT64_MAX), 8)})
              : d.compute(lanewise<[](uint64_t a, uint64_t high) { return std::min(a, high); }>, 8,
                          {row, d.constant(most, 8)});
  }
  return d.resized(row, to.size, from.is_signed());
}

Row integer_to_float(Decoder& d, Row row, Type to, Type from) {
  const std::optional<Rounding> rounding = take_rounding(d);
  d.require(rounding.has_value());
  d.take("ftz");
  const uint32_t size = to == f32 ? 4 : 8;
  Handler convert = by_float(size, OPERATION((uint64_t a) { return from_unsigned<T>(a); }));
  if (from.size < 4 || (from.size == 4 && from.is_signed())) {
    row = d.resized(row, 4, from.is_signed());
    convert = by_float(size, OPERATION((int32_t a) { return static_cast<T>(a); }));
  } else if (from.size == 4 || from.is_signed()) {
    row = d.resized(row, 8);
    convert = by_float(size, OPERATION((int64_t a) { return static_cast<T>(a); }));
  }
  row = d.compute(convert, size, {row});
  round_last(d, rounding);
  if (d.take("sat")) row = saturated_to_unit(d, row);
  return to.is_half() ? double_to_half(d, row, to.kind, rounding) : row;
}

Row float_to_integer(Decoder& d, Row row, Type to, Type from) {
  d.take("sat");
  if (from == f32 && d.take("ftz")) row = flushed(d, row);
  if (from.is_half()) row = as_float(d, half_to_double(d, row, from.kind));
  row = rounded_to_whole(d, row, d.take_one({"rni", "rmi", "rpi", "rzi"}));
  const Handler convert = row.size == 4 ? by_any_integer(to, []<class T>() { return lanewise<to_integer<T, float>>; })
                                        : by_any_integer(to, []<class T>() { return lanewise<to_integer<T, double>>; });
  return d.compute(convert, to.size, {row});
}

// For a pair, the operands are the upper element and then the lower.
void between_floats(Decoder& d, Type to, Type from) {
  const std::optional<unsigned> whole = to == from ? d.take_any({"rni", "rmi", "rpi", "rzi"}) : std::nullopt;
  const std::optional<Rounding> rounding = take_rounding(d);
  const bool narrows = to.pair || to.size < from.size;
  d.require(!from.pair && (to.kind != from.kind ? rounding || !narrows : rounding.has_value() == narrows));
  const bool flushes = (to == f32 || from == f32) && d.take("ftz");
  const bool saturates = d.take("sat");
  const bool rectifies = d.take("relu");
  if (to.pair || rectifies) d.require_target(80, 70);
  std::array<Row, 2> results;
  for (uint32_t element = 0; element <= uint32_t{to.pair}; ++element) {
    Row row = d.source(d.operand(to.pair ? 2 - element : 1), from, Fit::wider);
    if (flushes && from == f32) row = flushed(d, row);
    if (from.is_half()) row = half_to_double(d, row, from.kind);
    if (whole) row = rounded_to_whole(d, row, *whole);
    if (saturates) row = saturated_to_unit(d, row);
    if (to != f32) row = as_double(d, row);
    if (rectifies) row = d.compute(lanewise<[](double a) { return a < 0 ? 0 : a; }>, 8, {row});
    if (to.is_half()) row = double_to_half(d, row, to.kind, rounding);
    if (to == f32 && row.size == 8) {
      row = as_float(d, row);
      round_last(d, rounding);
    }
    results[element] = flushes && to == f32 ? flushed(d, row) : row;
  }
  if (to.pair) return emit_pack(d, d.destination(0, to), results);
  deliver(d, d.destination(d.operand(0), to, Fit::wider), results[0]);
}

}  // namespace

Handler resize_handler(uint32_t to_size, uint32_t from_size, bool is_signed) {
  const Type from{is_signed && to_size > from_size ? Kind::signed_integer : Kind::bits, from_size};
  return by_any_integer(from, [&]<class From>() {
    return by_any_integer({Kind::bits, to_size}, []<class To>() -> Handler {
      if constexpr (std::is_unsigned_v<To> && (sizeof(To) > sizeof(From) || std::is_unsigned_v<From>)) {
        return lanewise<[](From a) { return static_cast<To>(a); }>;
      }
      return nullptr;
    });
  });
}

Row half_to_double(Decoder& d, Row row, Kind format) {
  constexpr auto from_f16 = [](uint16_t a) -> double { return static_cast<float>(std::bit_cast<_Float16>(a)); };
  constexpr auto from_bf16 = [](uint16_t a) -> double { return std::bit_cast<float>(uint32_t{a} << 16); };
  return d.compute(format == Kind::bfloat ? lanewise<from_bf16> : lanewise<from_f16>, 8, {row});
}

Row double_to_half(Decoder& d, Row row, Kind format, std::optional<Rounding> rounding) {
  row = d.compute(format == Kind::bfloat ? lanewise<narrow<7>> : lanewise<narrow<10>>, 2, {row});
  round_last(d, rounding);
  return row;
}

void decode_conversion(Decoder& d) {
  const Type to = d.take_type();
  const Type from = d.take_type();
  d.require(to.kind != Kind::bits && from.kind != Kind::bits && to != pred && from != pred);
  if (to.is_float() && from.is_float()) return between_floats(d, to, from);
  d.require(!to.pair && !from.pair);
  const auto convert = to.is_float() ? integer_to_float : from.is_float() ? float_to_integer : between_integers;
  const Row result = convert(d, d.source(d.operand(1), from, Fit::wider), to, from);
  deliver(d, d.destination(d.operand(0), to, Fit::wider), result);
}

}  // namespace clutch::sim
