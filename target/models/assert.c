/* What the assert macros of glibc, newlib, avr-libc, SDCC and Arm's compilers call when they fail. */
#include <irqcheck_model.h>

#define FAIL { __irq_assert(0, "the asserted condition"); }

void __assert_fail(void) FAIL
void __assert_func(void) FAIL
void __assert(void) FAIL
void __aeabi_assert(void) FAIL
