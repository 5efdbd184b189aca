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

void abort(void) { __irq_halt(); }
void exit(int status) { __irq_halt(); }
void _exit(int status) { __irq_halt(); }
void _Exit(int status) { __irq_halt(); }

void assert(int condition) { __irq_assert(condition, "the argument of assert"); }
void __VERIFIER_assume(int condition) { __irq_assume(condition); }
