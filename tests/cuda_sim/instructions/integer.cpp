// Integer arithmetic, logic and bit manipulation.
#include <algorithm>

#include "instructions/floats.hpp"

namespace clutch::sim {
namespace {

template <class T>
constexpr uint32_t bits_of = 8 * sizeof(T);

template <class T>
using Unsigned = std::make_unsigned_t<T>;

template <class T>
using Wide =
    std::conditional_t<sizeof(T) == 2, std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>,
                       std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>,
                                          std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>>>;

int32_t saturated(int64_t value) { return std::clamp<int64_t>(value, INT32_MIN, INT32_MAX); }
uint64_t low_bits(uint32_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

Type take_integer(Decoder& d) {
  const Type type = d.take_type();
  d.require((type.kind == Kind::signed_integer || type.kind == Kind::unsigned_integer) && !type.pair);
  return type;
}

// For s16x2 and u16x2.
template <class Choose>
void decode_pairwise(Decoder& d, Choose choose) {
  d.require_target(90, 80);
  const Type type = d.take_type();
  std::array<Row, 2> results;
  for (const uint32_t i : {0, 1}) {
    results[i] = d.compute(by_integer({type.kind, 2}, choose), 2,
                           {element_of(d, d.source(1, type), 2, i), element_of(d, d.source(2, type), 2, i)});
  }
  emit_pack(d, d.destination(0, type), results);
}

Type take_bits(Decoder& d, uint32_t least_size = 2) {
  const Type type = d.take_type();
  d.require(type.kind == Kind::bits && type.size >= least_size);
  return type;
}

// Rows: the result, a, b, the carry in, the carry out.
template <class T, bool subtract>
void with_carry(Warp& warp, const Instruction& instruction, Mask lanes) {
  const auto& rows = instruction.rows;
  const Mask carry_in = warp.predicate(rows[3]);
  Mask carry_out = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    const Wide<T> a = warp.values<T>(rows[1])[lane];
    const Wide<T> b = Wide<T>{warp.values<T>(rows[2])[lane]} + (carry_in >> lane & 1);
    const Wide<T> result = subtract ? a - b : a + b;
    warp.values<T>(rows[0])[lane] = result;
    carry_out |= static_cast<Mask>(result >> bits_of<T> & 1) << lane;
  });
  warp.set_predicate(rows[4], carry_out, lanes);
}

template <bool subtract>
void emit_sum(Decoder& d, Type type, Row a, Row b) {
  const bool reads_carry = d.opcode().ends_with('c');
  const bool writes_carry = d.take("cc");
  const Row to = d.destination(0, type);
  if (reads_carry || writes_carry) {
    d.require(type.size >= 4);
    d.emit(type.size == 4 ? with_carry<uint32_t, subtract> : with_carry<uint64_t, subtract>,
           {to, a, b, reads_carry ? d.carry_flag() : d.constant(0, 0), writes_carry ? d.carry_flag() : d.temporary(0)});
  } else if (type.is_signed() && type.size == 4 && d.take("sat")) {
    d.emit(lanewise<[](int32_t a, int32_t b) { return saturated(subtract ? int64_t{a} - b : int64_t{a} + b); }>,
           {to, a, b});
  } else {
    d.emit(subtract ? by_size(type.size, OPERATION((T a, T b)->T { return a - b; })) : add_handler(type.size),
           {to, a, b});
  }
}

template <bool subtract>
void decode_sum(Decoder& d) {
  if (d.opcode() == "add" && d.next_type().pair)
    return decode_pairwise(d, []<class T>() { return add_handler(sizeof(T)); });
  const Type type = take_integer(d);
  emit_sum<subtract>(d, type, d.source(1, type), d.source(2, type));
}

template <class T>
int64_t product24(T a, T b) {
  return int64_t{static_cast<T>(Unsigned<T>(a) << 8) >> 8} * (static_cast<T>(Unsigned<T>(b) << 8) >> 8);
}

// Returns the handler for the part of a product that the modifiers ask for, and makes `type` that of the result.
Handler take_product(Decoder& d, Type& type) {
  if (d.opcode().ends_with("24")) {
    d.require(type.size == 4);
    const auto part = []<class T>(bool high) -> Handler {
      return high ? lanewise<[](T a, T b) -> T { return product24(a, b) >> 16; }>
                  : lanewise<[](T a, T b) -> T { return product24(a, b); }>;
    };
    const bool high = d.take_one({"lo", "hi"}) == 1;
    return type.is_signed() ? part.operator()<int32_t>(high) : part.operator()<uint32_t>(high);
  }
  if (d.take("lo")) return by_size(type.size, OPERATION((T a, T b)->T { return uint64_t{a} * b; }));
  if (d.take("hi")) return by_integer(type, OPERATION((T a, T b)->T { return Wide<T>{a} * b >> bits_of<T>; }));
  d.require(d.take("wide") && type.size < 8);
  const Handler wide = by_integer(type, OPERATION((T a, T b)->Wide<T> { return Wide<T>{a} * b; }));
  type.size *= 2;
  return wide;
}

void decode_multiply(Decoder& d) {
  Type type = take_integer(d);
  const Row a = d.source(1, type);
  const Row b = d.source(2, type);
  const Handler product = take_product(d, type);
  if (d.opcode().starts_with("mul")) {
    d.emit(product, {d.destination(0, type), a, b});
  } else {
    emit_sum<false>(d, type, d.compute(product, type.size, {a, b}), d.source(3, type));
  }
}

// Division by zero gives an unspecified value, and no fault.
template <class T>
T quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 - Unsigned<T>(a) : a / b;
}

