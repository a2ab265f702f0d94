// The variables that the rules name are declared in generator.cpp. Signed arithmetic appears only on small numbers,
// and floating-point arithmetic only where it is correctly rounded and stays normal.
#include "conformance/fuzzer/library/grammar.hpp"

#include <algorithm>

namespace tuff::differential {

// clang-format off
std::map<std::string, Grammar::Rule> Grammar::allRules() {
  return {
    {"small", {{"1", "2", "3", "4", "5", "7", "8", "13", "16", "31", "33"}}},
    {"stride", {{"2", "3", "4"}}},
    {"literal", {{"(uint)$small", "0u", "255u", "65535u", "0x7fffffffu", "0x80000000u", "0xfffffff9u", "0x9e3779b9u"}}},
    {"variable", {{"v0", "v1", "v2", "v3"}}},
    {"ring", {{"+", "-", "*", "^", "|", "&"}}},
    {"order", {{"<", "<=", ">", ">=", "==", "!="}}},

    // The same for every work-item of a group that gets there.
    {"uniform", {{"a", "b", "u0", "u1", "$literal", "(uint)n", "(uint)$uniformCounter", "group", "size", "in[group + $small]"},
                 {"($uniform $ring $uniform)", "($uniform >> $small)", "in[$uniform % 8192]", "min($uniform, $uniform)",
                  "($uniform / ($uniform | 1))"}}},
    {"uniformCondition", {{"($uniform & $small) != 0", "$uniform $order $uniform", "$uniform % 3 != 1", "n $order $small"}}},

    // An int from 0 up to 1200.
    {"position", {{"x", "id", "(int)lid", "lx", "y", "$counter", "n"}}},
    // Arithmetic on ids that is mostly, but not always, linear from one work-item to the next.
    {"power", {{"1", "2", "4", "16", "32", "64", "256"}}},
    {"operand", {{"(uint)$small", "(uint)$power", "($power - 1u)", "(-(uint)$power)", "a", "(uint)n", "wrap", "(uint)width",
                  "((1u << n % 8) - 1)", "(uint)$counter", "(uint)y", "0x7fffffe9u"}}},
    {"linear", {{"(uint)x", "(uint)x", "(uint)id", "(uint)lx", "lid", "(uint)y", "($linear + $operand)"},
                {"($linear + $operand)", "($operand - $linear)", "($linear * $small)", "($linear * $power)", "($linear + $linear)",
                 "($linear & $operand)", "($linear | $operand)", "($linear ^ $operand)", "($linear >> $stride)", "($linear >> n % 8)",
                 "(uint)((int)$linear >> $stride)", "($linear / ($operand | 1))", "($linear % ($operand | 1))", "($linear / $power)",
                 "(uint)((int)$linear / $small)", "(uint)((int)$linear % n)", "(uint)((int)$linear % $power)",
                 "(uint)((int)$linear / -(n + 1))", "min($linear, $operand)", "max($linear, $operand)",
                 "(uint)min((int)$linear, (int)$operand)", "(uint)max((int)$linear, (int)$operand)", "(uint)(char)$linear",
                 "(uint)(ushort)$linear", "(uint)(((long)(int)$linear - n) / $small)", "(uint)(((ulong)$linear + b) % n)",
                 "($linearCondition ? $linear : $operand)", "($linearCondition ? $linear : $linear)"}}},
    {"linearCondition", {{"(uint)x $order $operand", "y $order $small"},
                         {"$linear $order $operand", "(int)$linear $order (int)$operand", "$linear $order $linear"}}},
    {"element", {{"in", "in", "((global const uchar*)in)", "((global const ushort*)in)"}}},

    // From 0 up to 8192.
    {"index", {{"id", "x", "x + $small", "x + $counter", "y * n + x", "x * $stride + $small", "id * $stride + $counter",
                "$counter * n + x", "(z * 7 + y) * 64 + lx", "8000 - x", "5000 - $stride * id", "$position + $position",
                "$position / $stride", "$position >> 2", "($position ^ $small)", "($position | $small)", "lx * 33 % 1024",
                "get_global_id(0)", "get_global_id(1) * n + get_global_id(0)", "(long)x * $stride + n", "(ulong)id + $counter",
                "mad24(y, n, x)", "(uchar)(x + 250)", "128 + (char)(id + 120)", "(uchar)(lx * $stride + a)",
                "(ushort)(x + 65530) % 8192", "((uint)x + 0xfffffff3u) % 8191", "(id + b) & 1023", "(x + n) % $small",
                "(long)(int)((uint)x + 0x7ffffff5u) % 4096 + 4096", "((ulong)((uint)id + wrap) >> 20) + (id & 63)",
                "clamp(x - $small, 0, n)", "clamp(x + $counter - 2, 0, width - 1)", "min(id + $small, total - 1)",
                "max(x - n, 0)", "(x < n ? x : 2 * x - n)", "abs(x - $small)", "group * 4 + lid"},
               {"$linear & 8191", "min($linear, 8000u)", "clamp((int)$linear, 0, 4000)", "$word % 8192", "($word & 15) + x", "$uniform % 1024 + id"}}},

    {"word", {{"$variable", "$variable", "$uniform", "(uint)$position", "in[$index]", "in[$index]", "$sharedWord", "$ownWord",
               "(uint)((global const uchar*)in)[$index]", "(uint)((global const short*)in)[$index]", "table[$position % 8]",
               "(x >= 11 ? in[(uint)x + wrap] : 9u)", "(x - n >= 0 ? in[x - n] : 0u)", "words[$counter % 8]", "words[$small % 8]",
               "$linear", "(uint)narrow", "(uint)flag", "*pointer", "q.y", "(uint)c.z"},
              {"($word $ring $word)", "($word $ring $word)", "($word >> $word)", "($word << $small)", "(uint)((int)$word >> $small)",
               "($word / ($word | 1))", "($word % $small)", "(uint)((int)$word / (int)($word % 9 + 1))",
               "(v0 != 0 ? $word / v0 : 1u)", "(u0 % 4 != 0 ? $word % (u0 % 4) : 2u)",
               "($condition ? $word : $word)", "(uint)($condition)", "min($word, $word)", "(uint)max((int)$word, (int)$word)",
               "rotate($word, $word)", "popcount($word)", "clz($word)", "mul_hi($word, $word)", "(uint)(char)$word",
               "(uint)($long >> $small)", "(uint)(int)($float)", "words[$word % 8]", "(uint)bytes[$word % 5]",
               "(uint)((uchar*)words)[$word % 32]", "table[$word % 8]", "$quad.$component", "$quad[$word % 4]",
               "as_uint($bytes)", "$wide.s5", "$triple.z"}}},
    {"long", {{"w", "((global const ulong*)in)[$index]", "(ulong)get_global_id(0)", "(ulong)(long)(x - $small)"},
              {"($long $ring $long)", "((ulong)$word << $small)", "(ulong)(long)(int)$word", "($long >> $word)",
               "($long / ($long | 1))", "as_ulong($quad.hi)", "($condition ? $long : $long)"}}},
    // At most about 2^21 in size, given that the variables are at most 2^14.
    {"float", {{"f", "g.x", "g.w", "(float)$position", "1.5f"},
               {"(f * (float)($word & 7))", "($float + $float)", "($float - 0.3f)", "fabs($float)", "(g.y * -1.1f)",
                "(float)(short)$word", "($condition ? $float : $float)"}}},

    {"component", {{"x", "y", "z", "w"}}},
    {"swizzle", {{"wzyx", "xxyy", "yzwx", "zzzz"}}},
    {"quad", {{"q", "((global const uint4*)in)[$index]", "vload4(0, in + ($index))", "vload4($index, in)", "octet.odd", "((uint4)($uniform))"},
              {"($quad $ring $quad)", "($quad * $word)", "($quad >> $quad)", "$quad.$swizzle", "((uint4)($word, $word, $quad.lo))",
               "convert_uint4($bytes)", "as_uint4($quad < $quad)", "($quad > $quad ? $quad : $quad)", "($condition ? $quad : $quad)",
               "min($quad, $quad)", "($quad / ($quad | 1u))", "((uint4)($triple, $word))", "as_uint4(convert_int4(g))"}}},
    {"bytes", {{"c", "((global const uchar4*)in)[$index]", "vload4(0, (global const uchar*)in + ($index))"},
               {"($bytes $ring $bytes)", "as_uchar4($word)", "convert_uchar4($quad)", "max($bytes, $bytes)", "$bytes.$swizzle"}}},
    {"triple", {{"q.xyz", "vload3($index, in)", "((global const uint3*)in)[$index]"}, {"($triple $ring $triple)"}}},
    {"wide", {{"octet", "vload8(0, in + ($index))"}, {"($wide $ring $wide)", "((uint8)($quad, $quad))", "$wide.s76103254"}}},

    {"condition", {{"$position $order $small", "x < n", "lid < u0 % (size + 1)", "lx $order n", "(uint)x $order $uniform % 64",
                    "x + $small < width", "id < total - $small", "get_global_id(0) $order a", "(uint)(x - $small) < (uint)n",
                    "lid == 0", "lid % $stride == 0", "(lid & $small) != 0", "y $order $stride", "x $order y", "n - lx > $counter",
                    "(uchar)(x + 250) < $small", "(uint)x + wrap < a", "$linearCondition", "($variable & $small) == 0", "flag", "$uniformCondition"},
                   {"$word $order $word", "(int)$word $order (int)$word", "$word % 3 == 0", "$long $order $long",
                    "$float $order $float", "($condition && $condition)", "($condition || $condition)", "!($condition)",
                    "any($quad < $quad)", "all($quad != $quad)"}}},

    {"field", {{"0", "1", "2", "3", "5", "7"}}},
    {"effect", {{"$variable += in[$linear & 8191];", "{ uint at = $linear; if (at < 8192) $variable ^= $element[at]; }",
                 "{ int at = $index; $variable += in[at + $field] + 3 * in[at + $field] + 5 * in[at + $field]; }",
                 "{ global const uchar* at = (global const uchar*)in + ($index); $variable += at[$field] * at[$field] - at[1]; }",
                 "{ global uint* at = out + 28 * total + 4 * id; at[1] = $word; at[0] = $word; at[2 + $field % 2] = $word; }",
                 "for (int j = 0; j < n; ++j) $variable += $element[x * n + j] * in[j * width + y];",
                 "for (int j = 0; j < n; ++j) $variable += in[y * n + j] * $element[j * width + x];",
                 "for (int j = x % $small; j < n; j += $stride) $variable = $variable * 3 + in[id * 20 + j];",
                 "for (int j = -1; j <= 1; ++j) $variable += in[clamp(y + j, 0, 9) * width + clamp(x + j, 0, width - 1)];",
                 "for (int j = 0; j < 8; ++j) words[j] += in[j + $position];",
                 "for (int j = 0; j < n; ++j) out[4 * total + id] += in[j + $position];",
                 "out[6 * total - 1 - id] = $word;", "out[4 * total + id] = $word;",
                 "{ uint seen = 0, old; do seen = atomic_cmpxchg(counters + 20 + $position % 2, old = seen, seen + v1); while (seen != old); }",
                 "$variable = $word;", "$variable += $word;", "$variable = $variable * 5 + $word;", "$variable = $uniform;",
                 "$variable = $position;", "w $ring= $long;", "f = clamp($float, -16384.0f, 16384.0f);", "flag = $condition;",
                 "g = convert_float4(as_int4($quad) >> 20) + g.wzyx * 0.75f;", "narrow += $word % 1000;",
                 "q $ring= $quad;", "q.$component = $word;", "q.zx = $quad.hi;", "q[$word % 4] += $word;", "c $ring= $bytes;",
                 "octet += $wide;", "words[$word % 8] += $word;", "words[$counter % 8] = $word;", "words[$uniform % 8] ^= $word;",
                 "bytes[$word % 5] = $word;", "((uchar*)words)[$word % 32] = $word;", "*pointer ^= $word;",
                 "pointer = $condition ? &v3 : &words[$word % 8];", "$ownWord = $word;", "$ownWord += $word;", "$sharedEffect",
                 "$sharedEffect", "out[8 * total + 4 * id + $counter % 4] += $word;", "((global uint4*)out)[2 * total + id] ^= $quad;",
                 "vstore3($triple, id, out + 12 * total);", "((global uchar*)(out + 15 * total))[id] = $word;",
                 "((global ulong*)out)[8 * total + id] += $long;", "((global uchar4*)out)[18 * total + id] += $bytes;",
                 "if (lid == size - 1) out[19 * total + group] += $word;", "counters[40 + $word % 4] = 7;", "counters[44] = a;",
                 "atomic_add(counters + $word % 8, $word);", "atomic_inc(counters + 8);", "atomic_sub(counters + 9, $uniform);",
                 "atomic_max(counters + 10 + $position % 4, $word);", "atomic_xor(counters + 14 + $uniform % 2, $word);",
                 "atomic_or(counters + 16, 1u << $word);", "atomic_add(counters + 18, rotate(atomic_inc(counters + 17) * 77, 27u) ^ 5);"}}},
    {"ownWord", {{"out[4 * total + id]", "out[6 * total - 1 - id]", "out[6 * total + 2 * id]", "out[6 * total + 2 * id + 1]"}}},
    {"tripCount", {{"$stride", "n % 5", "(int)($uniform % 4)"}}},
    {"raggedTripCount", {{"$position % 5", "(int)($word % 6)", "min(lx, 4)", "$tripCount"}}},
  };
}
// clang-format on

Grammar::Grammar(uint32_t seed) : random_(seed) {
  const unsigned rarity = pick<unsigned>({2, 4, 8});
  for (auto& [symbol, rule] : rules_) {
    if (symbol == "variable") continue;
    const unsigned odds = symbol.starts_with("linear") ? 1 : rarity;
    const std::string spared = pick(rule.leaves);
    std::erase_if(rule.leaves, [&](const std::string& leaf) { return leaf != spared && !oneIn(odds); });
    std::erase_if(rule.branches, [&](const std::string& /*branch*/) { return !oneIn(odds); });
  }
}

std::string Grammar::expand(std::string_view pattern, unsigned depth) {
  std::string text;
  for (size_t mark = pattern.find('$'); mark != pattern.npos; mark = pattern.find('$')) {
    text += pattern.substr(0, mark);
    pattern.remove_prefix(mark + 1);
    const std::string symbol(pattern.begin(), std::ranges::find_if_not(pattern, isalpha));
    pattern.remove_prefix(symbol.size());

    const Rule& rule = rules_.at(symbol);
    const bool branches = depth > 0 && !rule.branches.empty() && !oneIn(symbol.starts_with("linear") ? 5 : 2);
    text += branches ? expand(pick(rule.branches), depth - 1) : expand(pick(rule.leaves), depth);
  }
  return text += pattern;
}

}  // namespace tuff::differential
