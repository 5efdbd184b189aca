#include <stdint.h>

/* Every value is a uint64_t. The bits above its width are clear in each operand, and
   the caller clears them in each result. */

static inline uint64_t bv_sext(uint64_t x, int width) {
  uint64_t sign = (uint64_t)1 << (width - 1);
  return (x ^ sign) - sign;
}
static inline uint64_t bv_negate_if(uint64_t negate, uint64_t x) { return negate ? 0 - x : x; }
static inline uint64_t bv_abs(uint64_t x) { return bv_negate_if(x >> 63, x); }
static inline uint64_t bv_udiv(uint64_t x, uint64_t y) { return y ? x / y : UINT64_MAX; }
static inline uint64_t bv_urem(uint64_t x, uint64_t y) { return y ? x % y : x; }
static inline uint64_t bv_shl(uint64_t x, uint64_t y) { return y < 64 ? x << y : 0; }
static inline uint64_t bv_lshr(uint64_t x, uint64_t y) { return y < 64 ? x >> y : 0; }

/* The signed operands of these are sign-extended to 64 bits. */

static inline uint64_t bv_sdiv(uint64_t x, uint64_t y) {
  return bv_negate_if((x ^ y) >> 63, bv_udiv(bv_abs(x), bv_abs(y)));
}
static inline uint64_t bv_srem(uint64_t x, uint64_t y) {
  return bv_negate_if(x >> 63, bv_urem(bv_abs(x), bv_abs(y)));
}
static inline uint64_t bv_ashr(uint64_t x, uint64_t y) { return x >> 63 ? ~bv_lshr(~x, y) : bv_lshr(x, y); }
static inline uint64_t bv_slt(uint64_t x, uint64_t y) { return (x ^ y) >> 63 ? x >> 63 : x < y; }

/* Floats need IEEE 754 arithmetic without excess precision. */

union bv_single { uint32_t bits; float value; };
union bv_double { uint64_t bits; double value; };

static inline double bv_float(uint64_t x, int width) {
  union bv_single s;
  union bv_double d;
  s.bits = (uint32_t)x;
  d.bits = x;
  return width == 32 ? s.value : d.value;
}
static inline uint64_t bv_bits(double f, int width) {
  union bv_single s;
  union bv_double d;
  if (f != f) return width == 32 ? UINT64_C(0x7fc00000) : UINT64_C(0x7ff8000000000000);
  s.value = (float)f;
  d.value = f;
  return width == 32 ? s.bits : d.bits;
}
static inline uint64_t bv_utof(uint64_t x, int width) { return bv_bits(width == 32 ? (float)x : (double)x, width); }
static inline uint64_t bv_stof(uint64_t x, int width) { return bv_utof(bv_abs(x), width) | x >> 63 << (width - 1); }
static inline uint64_t bv_ftou(double f, int width) {
  return f >= 1 && f < 2 * (double)((uint64_t)1 << (width - 1)) ? (uint64_t)f : 0;
}
static inline uint64_t bv_ftos(double f, int width) {
  uint64_t limit = (uint64_t)1 << (width - 1), magnitude = bv_ftou(f < 0 ? -f : f, 64);
  return magnitude < limit + (f < 0) ? bv_negate_if(f < 0, magnitude) : 0;
}