template <class T>
T shift_right(T a, uint32_t count) {
  if (count >= bits_of<T>) return a < 0 ? -1 : 0;
  return a >> count;
}

template <class T>
T extract_field(T a, uint32_t position, uint32_t length) {
  position &= 0xFF;
  length &= 0xFF;
  if (length == 0) return 0;
  const T field = shift_right(a, position);
  if (length >= bits_of<T>) return field;
  return static_cast<T>(Unsigned<T>(field) << (bits_of<T> - length)) >> (bits_of<T> - length);
}

template <class T>
T insert_field(T field, T into, uint32_t position, uint32_t length) {
  position &= 0xFF;
  if (position >= bits_of<T>) return into;
  const uint64_t mask = low_bits(length & 0xFF) << position;
  return (into & ~mask) | (uint64_t{field} << position & mask);
}

template <class T>
uint32_t highest_significant_bit(T a, uint32_t as_shift) {
  const Unsigned<T> magnitude = a < 0 ? ~a : a;
  if (magnitude == 0) return ~0U;
  return as_shift != 0 ? std::countl_zero(magnitude) : bits_of<T> - 1 - std::countl_zero(magnitude);
}

uint32_t permute(uint32_t a, uint32_t b, uint32_t selectors) {
  const uint64_t bytes = uint64_t{b} << 32 | a;
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; ++i, selectors >>= 4) {
    const auto byte = static_cast<int8_t>(bytes >> 8 * (selectors & 7));
    result |= uint32_t{static_cast<uint8_t>((selectors & 8) != 0 ? byte >> 7 : byte)} << 8 * i;
  }
  return result;
}

