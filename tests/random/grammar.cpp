#include "tests/random/grammar.hpp"

// A work-item writes only its own words of `out`, which has rows of ITEMS words:
//
//   0 to 7    the variables at the end        16 to 23  wide vectors
//   8 to 11   sums                            24 to 27  also reached through `alias` and pointers
//   12 to 15  reversed, narrow and strided    28        its place in its sub-group
namespace clutch::test::grammar {
// NOLINTBEGIN(bugprone-suspicious-missing-comma): long patterns take several lines

const Patterns leaves{"$v", "$v", "$v", "$k", "$i", "id", "lid", "x", "y", "n", "(uint)get_local_id(0)", "$u"};

const Patterns uniform_expressions{"n", "$k", "group", "(group + n)", "in[$k & 1023]", "in[group]", "(n >> $d)"};

const Patterns conditions{
    "($e < $e)", "(($e & 3) == 0)", "((int)$e > (int)$e)", "(lid < $k)", "(lid < 16)", "(id != $k)", "(y == 1)",
    "(x > 2)",   "($u & 1)",        "($i < $d)",           "($c && $c)", "($c || $c)", "(!$c)",      "(id < n)",
};

const Patterns branches{
    "for (uint k = $e & 255, last = k + ($e & 7); k < last; k++) $v += in[k] * in[in[k + 1] & 1023];",
    "for (uint k = 0, at = id * n & 4095; k < (n & 15) + $d; k++) $v = $v * 3 + ((global uchar*)in)[at + k];",
    "if ($c) {\n$s}",
    "if ($c) {\n$s}",
    "if ($c) {\n$s} else {\n$s}",
};

const Patterns loop_bounds{"3", "($u & 3)", "($e & 3)", "(lid & 7)", "(y & 1) + 1"};

const Rules common{
    .expressions{
        "($e + $e)",
        "($e - $e)",
        "($e * $e)",
        "($e ^ $e)",
        "($e & $e)",
        "($e | $k)",
        "($e >> $d)",
        "($e << $d)",
        "($e / ($e | 1))",
        "($e % ($e & 255 | 1))",
        "(uint)((int)$e / (int)(($e & 127) + 1))",
        "($c ? $e : $e)",
        "rotate($e, $e)",
        "min($e, $e)",
        "clz($e)",
        "mul_hi($e, $e)",
        "popcount($e)",
        "add_sat($e, $e)",
        "(uint)(uchar)$e",
        "(uint)(short)$e",
        "(uint)((wide * $e) >> 29)",
        "(uint)((float)($e & 1023) * 3.0f + 0.5f)",
        "(uint)((double)$e * 0.25)",
        "LANE(quad, 0)",
        "LANE(quad, 3)",
        // The call keeps Clang 15 from folding a constant into a vector of one, which SPIR-V does not have.
        "as_uint(SWIZZLE(uchar4, as_uchar4(max($e, 0u)), 3, 2, 0, 1))",
        "((uint*)&quad)[$e & 3]",
        // Loads: contiguous, strided, backwards, wrapping, and anywhere.
        "in[id + $d]",
        "in[x + $i]",
        "in[2 * id + 1]",
        "in[id * 3]",
        "in[5 * lid]",
        "in[4096 - id]",
        "in[(uchar)(id + 250)]",
        "in[(int)(char)(x + 120) + 128]",
        "in[(ushort)(id + 65530) & 4095]",
        "(id >= 3 ? in[id - 3] : $k)",
        "in[get_global_id(1) * 37 + get_global_id(0)]",
        "in[y + $i]",
        "in[lid >> 3]",
        "in[lid & 15]",
        "in[(lid ^ 16) + $d]",
        "in[clamp((int)x + $d - 2, 0, 40)]",
        "in[(id + $k) % 50]",
        "(in[9 * id] + in[9 * id + 1] * in[9 * id + 3] - in[9 * id + 2])",
        "in[$e & 16383]",
        "(uint)((global const uchar*)in)[id + $d]",
        "(uint)((global const uchar*)in)[$e & 255]",
        "LANE(vload3(id, in), 2)",
        "LANE(vload2($e & 255, in), 1)",
        "table[$e & 7]",
        "own[$e & 7]",
        "own[$i & 7]",
        "(uint)((uchar*)own)[$e & 31]",
        "spare[$e & 3]",
    },
    .statements{
        "{ uint16 w = vload16(id, in) + vload16(lid, in) * $k; if ($c) w ^= vload16(x, in);"
        " quad += SWIZZLE(uint4, w, 4, 5, 6, 7) ^ SWIZZLE(uint4, w, 0, f, a, 3); }",
        "vstore8(vload8(id, in) + vload8(id + $d, in) * $e, id, out + 16 * ITEMS);",
        "$v = $e;",
        "$v += $e;",
        "$v ^= $e;",
        "wide = wide * 3 + $e;",
        "quad += VECTOR(uint4, $e, $e, $k, $e);",
        "{ uint4 w = vload4(id, in); uint s = $e;"
        " quad += VECTOR(uint4, LANE(w, 0) * s, LANE(w, 1) * s, LANE(w, 2) * s, LANE(w, 3) * s); }",
        "{ volatile uint hidden = $e; $v += in[hidden & 255]; }",
        "quad = SWIZZLE(uint4, quad, 1, 2, 3, 0) ^ vload4(id, in);",
        "quad = select(quad, SWIZZLE(uint4, quad, 3, 2, 1, 0), quad > $e);",
        "own[$e & 7] = $e;",
        "own[$i & 7] += $e;",
        "((uchar*)own)[$e & 31] = $e;",
        "swap(&$v, &$v);",
        "($c ? own : spare)[$d] += $e;",
        "out[(8 + $d) * ITEMS + id] += $e;",
        "out[13 * ITEMS - 1 - id] = $e;",
        "((global uchar*)(out + 13 * ITEMS))[id] = $e;",
        "out[14 * ITEMS + 2 * id + ($e & 1)] = $e;",
        "atomic_add(&totals[8 + ($e & 7)], $e);",
        "{ uint step = $e, seen = 0, old;"
        " do old = seen, seen = atomic_cmpxchg(&totals[7], old, old + step); while (seen != old); }",
    },
};

const std::array<Rules, feature_count> of_feature{{
    {"barriers", {"$m"}, {"$x", "$x", "$x", "$x", "$x", "atomic_xor(&tally[7], $e);"}},
    {"aggregates", {"$r"}, {"$w"}},
    {"jumps", {}, {"$j"}},
    {"switches",
     {},
     {
         "switch ($e & 3) { case 0: $v++; case 1: $v += $e; break; case 3: $v = $e; break; default: $v--; }",
         "switch ($e % 5) {\ncase 4:;\n$s case 0:;\n$s break;\ndefault: $v -= $e;\n}",
         "switch ($e & 1023) {\ndefault:;\n$s case 1: case 100: case 1000: $v ^= $e; }",
         "switch ($e & 7) { case 0: $v = $k; break; case 1: $v = $k; break; case 2: d = 7; break; case 5: d = $k; }",
         "switch ($u & 3) { case 1: if ($c) { $v += $e; case 2: $v *= 3; } else { case 3: $v ^= $e; } }",
         "{ uint left = $e & 3; switch ($e % 3) { do { case 0: $v += $e; case 1: $v *= 5; case 2: $v ^= $e; }"
         " while (left-- > 0); } }",
     }},
    {"pointers",
     {"(*near)", "(*far)", "walker[$d]", "(uint)(walker - in)", "(uint)(near == &$v)", "(*(near ? near : &$v))"},
     {
         "near = $c ? &$v : &$v;",
         "near = own + ($e & 7);",
         "*near += $e;",
         "far = out + (24 + ($e & 3)) * ITEMS + id;",
         "*far += $e;",
         "walker = in + ($e & 1023);",
         "if (walker < in + 2000) walker += $e & 15;",
         "for (global const uint* end = walker + ($e & 3); walker < end && walker < in + 2000;) $v += *walker++;",
         "{ uint* list[3] = {&$v, near, spare + $d}; *list[$e % 3] ^= $e; near = list[$e % 3]; }",
         "{ uint* maybe = $c ? near : 0; if (maybe) *maybe = $e; }",
         "far = (global uint*)((ulong)(out + 24 * ITEMS + id) + ($e & 3) * ITEMS * sizeof(uint));",
     },
     "uint* near = &$v; global uint* far = out + 24 * ITEMS + id; global const uint* walker = in + lid;"},
    {"generic_pointers",
     {"(*anywhere)"},
     {
         "anywhere = $c ? (uint*)&$v : (uint*)(out + (24 + $d) * ITEMS + id);",
         "pocket[lid] = $e; anywhere = &pocket[lid];",
         "anywhere = spare + $d;",
         "*anywhere += $e;",
         "swap(anywhere, &$v);",
     },
     "uint* anywhere = &$v;"},
    {"restricted", {}, {"accumulate(own + $d, spare + $d, $e);"}},
    {"aliases",
     {"alias[(24 + $d) * ITEMS + id]", "out[(24 + $d) * ITEMS + id]", "alias[(8 + ($e & 3)) * ITEMS + id]"},
     {
         "out[(24 + $d) * ITEMS + id] = $e;",
         "out[(24 + ($i & 3)) * ITEMS + id] += $e;",
         "alias[(24 + $d) * ITEMS + id] ^= $e;",
         "((global uchar*)(alias + (24 + $d) * ITEMS + id))[$d] = $e;",
         "$v += alias[(24 + $d) * ITEMS + id];",
     }},
    {"locks", {}, {"$l", "$v += $e;"}},
    {"collectives", {"get_sub_group_local_id()", "get_sub_group_id()", "get_sub_group_size()"}},
    {"huge_integers",
     {
         "(uint)(wide * (uint128)$k % ($k | 1))",
         "(uint)((uint128)wide * wide >> ($e & 127))",
         "(uint)((uint128)wide * $e / ((wide ^ $e) | 1))",
         "(uint)mul_hi(wide, wide * 0x9e3779b97f4a7c15ul + $e)",
         "(uint)((int128)(long)wide * (int)$e % (long)(($e & 0xffffff) + 1ul))",
         "(uint)((int128)(long)wide * (int)$e / -(int128)($e + 2ul))",
         "(uint)(as_ulong((double)(huge + $e)) >> 24)",
         "as_uint((float)((int128)huge >> 1))",
         "(uint)((uint128)((double)$e * 0x1p70) >> 68)",
         "(uint)(huge < (uint128)wide << ($e & 63))",
     },
     {
         "huge = huge * wide + $e;",
         "huge ^= (uint128)$e << ($e & 127);",
         "wide = huge % (wide | 1) + $e;",
         "wide ^= huge >> 64;",
         "wide = wide * 0x9e3779b97f4a7c15ul + $e;",
     },
     "uint128 huge = (uint128)in[id] << 90 | id;"},
    {"reals",
     {
         "as_uint(real)",
         "(uint)(real * 7.3f)",
         "as_uint((float)$e * 0.37f + real)",
         "as_uint(fma((float)(int)$e, 0.11f, real))",
         "as_uint((float)sqrt((double)$e / (real + 1.0)))",
         "(uint)(real < (float)($e & 1023))",
         "(uint)(int)floor(real - 500.5f)",
     },
     {"real = real * 0.75f + (float)($e & 1023) + 1.0f;", "real = fmin(real, (float)$e + 0.1f);",
      "$v += as_uint(real);"},
     "float real = id + 0.3f;"},
    {"images",
     {},
     {
         "quad += read_imageui(picture, to_edge, VECTOR(int2, (int)($e & 31) - 5, (int)y - 1));",
         "$v += LANE(read_imageui(picture, to_border, VECTOR(int2, (int)x - $d, (int)($e & 15) - 2)), $d);",
         "quad ^= read_imageui(picture, to_edge, VECTOR(int2, (int)x, $d));",
         "write_imageui(canvas, VECTOR(int2, (int)id, $d), quad >> ($e & 31));",
         "$v += get_image_width(picture) * $e;",
     }},
    {"functions", {}, {"$f"}},
    {"units"},
}};

// @[0] is a lock for @[1] to @[3]. @[4] and @[5] are the counters of a ticket lock for @[6].
const Patterns lock_uses{
    "while (atomic_cmpxchg(@, 0, 1) != 0) {} FENCED(@[1 + $e % 3] += $e); atomic_xchg(@, 0);",
    "while (atomic_xchg(@, 1)) {} FENCED(@[1] += $e); atomic_and(@, 0);",
    "do {} while (atomic_or(@, 1) & 1); FENCED(@[2] += $e); atomic_xchg(@, 0);",
    "for (;;) { if (*@ == 0 && atomic_cmpxchg(@, 0, 1) == 0) break; } FENCED(@[3] += $e); atomic_xchg(@, 0);",
    "{ uint seen; do seen = *@; while ((int)seen > 0 || atomic_cmpxchg(@, seen, seen + 1) != seen); }"
    " FENCED(@[1] += $e); atomic_dec(@);",
    "do { while (atomic_add(@, 0)) {} } while (atomic_max(@, 1u)); FENCED(@[2] += $e); atomic_xchg(@, 0);",
    "for (uint done = 0; !done;) if (atomic_cmpxchg(@, 0, 1) == 0) { FENCED(@[1] += $e); done = atomic_xchg(@, 0); }",
    "for (uint ticket = atomic_inc(@ + 4); atomic_add(@ + 5, 0) != ticket;) {} FENCED(@[6] += $e); atomic_inc(@ + 5);",
};

const Patterns sub_group_statements{
    "$v += sub_group_reduce_add($e);",
    "$v ^= sub_group_reduce_max($e);",
    "$v += sub_group_scan_inclusive_add($e);",
    "$v ^= sub_group_scan_exclusive_add($e);",
    "$v += sub_group_broadcast($e, $u % get_sub_group_size());",
    "$v += sub_group_shuffle($e, $e % get_sub_group_size());",
    "if (sub_group_any($c)) $v += sub_group_all($c) != 0;",
    "$v ^= LANE(sub_group_ballot($c), 0);",
    "{ uint partner = sub_group_shuffle(lid, $e % get_sub_group_size()); relay[lid] = $e;"
    " sub_group_barrier(CLK_LOCAL_MEM_FENCE); $v += relay[partner]; sub_group_barrier(CLK_LOCAL_MEM_FENCE); }",
};

const Patterns group_statements{
    "$v += work_group_reduce_add($e);",
    "$v ^= work_group_scan_inclusive_add($e);",
    "if (work_group_any($c)) $v += $e;",
};

// A shared array has 2 * GROUP elements.
const std::vector<Ownership> ownerships{
    {"@ % GROUP", {"lid", "lid", "lid + GROUP"}},
    {"GROUP - 1 - @ % GROUP", {"GROUP - 1 - lid", "2 * GROUP - 1 - lid"}},
    {"(@ + 1) % GROUP", {"(lid + GROUP - 1) % GROUP"}},
    {"@ / 2", {"2 * lid", "2 * lid + ($e & 1)"}},
    {"0", {}},
};
const Patterns uniform_elements{"$d", "$d", "(2 * GROUP - 1)", "($u % GROUP)"};
const Patterns any_elements{"GROUP - 1 - lid", "(lid + 1) % GROUP", "$e % (2 * GROUP)", "lid ^ 1", "lid / 2"};
const Patterns element_uses{"@ = $e;", "@ += $e;", "$v = @;", "$v += @;"};

// NOLINTEND(bugprone-suspicious-missing-comma)
}  // namespace clutch::test::grammar
