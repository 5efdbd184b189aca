#include <assert.h>
#include <stdint.h>

/* Values pass through memory, so that nothing is folded. */
#define V(type, x) ({ static volatile type v; v = (x); v; })

int main(void)
{
    assert(V(int, 7) / -2 == -3 && V(int, -7) % 2 == -1);
    assert(V(unsigned, -1) / 2 == ~0u >> 1 && V(int, -8) >> 1 == -4);
    assert(V(int, -1) > V(unsigned, 1) && V(int8_t, -1) < V(uint8_t, 1));
    assert(V(uint8_t, 200) + V(uint8_t, 100) == 300 && ~V(uint8_t, 0) == -1);
    assert(V(uint64_t, 1) << V(char, 40) == 0x10000000000);
    assert(V(int32_t, -2) == V(int64_t, -2) && V(uint32_t, -2) != V(int64_t, -2));
    assert(V(uint32_t, 0x12345678) >> 8 == 0x123456 && (uint8_t)V(uint32_t, 0x12345678) == 0x78);
    assert(V(_Bool, 256) == 1 && V(_Bool, 0.25) == 1 && V(_Bool, &main) == 1);
    assert(({ _Bool b = 1; b++ == 1 && b == 1; }) && ({ _Bool b = 0; b-- == 0 && b == 1; }));
    assert(({ uint8_t c = 255; c++ == 255 && c == 0; }) && ({ int8_t c = 127; (c += 1) == -128; }));
    assert(({ int x = 5; x *= 1.5; x; }) == 7 && ({ int8_t x = -16; x >>= 2u; x; }) == -4);
    assert(({ int a, b; a = b = V(int, 2) + 1; a + b; }) == 6);
    assert(V(float, 1.5f) * 2 == 3 && (int)V(double, -2.75) == -2 && -V(float, 2) == -2);
    assert(V(float, 16777217) == 16777216 && (double)V(uint32_t, 4000000000u) == 4e9);
    assert(!V(double, -0.0) && V(double, 0) / 0 != V(double, 0) / 0 && !(V(float, 0) / 0 >= 0));
    assert(0x1.8p1 == 3 && 1e2f == 100 && 010 == 8 && 0b101 == 5 && sizeof 1ull == 8);
    assert('\n' == 10 && '\x41' == 'A' && '\101' == 'A' && '\377' == (char)255 && L'\u00e9' == 0xE9);
    assert(sizeof "a\0b" == 4 && "\x1" "a"[1] == 'a' && sizeof L"ab" == 3 * sizeof L'a' && sizeof "\u00e9" == 3);
    assert((V(int, 0) ?: 5) == 5 && (V(int, 3) ?: 5) == 3 && (V(int, 1) ? -1 : 1u) > 0);
    assert((V(int, 2) && V(int, 4)) == 1 && (V(int, 0) || V(int, 0)) == 0 && (V(int, 1) < 2) + 1 == 2);
    assert(({ int n = 0; 0 && n++; 1 || n++; V(int, 0) && n++; 1 ? 0 : n++; sizeof n++; n; }) == 0);
    assert(_Generic(V(char, 1), char: 1, signed char: 2, default: 3) == 1 && _Generic("", char *: 1, default: 0));
    assert(_Generic(1 ? 1 : 1L, long: 1, default: 0) && _Generic(1 << 1LL, int: 1, default: 0));
    assert(__builtin_types_compatible_p(const int, int) && !__builtin_types_compatible_p(int *, const int *));
    assert(__builtin_constant_p(3 * 4) && !__builtin_constant_p(V(int, 1)) && __builtin_choose_expr(0, "", 2) == 2);
    assert(__builtin_popcountl(V(long, 0x70F01)) == 8 && __builtin_parity(7) == 1 && __builtin_ffs(V(int, 8)) == 4);
    assert(__builtin_clzll(V(int, 1)) == 63 && __builtin_ctz(V(int, 48)) == 4 && __builtin_ffs(0) == 0);
    assert(__builtin_bswap32(V(uint32_t, 0x11223344)) == 0x44332211 && __builtin_bswap16(0x1122) == 0x2211);
    assert(({ uint8_t r; __builtin_add_overflow(V(int, 200), 100, &r) && r == 44; }));
    assert(({ int32_t r; !__builtin_mul_overflow(V(int, -300), 300, &r) && r == -90000; }));
    assert(({ unsigned r; __builtin_usub_overflow(1, 2, &r) && __builtin_umul_overflow(~0u, ~0u, &r) && r == 1; }));
    assert(({ uint64_t r; __builtin_sub_overflow(1, 2, &r); }));
    assert(__builtin_isnan(__builtin_nan("")) && __builtin_isinf(__builtin_inf()) && __builtin_fabs(V(double, -2)) == 2);
    return 0;
}
