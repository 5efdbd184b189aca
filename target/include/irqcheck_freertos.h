/* What the models of FreeRTOS share. */
#include <irqcheck_model.h>

/* BaseType_t is as wide as the machine's registers. */
#if defined __AVR__ || defined __SDCC_mcs51
#define base signed char
#define ubase unsigned char
#else
#define base int
#define ubase unsigned
#endif

#if configUSE_16_BIT_TICKS || configTICK_TYPE_WIDTH_IN_BITS == 0
#define ticks u16
#else
#define ticks u32
#endif

/* IRQ_NO_WAIT for no ticks, IRQ_FOREVER for portMAX_DELAY, and else IRQ_TIMED. */
#define PATIENCE(wait) (((wait) != (ticks)-1) + ((wait) == 0))

/* Begins a call from a handler. Whether it wakes a more urgent task is left open. */
#define FROM_ISR(woken) CHECK_LEVEL(); if (woken) *(woken) |= __irq_input() & 1

#define CLAMP(priority) ((priority) < configMAX_PRIORITIES ? (priority) : configMAX_PRIORITIES - 1)
#define SLOTS configTASK_NOTIFICATION_ARRAY_ENTRIES
#define NAME_SIZE configMAX_TASK_NAME_LEN

struct task {
    struct irq_task record;
    struct slot { u32 value; u8 pending; } slots[SLOTS];
#if USES_xTaskGetHandle || USES_pcTaskGetName
    struct task *older;
    char name[NAME_SIZE];
#endif
};

static inline struct task *start_task(void *code, void *argument, ubase priority)
{
    __irq_atomic_begin();
    struct task *task = spawn_task(code, argument, CLAMP(priority), sizeof *task);
#if LINKS_freertos_notify
    for (int i = 0; i < SLOTS; i++)
        task->slots[i].value = task->slots[i].pending = 0;
#endif
    __irq_atomic_end();
    return task;
}

/* How a critical section masks: by BASEPRI where the port does, and else by the global flag. */
#if defined __thumb2__ && configMAX_SYSCALL_INTERRUPT_PRIORITY
#define MASK_BYTE LEVEL
#define MASKED (configMAX_SYSCALL_INTERRUPT_PRIORITY & 0xFF00 >> __NVIC_PRIO_BITS & 0xFF)
#define UNMASKED 0
#define MASK() __irq_mask((void *)LEVEL, 1, 0xFF, MASKED)
#define UNMASK() __irq_unmask((void *)LEVEL, 1, 0xFF, 0)
#define RESTORE(saved) (BYTE(LEVEL) = (saved))
/* A handler that critical sections do not mask would corrupt the kernel, which asserts the same. */
#define CHECK_LEVEL() __irq_assert(BYTE(ACTIVE_LEVEL) >= MASKED, "NVIC priority >= configMAX_SYSCALL_INTERRUPT_PRIORITY")
#else
#define MASK_BYTE FLAG
#define MASKED (FLAG_OPEN ^ FLAG_MASK)
#define UNMASKED FLAG_OPEN
#define MASK() CLOSE_FLAG()
#define UNMASK() OPEN_FLAG()
#define RESTORE(saved) __irq_set_bits((void *)FLAG, 1, FLAG_MASK, saved)
#define CHECK_LEVEL() (void)0
#endif
