/* What precedes every unit, whatever the target. */
#define __IRQCHECK__ 1
#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __STDC_VERSION__ 201710L
#define __VERSION__ "irqcheck"
/* Fixed, so that the same input gives the same output. */
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __TIMESTAMP__ "Thu Jan  1 00:00:00 1970"
#define __CHAR_BIT__ 8
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __FLOAT_WORD_ORDER__ __BYTE_ORDER__
#define __FLT_EVAL_METHOD__ 0
#define __USER_LABEL_PREFIX__
#define __ATOMIC_RELAXED 0
#define __ATOMIC_CONSUME 1
#define __ATOMIC_ACQUIRE 2
#define __ATOMIC_RELEASE 3
#define __ATOMIC_ACQ_REL 4
#define __ATOMIC_SEQ_CST 5
#define __WINT_TYPE__ unsigned int
#define __INTMAX_TYPE__ __INT64_TYPE__
#define __UINTMAX_TYPE__ __UINT64_TYPE__
#define __INTMAX_MAX__ __INT64_MAX__
#define __UINTMAX_MAX__ __UINT64_MAX__
#define __INT_LEAST8_TYPE__ __INT8_TYPE__
#define __INT_LEAST16_TYPE__ __INT16_TYPE__
#define __INT_LEAST32_TYPE__ __INT32_TYPE__
#define __INT_LEAST64_TYPE__ __INT64_TYPE__
#define __UINT_LEAST8_TYPE__ __UINT8_TYPE__
#define __UINT_LEAST16_TYPE__ __UINT16_TYPE__
#define __UINT_LEAST32_TYPE__ __UINT32_TYPE__
#define __UINT_LEAST64_TYPE__ __UINT64_TYPE__
#define __CHAR16_TYPE__ __UINT16_TYPE__
#define __CHAR32_TYPE__ __UINT32_TYPE__

#define __extension__
#define __FUNCTION__ __func__
#define __PRETTY_FUNCTION__ __func__
/* The parser takes no type as the argument of a call. */
#define __builtin_offsetof(type, member) ((__SIZE_TYPE__)&((type *)0)->member)
#define __builtin_va_arg(list, type) (*(__typeof__(type) *)__irq_va_arg(&(list), (__typeof__(type) *)0))
#define __builtin_types_compatible_p(a, b) __irq_compatible((__typeof__(a) *)0, (__typeof__(b) *)0)
typedef char *__builtin_va_list;
