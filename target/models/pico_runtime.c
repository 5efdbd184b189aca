/* The rest of what the Pico SDK has in the files that its model replaces. With one core, only a handler can find a mutex taken. */
#include <irqcheck_kernel.h>

u8 stdio_init_all(void) { return 1; }
void stdio_flush(void) {}
int getchar_timeout_us(void) { return (int)(__irq_input() % 257) - 1; }
void sleep_ms(void) {}
void sleep_us(void) {}
void sleep_until(void) {}
void hard_assertion_failure(void) { __irq_assert(0, "hard_assert"); }

void mutex_init(u8 *mutex) { *mutex = 0; }
void mutex_exit(u8 *mutex) { *mutex = 0; }

u8 mutex_try_enter(u8 *mutex)
{
    __irq_atomic_begin();
    u8 taken = *mutex;
    *mutex = 1;
    __irq_atomic_end();
    return !taken;
}

void mutex_enter_blocking(u8 *mutex) { __irq_assert(mutex_try_enter(mutex), "the mutex is free, since nothing could release it"); }
