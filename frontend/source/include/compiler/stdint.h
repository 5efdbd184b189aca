#ifndef __IRQCHECK_STDINT_H
#define __IRQCHECK_STDINT_H

typedef __INT8_TYPE__ int8_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __INT16_TYPE__ int16_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __INT32_TYPE__ int32_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT64_TYPE__ uint64_t;

/* The fast types are as narrow as the machine's registers allow. */
#if __SIZEOF_INT__ == 4
#define __FAST8(prefix, suffix) prefix##32##suffix
#define __FAST16(prefix, suffix) prefix##32##suffix
#elif defined __MSP430__
#define __FAST8(prefix, suffix) prefix##16##suffix
#define __FAST16(prefix, suffix) prefix##16##suffix
#else
#define __FAST8(prefix, suffix) prefix##8##suffix
#define __FAST16(prefix, suffix) prefix##16##suffix
#endif

typedef int8_t int_least8_t;
typedef uint8_t uint_least8_t;
typedef __FAST8(int, _t) int_fast8_t;
typedef __FAST8(uint, _t) uint_fast8_t;
#define INT8_MAX __INT8_MAX__
#define INT8_MIN (-INT8_MAX - 1)
#define UINT8_MAX __UINT8_MAX__
#define INT_LEAST8_MAX INT8_MAX
#define INT_FAST8_MAX __FAST8(INT, _MAX)
#define INT_LEAST8_MIN INT8_MIN
#define INT_FAST8_MIN __FAST8(INT, _MIN)
#define UINT_LEAST8_MAX UINT8_MAX
#define UINT_FAST8_MAX __FAST8(UINT, _MAX)

typedef int16_t int_least16_t;
typedef uint16_t uint_least16_t;
typedef __FAST16(int, _t) int_fast16_t;
typedef __FAST16(uint, _t) uint_fast16_t;
#define INT16_MAX __INT16_MAX__
#define INT16_MIN (-INT16_MAX - 1)
#define UINT16_MAX __UINT16_MAX__
#define INT_LEAST16_MAX INT16_MAX
#define INT_FAST16_MAX __FAST16(INT, _MAX)
#define INT_LEAST16_MIN INT16_MIN
#define INT_FAST16_MIN __FAST16(INT, _MIN)
#define UINT_LEAST16_MAX UINT16_MAX
#define UINT_FAST16_MAX __FAST16(UINT, _MAX)

typedef int32_t int_least32_t;
typedef uint32_t uint_least32_t;
typedef int32_t int_fast32_t;
typedef uint32_t uint_fast32_t;
#define INT32_MAX __INT32_MAX__
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX __UINT32_MAX__
#define INT_LEAST32_MAX INT32_MAX
#define INT_FAST32_MAX INT32_MAX
#define INT_LEAST32_MIN INT32_MIN
#define INT_FAST32_MIN INT32_MIN
#define UINT_LEAST32_MAX UINT32_MAX
#define UINT_FAST32_MAX UINT32_MAX

typedef int64_t int_least64_t;
typedef uint64_t uint_least64_t;
typedef int64_t int_fast64_t;
typedef uint64_t uint_fast64_t;
#define INT64_MAX __INT64_MAX__
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX __UINT64_MAX__
#define INT_LEAST64_MAX INT64_MAX
#define INT_FAST64_MAX INT64_MAX
#define INT_LEAST64_MIN INT64_MIN
#define INT_FAST64_MIN INT64_MIN
#define UINT_LEAST64_MAX UINT64_MAX
#define UINT_FAST64_MAX UINT64_MAX

typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef int64_t intmax_t;
typedef uint64_t uintmax_t;
#define INTPTR_MAX __INTPTR_MAX__
#define INTPTR_MIN (-INTPTR_MAX - 1)
#define UINTPTR_MAX __UINTPTR_MAX__
#define INTMAX_MAX INT64_MAX
#define INTMAX_MIN INT64_MIN
#define UINTMAX_MAX UINT64_MAX
#define PTRDIFF_MAX __PTRDIFF_MAX__
#define PTRDIFF_MIN (-PTRDIFF_MAX - 1)
#define SIZE_MAX __SIZE_MAX__
#define WCHAR_MAX __WCHAR_MAX__

#define INT8_C(value) value
#define UINT8_C(value) value
#define INT16_C(value) value
#if __SIZEOF_INT__ == 2
#define UINT16_C(value) value##U
#define INT32_C(value) value##L
#define UINT32_C(value) value##UL
#else
#define UINT16_C(value) value
#define INT32_C(value) value
#define UINT32_C(value) value##U
#endif
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL
#define INTMAX_C(value) value##LL
#define UINTMAX_C(value) value##ULL

/* Other headers of avr-libc count on its stdint.h for this. */
#if defined __AVR__ && !defined __CONCAT
#define __CONCATenate(left, right) left##right
#define __CONCAT(left, right) __CONCATenate(left, right)
#endif

#endif
