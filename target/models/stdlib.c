/* Numbers and the end of the program. */
#include <irqcheck_model.h>

int rand(void) { return (unsigned)__irq_input() & (unsigned)-1 >> 1; }
long random(void) { return (u32)__irq_input() & 0x7FFFFFFF; }
void srand(unsigned seed) {}

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }
double fabs(double x) { return __builtin_fabs(x); }
float fabsf(float x) { return __builtin_fabsf(x); }

/* A number has any value, and ends anywhere in its text. */
#define ANY_NUMBER(type) \
    { \
        union { unsigned long long bits; type value; } any = { __irq_input() }; \
        while (end && *text && !(__irq_input() & 1)) \
            text++; \
        if (end) \
            *end = text; \
        return any.value; \
    }
#define TEXT_AND_END const volatile u8 *text, const volatile u8 *volatile *end
long strtol(TEXT_AND_END) ANY_NUMBER(long)
unsigned long strtoul(TEXT_AND_END) ANY_NUMBER(unsigned long)
long long strtoll(TEXT_AND_END) ANY_NUMBER(long long)
unsigned long long strtoull(TEXT_AND_END) ANY_NUMBER(unsigned long long)
float strtof(TEXT_AND_END) ANY_NUMBER(float)
double strtod(TEXT_AND_END) ANY_NUMBER(double)

void abort(void) { __irq_halt(); }
void exit(int status) { __irq_halt(); }
void _exit(int status) { __irq_halt(); }
void _Exit(int status) { __irq_halt(); }

void assert(int condition) { __irq_assert(condition, "the argument of assert"); }
void __VERIFIER_assume(int condition) { __irq_assume(condition); }