void decode_permute(Decoder& d) {
  // Each mode is four sets of selectors, of which the low two bits of the operand choose one.
  constexpr uint64_t modes[] = {0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  d.require(d.take_type() == b32);
  Row selectors = d.source(3, b32);
  if (const auto mode = d.take_any({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    selectors = d.compute(lanewise<[](uint64_t sets, uint32_t c) -> uint32_t { return sets >> 16 * (c & 3); }>, 4,
                          {d.constant(modes[*mode], 8), selectors});
  }
  d.emit(lanewise<permute>, {d.destination(0, b32), d.source(1, b32), d.source(2, b32), selectors});
}

uint32_t look_up(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & (0 - (table >> row & 1));
  }
  return result;
}

template <bool left, bool clamp>
uint32_t funnel_shift(uint32_t low, uint32_t high, uint32_t count) {
  const uint64_t both = uint64_t{high} << 32 | low;
  count = clamp ? std::min(count, 32U) : count & 31;
  return left ? both << count >> 32 : both >> count;
}

void decode_funnel_shift(Decoder& d) {
  constexpr Handler handlers[2][2] = {{lanewise<funnel_shift<false, false>>, lanewise<funnel_shift<false, true>>},
                                      {lanewise<funnel_shift<true, false>>, lanewise<funnel_shift<true, true>>}};
  emit_uniform(d, handlers[d.take_one({"r", "l"})][d.take_one({"wrap", "clamp"})], take_bits(d, 4), 3);
}

// `form`: bit 0 if a is signed, bit 1 if b is, and from bit 2 the first byte of b.
template <unsigned parts>
uint32_t dot_product(uint32_t a, uint32_t b, uint32_t sum, uint32_t form) {
  constexpr unsigned width = 32 / parts;
  for (unsigned i = 0; i < parts; ++i) {
    const uint32_t b_position = 8 * (i + (form >> 2));
    const uint32_t x = form & 1 ? extract_field<int32_t>(a, width * i, width) : extract_field(a, width * i, width);
    const uint32_t y = form & 2 ? extract_field<int32_t>(b, b_position, 8) : extract_field(b, b_position, 8);
    sum += x * y;
  }
  return sum;
}

template <unsigned parts>
void decode_dot_product(Decoder& d) {
  uint32_t form = take_integer(d).is_signed();
  form |= take_integer(d).is_signed() << 1;
  if (parts == 2) form |= d.take_one({"lo", "hi"}) << 3;
  const Row form_row = d.constant(form, 4);
  emit_uniform(d, lanewise<dot_product<parts>>, b32, 3).rows[4] = form_row;
}

template <class T, auto operation>
constexpr Handler binary = lanewise<[](T a, T b) -> T { return operation(a, b); }>;

template <auto operation>
void on_predicates(Warp& warp, const Instruction& instruction, Mask lanes) {
  const auto& rows = instruction.rows;
  warp.set_predicate(rows[0], operation(warp.predicate(rows[1]), warp.predicate(rows[2])), lanes);
}

constexpr auto both = [](auto a, auto b) { return a & b; };
constexpr auto either = [](auto a, auto b) { return a | b; };
constexpr auto differ = [](auto a, auto b) { return a ^ b; };

template <auto operation>
void decode_logic(Decoder& d) {
  if (d.take("pred")) {
    emit_uniform(d, on_predicates<operation>, pred, 2);
    return;
  }
  const Type type = take_bits(d);
  emit_uniform(d, by_size(type.size, []<class T>() { return binary<T, operation>; }), type, 2);
}

void decode_not(Decoder& d) {
  const Type type = d.take("pred") ? pred : take_bits(d);
  emit_uniform(d, type == pred ? invert_predicate : by_size(type.size, OPERATION((T a)->T { return ~a; })), type, 1);
}

void decode_comparison(Decoder& d) {
  enum : unsigned { eq, ne, lt, ge, gt, le };
  const Type result = d.opcode() == "set" ? d.take_type() : pred;
  const Type type = d.take_type();
  if (type.is_float()) return decode_float_comparison(d, type, result);
  unsigned relation = d.take_one({"eq", "ne", "lt", "ge", "gt", "le", "lo", "hs", "hi", "ls"});
  d.require(relation <= ne || type.kind == Kind::unsigned_integer || (relation <= le && type.is_signed()));
  if (relation > le) relation -= 4;
  Row a = d.source(1, type);
  Row b = d.source(2, type);
  if (relation >= gt) {
    std::swap(a, b);
    relation -= 2;
  }
  const Handler handlers[] = {by_size(type.size, OPERATION((T a, T b) { return a == b; })),
                              by_size(type.size, OPERATION((T a, T b) { return a != b; })),
                              by_integer(type, OPERATION((T a, T b) { return a < b; })),
                              by_integer(type, OPERATION((T a, T b) { return a >= b; }))};
  finish_comparison(d, handlers[relation], a, b, result);
}

template <size_t sources, auto choose>
void decode_arithmetic(Decoder& d) {
  const Type type = take_integer(d);
  emit_uniform(d, by_integer(type, choose), type, sources);
}

template <auto choose>
void decode_extreme(Decoder& d) {
  if (d.next_type().pair) return decode_pairwise(d, choose);
  const Type type = take_integer(d);
  if (!d.take("relu")) {
    emit_uniform(d, by_integer(type, choose), type, 2);
    return;
  }
  d.require_target(90, 80);
  d.require(type.is_signed() && type.size == 4);
  const Row extreme = d.compute(by_integer(type, choose), 4, {d.source(1, type), d.source(2, type)});
  d.emit(lanewise<[](int32_t a) { return std::max(a, 0); }>, {d.destination(0, type), extreme});
}

template <auto choose>
void decode_bit_count(Decoder& d) {
  const Type type = take_bits(d, 4);
  d.emit(by_size(type.size, choose), {d.destination(0, b32), d.source(1, type)});
}

constexpr Opcode opcodes[] = {
    {"add", decode_sum<false>},
    {"addc", decode_sum<false>},
    {"sub", decode_sum<true>},
    {"subc", decode_sum<true>},
    {"mul", decode_multiply},
    {"mad", decode_multiply},
    {"madc", decode_multiply},
    {"mul24", decode_multiply},
    {"mad24", decode_multiply},
    {"div", decode_arithmetic<2, OPERATION((T a, T b)->T { return quotient(a, b); })>},
    {"rem", decode_arithmetic<2, OPERATION((T a, T b)->T { return a - static_cast<uint64_t>(quotient(a, b)) * b; })>},
    {"abs", decode_arithmetic<1, OPERATION((T a)->T { return a < 0 ? 0 - Unsigned<T>(a) : a; })>},
    {"neg", decode_arithmetic<1, OPERATION((T a)->T { return 0 - Unsigned<T>(a); })>},
    {"sad", decode_arithmetic<3, OPERATION((T a, T b, T c)->T {
                                return c + (Unsigned<T>(std::max(a, b)) - std::min(a, b));
                              })>},
    {"min", decode_extreme<OPERATION((T a, T b)->T { return a < b ? a : b; })>},
    {"max", decode_extreme<OPERATION((T a, T b)->T { return a < b ? b : a; })>},
    {"and", decode_logic<both>},
    {"or", decode_logic<either>},
    {"xor", decode_logic<differ>},
    {"not", decode_not},
    {"popc", decode_bit_count<OPERATION((T a)->uint32_t { return std::popcount(a); })>},
    {"clz", decode_bit_count<OPERATION((T a)->uint32_t { return std::countl_zero(a); })>},
    {"prmt", decode_permute},
    {"shf", decode_funnel_shift},
    {"dp4a", decode_dot_product<4>},
    {"dp2a", decode_dot_product<2>},
    {"setp", decode_comparison},
    {"set", decode_comparison},
    {"lop3", [](Decoder& d) { emit_uniform(d, lanewise<look_up>, take_bits(d, 4), 4); }},
    {"cnot",
     [](Decoder& d) {
       const Type type = take_bits(d);
       emit_uniform(d, by_size(type.size, OPERATION((T a)->T { return a == 0; })), type, 1);
     }},
    {"brev",
     [](Decoder& d) {
       const Type type = take_bits(d, 4);
       emit_uniform(d,
                    by_size(type.size, OPERATION((T a)->T { return __builtin_bitreverse64(a) >> (64 - bits_of<T>); })),
                    type, 1);
     }},
    {"shl",
     [](Decoder& d) {
       const Type type = take_bits(d);
       d.emit(by_size(type.size, OPERATION((T a, uint32_t count)->T { return count < bits_of<T> ? a << count : 0; })),
              {d.destination(0, type), d.source(1, type), d.source(2, b32)});
     }},
    {"shr",
     [](Decoder& d) {
       const Type type = d.take_type();
       d.emit(by_integer(type, []<class T>() { return lanewise<shift_right<T>>; }),
              {d.destination(0, type), d.source(1, type), d.source(2, b32)});
     }},
    {"bfe",
     [](Decoder& d) {
       const Type type = take_integer(d);
       d.emit(by_integer(type, []<class T>() { return lanewise<extract_field<T>>; }),
              {d.destination(0, type), d.source(1, type), d.source(2, b32), d.source(3, b32)});
     }},
    {"bfi",
     [](Decoder& d) {
       const Type type = take_bits(d, 4);
       d.emit(by_size(type.size, []<class T>() { return lanewise<insert_field<T>>; }),
              {d.destination(0, type), d.source(1, type), d.source(2, type), d.source(3, b32), d.source(4, b32)});
     }},
    {"bfind",
     [](Decoder& d) {
       const Type type = take_integer(d);
       d.emit(by_integer(type, []<class T>() { return lanewise<highest_significant_bit<T>>; }),
              {d.destination(0, b32), d.source(1, type), d.constant(d.take("shiftamt"), 4)});
     }},
    {"bmsk",
     [](Decoder& d) {
       constexpr auto clamping = [](uint32_t first, uint32_t count) -> uint32_t {
         return first < 32 ? low_bits(count) << first : 0;
       };
       constexpr auto wrapping = [](uint32_t first, uint32_t count) -> uint32_t {
         return low_bits(count & 31) << (first & 31);
       };
       emit_uniform(d, d.take_one({"clamp", "wrap"}) == 0 ? lanewise<clamping> : lanewise<wrapping>, take_bits(d, 4),
                    2);
     }},
    {"szext",
     [](Decoder& d) {
       const Type type = take_integer(d);
       constexpr auto limit = [](uint32_t count, uint32_t wrap) {
         return wrap != 0 ? count & 31 : std::min(count, 32U);
       };
       const Row count =
           d.compute(lanewise<limit>, 4, {d.source(2, b32), d.constant(d.take_one({"clamp", "wrap"}), 4)});
       d.emit(by_integer(type, []<class T>() { return lanewise<extract_field<T>>; }),
              {d.destination(0, type), d.source(1, type), d.constant(0, 4), count});
     }},
};

}  // namespace

std::span<const Opcode> integer_opcodes() { return opcodes; }

Handler add_handler(uint32_t size) {
  return by_size(size, OPERATION((T a, T b)->T { return a + b; }));
}

void invert_predicate(Warp& warp, const Instruction& instruction, Mask lanes) {
  warp.set_predicate(instruction.rows[0], ~warp.predicate(instruction.rows[1]), lanes);
}

void finish_comparison(Decoder& d, Handler compare, Row a, Row b, Type result) {
  const std::optional<unsigned> logic = d.take_any({"and", "or", "xor"});
  const std::span<const Operand> outputs = d.elements(0);
  if (!logic && outputs.size() == 1 && result == pred) {
    d.emit(compare, {d.destination(0, pred), a, b});
    return;
  }
  constexpr Handler combine[] = {on_predicates<both>, on_predicates<either>, on_predicates<differ>};
  const Row other = logic ? d.compute(copy_handler(0), 0, {d.source(3, pred)}) : d.constant(all_lanes, 0);
  Row outcome = d.compute(compare, 0, {a, b});
  if (result != pred) {
    d.require(result.size == 4 && !result.pair);
    d.emit(lanewise<[](bool holds, uint32_t truth) { return holds ? truth : 0; }>,
           {d.destination(0, result), d.compute(combine[logic.value_or(0)], 0, {outcome, other}),
            d.constant(result.is_float() ? std::bit_cast<uint32_t>(1.0F) : ~0U, 4)});
    return;
  }
  // The second predicate of `p|q` is made from the opposite outcome.
  for (const Operand& output : outputs) {
    if (&output != outputs.data()) outcome = d.compute(invert_predicate, 0, {outcome});
    d.emit(combine[logic.value_or(0)], {d.destination(output, pred), outcome, other});
  }
}

}  // namespace clutch::sim
