/* What the models of FreeRTOS share, and that of CMSIS-RTOS2, whose calls may be mixed with theirs. */
#ifndef __IRQCHECK_FREERTOS_H
#define __IRQCHECK_FREERTOS_H

/* Without the configuration of FreeRTOS, the kernel under CMSIS-RTOS2 may be RTX. */
#define MAY_BE_RTX (LINKS_cmsis_rtos2 && configUSE_PREEMPTION < 0)

#ifndef LINKS_cmsis_rtos2
#define LINKS_cmsis_rtos2 0
#endif

#ifdef ASSUMED_LEVEL
#define MASK_LEVEL ASSUMED_LEVEL
#else
#define MASK_LEVEL configMAX_SYSCALL_INTERRUPT_PRIORITY
#endif
#define HANDS_OVER MAY_BE_RTX
#define KEEPS_PRIORITY 1
#define DEFERS_COMMANDS 1
#define COOPERATIVE (configUSE_PREEMPTION == 0)
#define WAKES_LATE USES_FROM_ISR

#define SLOTS configTASK_NOTIFICATION_ARRAY_ENTRIES
#define NAME_SIZE configMAX_TASK_NAME_LEN

#define TASK_FIELDS                                    \
    struct slot { u32 value; u8 pending; } slots[SLOTS]; \
    struct flags flags;                                \
    struct task *older;                                \
    const char *name;

#if LINKS_freertos_notify || LINKS_freertos_streams
#define CLEAR_SLOTS(task) for (int i = 0; i < SLOTS; i++) task->slots[i].value = task->slots[i].pending = 0
#else
#define CLEAR_SLOTS(task)
#endif
#if USES_THREAD_FLAGS
#define CLEAR_FIELDS(task) CLEAR_SLOTS(task); task->flags.bits = 0; task->flags.waiters = 0
#else
#define CLEAR_FIELDS(task) CLEAR_SLOTS(task)
#endif

#include <irqcheck_kernel.h>

/* BaseType_t is as wide as the machine's registers. The same ports keep the status register on the
 * stack for a critical section, where the others count. */
#if defined __AVR__ || defined __SDCC_mcs51
#define base signed char
#define ubase unsigned char
#define STACKS_FLAG 1
#else
#define base int
#define ubase unsigned
#endif

#if configUSE_16_BIT_TICKS || configTICK_TYPE_WIDTH_IN_BITS == 0
#define ticks u16
#else
#define ticks u32
#endif

/* These ports start with a count above zero, so that nothing unmasks until the scheduler starts. */
#if !MAY_BE_RTX && (defined __thumb2__ ? configMAX_SYSCALL_INTERRUPT_PRIORITY : defined __thumb__ || defined __riscv || defined __MSP430__)
#define STAYS_MASKED 1
#else
#define STAYS_MASKED 0
#endif

#define CLAMP(priority) ((priority) < configMAX_PRIORITIES ? (priority) : configMAX_PRIORITIES - 1)
#define TASK(handle) ((struct task *)((handle) ? (handle) : __irq_self()))

/* Whether a hook runs. Without the configuration, it does if the program has it. */
#define HOOKED(setting, hook) (setting > 0 || setting < 0 && NAMES_##hook)

/* A handler that critical sections do not mask would corrupt the kernel, which asserts the same. */
static inline void check_level(void)
{
#if defined __thumb2__ && configMAX_SYSCALL_INTERRUPT_PRIORITY
    __irq_assert(BYTE(ACTIVE_LEVEL) >= MASKED, "NVIC priority >= configMAX_SYSCALL_INTERRUPT_PRIORITY");
#endif
}

/* Begins a call from a handler. Whether it wakes a more urgent task is left open. */
static inline void from_isr(base *woken)
{
    check_level();
    u8 wakes = woken ? __irq_input() & 1 : 1;
    if (woken)
        *woken |= wakes;
    __model_switch_overdue |= wakes;
}

/* Begins a call for tasks. Its critical section ends by unmasking, whoever had masked. */
static inline void from_task(void)
{
    IN_TASK();
#if !STACKS_FLAG && !MAY_BE_RTX
    if (IS_MASKED() && !BYTE(NESTING) && !BYTE(STOPPED))
        RESTORE(UNMASKED);
#endif
}

static inline void creating(void)
{
    from_task();
    if (STAYS_MASKED && BYTE(STOPPED))
        RESTORE(MASKED);
}

/* The timer task's priority is any if the configuration is not seen. */
static inline struct job *new_callback(void *runner, void *code, void *first, void *second, u8 repeats)
{
    u16 urgency = configTIMER_TASK_PRIORITY < 0 ? __irq_input() & 63 : CLAMP(configTIMER_TASK_PRIORITY);
    return new_job(runner, code, first, second, repeats, urgency, urgency);
}

static inline base pend(void *code, void *first, void *second)
{
    submit(new_callback(run_job, code, first, second, 0));
    return 1;
}

/* Until the timer task has read the command to start it, a timer is not active. */
static inline base is_running(struct job *timer) { return timer->active && (timer->first || __irq_input() & 1); }

/* A task that is suspended as it waits for flags or for a notification wakes when it is resumed. */
static inline void suspend_waiter(struct task *task)
{
    __irq_atomic_begin();
    if (task != SELF) {
#if LINKS_freertos_events || LINKS_cmsis_rtos2
        task->woken |= ROUSED;
#endif
#if LINKS_freertos_notify || LINKS_freertos_streams
        for (int i = 0; i < SLOTS; i++)
            task->slots[i].pending |= ROUSED;
#endif
    }
    __irq_atomic_end();
    suspend(task);
}

/* A priority that is inherited stays, unless the new one is higher. */
static inline void change_priority(struct task *task, u16 priority)
{
    __irq_atomic_begin();
    if (task->record.priority == task->ready || task->record.priority < priority)
        SET_URGENCY(task, priority);
    task->ready = priority;
    __irq_atomic_end();
}

/* Giving a mutex that is free only fails. Taking it first shows the static analysis that it is free afterwards. */
static inline base release(struct mutex *m, int nests)
{
    __irq_atomic_begin();
    int held = m->lock.owner != 0;
    if (!held)
        take_mutex(m, IRQ_NO_WAIT, nests);
    held &= give_mutex(m, nests);
    __irq_atomic_end();
    return held;
}

static inline void set_flags_later(void *group, u32 set) { set_flags(group, -1, set); }
static inline void clear_flags_later(void *group, u32 clear) { clear_flags(group, clear); }

static inline void run_scheduler(void)
{
    extern void vApplicationIdleHook(void), vApplicationDaemonTaskStartupHook(void);
#if HOOKED(configUSE_DAEMON_TASK_STARTUP_HOOK, vApplicationDaemonTaskStartupHook)
    pend(vApplicationDaemonTaskStartupHook, 0, 0);
#endif
#if configNUMBER_OF_CORES > 1 || configNUM_CORES > 1
    NOT_MODELLED("FreeRTOS on more than one core");
#endif
    start_scheduler();
#if HOOKED(configUSE_IDLE_HOOK, vApplicationIdleHook)
    for (;;) {
        yield();
        vApplicationIdleHook();
    }
#endif
    idle();
}

#endif
