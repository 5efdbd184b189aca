/* What the models of uC/OS-II and uC/OS-III share. */
#if CPU_CFG_KA_IPL_BOUNDARY
#define MASK_LEVEL (CPU_CFG_KA_IPL_BOUNDARY << (8 - CPU_CFG_NVIC_PRIO_BITS))
#endif
#define HANDS_OVER 1
#define TICK_LEVEL -1
#include <irqcheck_kernel.h>

/* A time-out of zero never ends. */
#define WAIT(wait) ((wait) != 0)

/* The ports put SysTick at the most urgent level that a critical section masks. */
static inline void start_tick(void)
{
#ifdef __thumb__
    BYTE(0xE000ED23) = CPU_CFG_KA_IPL_BOUNDARY ? CPU_CFG_KA_IPL_BOUNDARY << (8 - CPU_CFG_NVIC_PRIO_BITS) : 0;
    BYTE(0xE000E010) = 7;
#endif
}

/* A pend that would block fails while the scheduler is locked. */
static inline int unless_locked(int patience) { return scheduler_locks() ? IRQ_NO_WAIT : patience; }

static inline void sleep_unless_locked(int blocks)
{
    if (blocks && !scheduler_locks())
        delay(1);
}
